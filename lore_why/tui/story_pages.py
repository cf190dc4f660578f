"""The pages of a line's `why`, a turn, a commit and a file's history."""

import os
from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from lore_why.queries.commits import Commit
from lore_why.queries.credit import Request
from lore_why.queries.files import history
from lore_why.queries.rows import Row, why_rows
from lore_why.queries.sessions import TurnEntry, commit_story, conversation
from lore_why.queries.why import why
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, shorten
from lore_why.tui import look
from lore_why.tui.page import Page, Target

_USER_ROLES = ("prompt", "slash", "queued", "feedback", "answer")
_ACTS = {"edit": "edited", "command": "$", "commit": "committed"}
_MOST_ACTS = 6
_LONGEST_MESSAGE = 4000
_BRIEF = 500  # a longer message is hard to read in bold
_MOST_ENTRIES = 300
_COMMITS = 30
_LONGEST_ROW, _LONGEST_DETAIL = 700, 120

Cells = tuple[Text | str, Text]


def why_page(workspace: Workspace, path: str, line: int, include_weak: bool) -> Page:
    answer = why(workspace, path, line, include_weak=include_weak)
    page = Page(f"Why line {line}")
    rows = why_rows(workspace.db, answer, "the key w")
    page.parts.append(look.sheet(map(_cells, rows), airy=True))
    for credit in answer.attributions:
        name = f"turn {credit.turn} of {shorten(credit.title, 100) or f'a {credit.agent} session'}"
        page.link("session", name, Target("turn", credit.session_id, credit.turn))
    if answer.commit:
        page.link_commit(answer.commit.sha, answer.commit.subject)
    for note in answer.notes:
        page.link_note(note)
    return page


def _cells(row: Row) -> Cells:
    colours = {"unknown": look.YELLOW, **look.KINDS}
    colour = _voice(row.speaker == "user") if row.speaker else colours.get(row.kind, look.MUTED)
    words = look.prose(
        shorten(row.text, _LONGEST_ROW), "bold" * (row.kind in ("because", "request"))
    )
    detail = f"\n{shorten(row.detail, _LONGEST_DETAIL)}" if row.detail else ""
    return look.text(row.label, colour), look.line(words, look.text(detail, look.MUTED))


def _voice(user: bool) -> str:
    return look.GREEN if user else look.BLUE


def _headline(commit: Commit) -> Text:
    byline = look.text(f"\n{commit.author}, {local_time(commit.date)}", look.MUTED)
    return look.line(look.text(commit.sha[:7], look.YELLOW), f" {commit.subject}", byline)


def turn_page(workspace: Workspace, session_id: str, number: int) -> Page:
    found = conversation(workspace, session_id, [number or 1])
    session, number = found.session, number or 1
    entries = [entry for turn in found.turns for entry in turn.entries]
    page = Page(f"Turn {number} of {session.turns}")
    when = local_time(entries[0].date if entries else session.started, clock=True)
    byline = f"{session.agent} · session {session.short_id} · {when}"
    page.add(look.text(session.title, "bold"), look.text(byline, look.MUTED))
    rows = list(_dialogue(entries))
    if len(rows) > _MOST_ENTRIES:  # the closing summary matters more than the middle
        gap = look.text(f"… `lore show {session.short_id}:{number}` has the rest", look.MUTED)
        rows[_MOST_ENTRIES // 2 : -_MOST_ENTRIES // 2] = [("", gap)]
    page.parts.append(look.sheet(rows, airy=True))
    for relation, other in (("next", number + 1), ("previous", number - 1)):
        if 1 <= other <= session.turns:
            page.link(relation, f"turn {other}", Target("turn", session.session_id, other))
    for path in dict.fromkeys(x.text for x in entries if x.role == "edit" and not x.failed):
        if not os.path.isabs(path):
            page.link("edited", path, Target("anchor", path))
    return page


def _dialogue(entries: list[TurnEntry]) -> Iterator[Cells]:
    for acts, group in groupby(entries, lambda entry: entry.role in _ACTS):
        if acts:
            lines = list(dict.fromkeys(map(_act, group)))
            if len(lines) > _MOST_ACTS + 1:
                lines[_MOST_ACTS:] = [f"… and {len(lines) - _MOST_ACTS} more"]
            yield "", look.text("\n".join(lines), look.MUTED)
            continue
        for entry in group:
            role = entry.role
            user = role in _USER_ROLES and not entry.subagent
            speaker = {"prompt": "User", "reply": "Agent"}.get(role, role.capitalize())
            rest = len(entry.text) - _LONGEST_MESSAGE
            more = f"… and {count(rest, 'more character')}" if rest > 0 else ""
            brief = user and len(entry.text) < _BRIEF
            words = look.prose(entry.text[:_LONGEST_MESSAGE].strip() + more, "bold" * brief)
            yield look.text("Subagent" if entry.subagent else speaker, _voice(user)), words


def _act(entry: TurnEntry) -> str:
    return f"{_ACTS[entry.role]} {shorten(entry.text, 90)}{' (failed)' * entry.failed}"


def commit_page(workspace: Workspace, sha: str) -> Page:
    story = commit_story(workspace, sha)
    page = Page("Commit")
    page.add(_headline(story.commit))
    if story.commit.body:
        page.add(look.prose(story.commit.body))
    rows: list[Cells] = [(x.key, look.text(x.value)) for x in story.commit.trailers]
    rows += [_request(page, request) for request in story.requests]
    page.parts.append(look.sheet(rows, airy=True))
    if not story.requests:
        page.add(look.text("No recorded conversation explains its lines.", look.MUTED))
    return page


def _request(page: Page, request: Request) -> Cells:
    target = Target("turn", request.session_id, request.turn)
    page.link("session", shorten(request.prompt, 200), target)
    size = look.text(f"\n{request.agent}, {request.size}", look.MUTED)
    return look.text("Asked", look.GREEN), look.line(look.prose(request.prompt), size)


def history_page(workspace: Workspace, path: str) -> Page:
    found = history(workspace, path, limit=_COMMITS)
    page = Page("Latest commits")
    page.add(look.text(path, "bold"))
    rows: list[Cells] = [(look.kind_of(x), look.title_of(x)) for x in found.notes[:5]]
    page.link("open", "its lines, each with its why", Target("file", path))
    for note in found.notes:
        page.link_note(note)
    for commit in found.commits:
        asked = [f"\n“{shorten(x.prompt, 160)}”" for x in commit.requests[:1] if x.prompt]
        story = look.line(commit.subject, look.text("".join(asked), look.GREEN))
        rows.append((local_time(commit.date), story))
        page.link_commit(commit.sha, commit.subject)
    page.parts.append(look.sheet(rows, airy=True))
    return page
