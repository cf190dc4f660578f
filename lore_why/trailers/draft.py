"""Proposes a commit message that holds only what the transcripts show."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from lore_parsers.events import Role
from lore_parsers.registry import without_plan_opening
from lore_why.errors import LoreError
from lore_why.git.worktree import staged_files
from lore_why.language.rules import Statement, own_sentences, stated_in
from lore_why.language.trailer_keys import INTENT_LIMIT, Trailer, rejected
from lore_why.language.words import capitalised
from lore_why.privacy.homes import HomeFilter
from lore_why.store.corrections import load_checkouts
from lore_why.store.workspace import Workspace
from lore_why.text import printable, shorten
from lore_why.trailers.check_runs import CheckRun, check_in
from lore_why.trailers.message import CommitMessage, trailer
from lore_why.trailers.staged_work import Work, staged_work

_SESSIONS_QUOTED = 3
_QUOTES_OF_A_KIND = 3
_QUOTE_CHARS = 360
_CHECKS_LISTED = 5
_COMMAND_CHARS = 140
_USER_ROLES = (Role.PROMPT, Role.QUEUED, Role.FEEDBACK)
_LABELS = {Role.ANSWER: "Chosen", Role.FEEDBACK: "Corrected", Role.QUEUED: "Added"}
_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")
_MARKUP = re.compile(r"(?ms)^```.*?^```|^[#|][^\n]*|\*\*")
_PLAN_TITLE = re.compile(r"(?m)^# +(?:(?:Implementation )?Plan\b[: —–-]*)?(.+)")


@dataclass(frozen=True)
class DraftSource:
    session_id: str
    lines: int
    turns: list[int]


@dataclass(frozen=True)
class Draft:
    message: CommitMessage
    sources: list[DraftSource]


def draft_message(workspace: Workspace) -> Draft:
    if not staged_files(workspace.repo):
        raise LoreError(
            "Nothing is staged; `git add` the changes that the draft should describe.", "invalid"
        )
    works = staged_work(workspace)
    if not works:
        raise LoreError(
            "No conversation clearly wrote the staged lines; use -m without --draft.", "not-found"
        )
    homes = HomeFilter([workspace.root.as_posix(), *load_checkouts(workspace.private_folder)])
    quotes = dict.fromkeys(
        _quote(label, homes(printable(text)))
        for work in works[:_SESSIONS_QUOTED]
        for label, text in _quotable(work)
    )
    found = [*_rules_and_refusals(works), *_tested(works)]
    trailers = [trailer(key, homes(value)) for key, value in found]
    sources = [DraftSource(x.session_id, x.lines, sorted({e.turn for e in x.edits})) for x in works]
    return Draft(CommitMessage(_intent(works[0], homes), "\n\n".join(quotes), trailers), sources)


def _intent(work: Work, homes: HomeFilter) -> str:
    plans = [step.text for step in work.conversation if step.role == Role.PLAN]
    openings = [x.text for x in work.conversation if without_plan_opening(x.text) != x.text]
    titles = (
        found[1] for text in plans[-1:] + openings if (found := _PLAN_TITLE.search(text[:200]))
    )
    words = (sentence for sentence in own_sentences(work.request) if len(sentence.split()) > 2)
    text = next(titles, "") or next(words, work.request) or f"Change {work.edits[0].path}"
    return capitalised(shorten(homes(printable(text)), INTENT_LIMIT).rstrip(".?!:"))


def _statements(work: Work) -> Iterator[Statement]:
    for step in work.conversation:
        if step.role in _USER_ROLES:
            yield from stated_in(step.text)


def _rules_and_refusals(works: list[Work]) -> Iterator[Trailer]:
    for statement in (each for work in works for each in _statements(work)):
        if statement.kind == "constraint":
            yield Trailer("Constraint", statement.subject)
        elif statement.kind == "rejected-approach":
            yield Trailer("Rejected", rejected(statement.subject, statement.reason))


def _quotable(work: Work) -> Iterator[tuple[str, str]]:
    if work.request:
        yield "Asked", without_plan_opening(work.request)
    said = {
        label: [step.text for step in work.conversation if step.role == role]
        for role, label in _LABELS.items()
    }
    # No trailer holds a decision.
    said["Decided"] = [each.sentence for each in _statements(work) if each.kind == "decision"]
    quoted = shorten(work.request, 10_000)
    for label, texts in said.items():
        fresh = [text for text in texts if shorten(text, 80) not in quoted][-_QUOTES_OF_A_KIND:]
        quoted = " ".join([quoted, *(shorten(text, _QUOTE_CHARS) for text in fresh)])
        yield from ((label, text) for text in fresh)
    if summary := _closing_words(work):
        yield "The agent reported", summary


def _closing_words(work: Work) -> str:
    """The agent's last reply in the turn of the last staged edit, without code and tables."""
    last = work.edits[-1]
    after = [step for step in work.conversation if step.turn == last.turn and step.seq > last.seq]
    if not after or after[-1].role != Role.REPLY:
        return ""
    return _MARKUP.sub("", after[-1].text).strip()


def _quote(label: str, text: str) -> str:
    """Marked on every line, so that nothing in it can pass for a trailer or a comment."""
    words = shorten(text, _QUOTE_CHARS).replace("\\n", "\\ n")
    lines = textwrap.wrap(words, 70, break_long_words=False, break_on_hyphens=False)
    return "\n> ".join([f"{label}:", *lines])


def _tested(works: list[Work]) -> Iterator[Trailer]:
    """The last run of each check since the code last changed, or else the last run of all."""
    edits = sorted((edit for work in works for edit in work.changes), key=lambda edit: edit.time)
    last = next((x for x in edits[::-1] if not (x.path or "").endswith(_PROSE_SUFFIXES)), edits[-1])
    current: dict[str, CheckRun] = {}
    outdated = None
    for step in sorted((x for work in works for x in work.commands), key=lambda x: x.time):
        check = check_in(step.text, step.output, step.failed)
        if check and step.time >= last.time:
            current.pop(check.command, None)
            current[check.command] = check
        else:
            outdated = check or outdated
    for check in list(current.values())[-_CHECKS_LISTED:]:
        yield Trailer("Tested", f"{shorten(check.command, _COMMAND_CHARS)} ({check.outcome})")
    if outdated and not current:
        remark = f"{outdated.outcome}, before the last edit to {last.path}"
        yield Trailer("Tested", f"{shorten(outdated.command, _COMMAND_CHARS)} ({remark})")
