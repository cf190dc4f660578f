"""Decides what is shared of each of the user's own sessions.

The code in a shared edit is all copied from commits, none from the transcript. So a draft that was
never committed, or a value that someone changed first, cannot leave.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Literal

from lore_matcher.keys import keys_of
from lore_matcher.model import ADDED, CONTEXT, REMOVED, STRONG, Attribution, FileDiff, Method
from lore_parsers.events import Role
from lore_why.explain.excerpts import Excerpt
from lore_why.git.diffs import commit_diffs
from lore_why.privacy.homes import HomeFilter
from lore_why.share.explanations import Question, Told, ask_all
from lore_why.store.attributions import all_runs
from lore_why.store.corrections import load_checkouts
from lore_why.store.documents import (
    SEAM,
    VERSION,
    Account,
    Heading,
    SharedCommit,
    SharedDocument,
    SharedEdit,
    SharedHunk,
    SharedPassage,
    SharedRun,
    SharedStep,
    all_lines,
    digest,
)
from lore_why.store.edits import edit_facts
from lore_why.store.makers import commits_made_by
from lore_why.store.sessions import own_sessions
from lore_why.store.steps import EVIDENCE, timeline
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_ROLES = set(map(str, Role)).difference(EVIDENCE)
_CONTEXT_LINES = 3


class _CommittedFile:
    """A commit's change to one file."""

    def __init__(self, diff: FileDiff, clean: Callable[[bytes], str]) -> None:
        self._marks = diff.marks
        self._lines = clean(diff.text).split("\n")
        self._rows = {n: row for row, n in enumerate(diff.numbers(ADDED)) if n}

    def hunk(self, first: int, last: int) -> SharedHunk:
        rows = [self._rows[number] for number in range(first, last + 1) if number in self._rows]
        if not rows:
            return SharedHunk([])
        start = rows[0]
        while self._marks[start - 1] in (ADDED, REMOVED):
            start -= 1
        removed = [row for row in range(start, rows[-1]) if self._marks[row] == REMOVED]
        near = (*range(first - _CONTEXT_LINES, first), *range(last + 1, last + 1 + _CONTEXT_LINES))
        around = [self._rows[number] for number in near if number in self._rows]
        context = [row for row in around if self._marks[row] == CONTEXT]
        return SharedHunk(
            *([self._lines[row] for row in part] for part in (rows, removed, context))
        )


@dataclass(slots=True)
class _EditCode:
    """What one edit wrote to one file, over all the commits that hold it."""

    runs: list[SharedRun] = field(default_factory=list)
    hunks: list[SharedHunk] = field(default_factory=list)
    _first_seen_in: dict[bytes, str] = field(default_factory=dict)

    def add(self, run: SharedRun, hunk: SharedHunk) -> None:
        """A rebased or squashed copy of lines that are here already adds only its run."""
        self.runs.append(run)
        commits = {self._first_seen_in.setdefault(key, run.sha) for key in keys_of(hunk.added)}
        if run.sha not in commits:
            return
        if self.hunks and self.hunks[-1].removed == hunk.removed != []:
            joined = self.hunks[-1]  # parts of one replacement, which need the old lines only once
            joined.added += [SEAM, *hunk.added]
            joined.context += hunk.context
        else:
            self.hunks.append(hunk)


_CodeByEdit = dict[tuple[str, str], _EditCode]  # by the edit's id and the file


class Drafter:
    def __init__(self, workspace: Workspace, public: set[str], kept_back: Collection[str]) -> None:
        """Only lines of the commits in `public` are explained, and none of `kept_back` sessions."""
        self._workspace, self._public, self._kept_back = workspace, public, kept_back
        self._without_homes = lru_cache(1024)(HomeFilter(load_checkouts(workspace.private_folder)))
        self._sessions = [x for x in own_sessions(workspace.db) if x.id not in kept_back]
        names = {session.id for session in self._sessions}
        runs = [x for x in all_runs(workspace.db, STRONG) if x.run.session_id in names]
        self._runs = [each for each in runs if each.sha in public]
        self.unpushed = {each.sha for each in runs} - public

    def documents(self, whole: Collection[str]) -> Iterator[SharedDocument]:
        """One for each session, even if nothing of it is to be shared."""
        written = self._written()
        questions = {
            edit: Question(*edit, tuple(all_lines(hunk.added for hunk in code.hunks)))
            for edits in written.values()
            for edit, code in edits.items()
        }
        told = ask_all(self._workspace, questions.values(), self._kept_back)
        for session in self._sessions:
            name = session.id
            heading = Heading(VERSION, name, session.agent, shorten(session.model, 100))
            document = SharedDocument(heading, commits=self._commits(name))
            for edit, code in written[name].items():
                self._add_edit(document, questions[edit], code, told[questions[edit]])
            document.edits.sort(key=lambda edit: (edit.time, edit.id, edit.path))
            if name in whole:
                # A title sums up the session, turns that wrote nothing included.
                heading.title = shorten(self._without_homes(session.title), 200)
                heading.whole, document.steps = True, list(self._steps(name))
            yield document

    def _written(self) -> dict[str, _CodeByEdit]:
        by_commit = {
            sha: [x.run for x in runs] for sha, runs in groupby(self._runs, lambda x: x.sha)
        }
        paths = {each.run.path for each in self._runs}
        found: dict[str, _CodeByEdit] = defaultdict(lambda: defaultdict(_EditCode))
        for diff in commit_diffs(self._workspace.repo, list(by_commit), paths.__contains__):
            files = {file.path: file for file in diff.files}
            for path, runs in groupby(by_commit[diff.sha], lambda run: run.path):
                if path in files:
                    shown = _CommittedFile(files[path], self._clean_code)
                    for run in runs:
                        hunk = shown.hunk(run.first, run.last)
                        found[run.session_id][run.edit_id, path].add(_run(diff.sha, run), hunk)
        return found

    def _clean_code(self, text: bytes) -> str:
        return self._without_homes(self._workspace.redactor.plain(text).decode("utf-8", "replace"))

    def _add_edit(
        self, document: SharedDocument, question: Question, code: _EditCode, told: Told
    ) -> None:
        edit = edit_facts(self._workspace.db, question.edit_id)
        accounts = []
        for explanation, lines in told:
            request = Excerpt("user", explanation.prompt, "request", edit.turn)
            prompt, *excerpts = (self._quote(document, x) for x in (request, *explanation.excerpts))
            because = self._quote(document, explanation.because) if explanation.because else None
            spans = [(first, last) for first, last in lines]
            accounts.append(account := Account(prompt, excerpts, spans, because))
            if purpose := explanation.purpose:
                names = {
                    x.text: name for x, name in zip(explanation.excerpts, excerpts, strict=True)
                }
                account.ground, account.weight = purpose.ground, purpose.weight
                account.quotes = [names.get(quote.text, prompt) for quote in purpose.quotes]
        facts = question.edit_id, edit.turn, edit.time, question.path, edit.tool, bool(edit.thread)
        document.edits.append(SharedEdit(*facts, code.hunks, code.runs, accounts))

    def _quote(self, document: SharedDocument, excerpt: Excerpt) -> str:
        text = self._without_homes(excerpt.text)
        name = digest(f"{excerpt.turn} {excerpt.kind} {text}".encode())
        role: Literal["user", "assistant"] = "user" if excerpt.role == "user" else "assistant"
        document.add(SharedPassage(name, excerpt.turn, role, excerpt.kind, text))
        return name

    def _commits(self, session_id: str) -> list[SharedCommit]:
        rows = commits_made_by(self._workspace.db, session_id)
        found: dict[tuple[float, str], SharedCommit] = {}
        for turn, started, time, printed, sha, subject in rows:
            exact = sha if printed and sha.startswith(printed) else None
            if sha in self._public and (exact or (time, subject) not in found):
                made = SharedCommit(turn, started, time, exact, self._without_homes(subject))
                found[time, subject] = made
        return list(found.values())

    def _steps(self, session_id: str) -> Iterator[SharedStep]:
        """Not the history that a fork copied, which is another session's to share or withhold."""
        for step in timeline(self._workspace.db, session_id):
            if not step.copied and (step.role in _ROLES or step.role == "command"):
                speaker = Role(step.role) if step.role in _ROLES else None
                text, output = map(self._without_homes, (step.text, step.output))
                subagent, failed = bool(step.thread), bool(step.failed)
                yield SharedStep(step.turn, step.time, speaker, subagent, text, output, failed)


def _run(sha: str, run: Attribution) -> SharedRun:
    via: Literal["sha", "content"] = "sha" if run.via == "sha" else "content"
    return SharedRun(sha, run.first, run.last, run.confidence, via, Method(run.method), run.shared)
