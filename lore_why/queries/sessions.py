"""Sessions, and their conversations."""

import os
import re
from dataclasses import dataclass
from sqlite3 import Connection

from lore_matcher.model import STRONG
from lore_parsers.registry import without_plan_opening
from lore_why.errors import LoreError
from lore_why.explain.assent import substance
from lore_why.queries.commits import Commit, describe_commit
from lore_why.queries.credit import Request
from lore_why.queries.crediting import Credits
from lore_why.queries.freshness import (
    ensure_compared,
    ensure_complete,
    ensure_current,
    ensure_scanned,
    is_matched,
)
from lore_why.queries.removals import with_removals
from lore_why.store.commits import was_ever_file, was_ever_folder
from lore_why.store.edits import edit_summaries
from lore_why.store.sessions import (
    SessionRow,
    SessionSummary,
    hidden_sessions,
    ids_starting,
    session_summaries,
    short_id,
)
from lore_why.store.sources import WITHHELD, known_sources
from lore_why.store.steps import OPENERS, dialogue, first_prompt, timeline, turns_behind
from lore_why.store.workspace import Workspace
from lore_why.text import id_from_word, is_within, iso_time, shorten

# How a turn's entries are introduced, by role.
HEADINGS = {
    "prompt": "User",
    "slash": "User",
    "queued": "User, meanwhile",
    "feedback": "User, rejecting that",
    "answer": "User, choosing",
    "reply": "Agent",
    "plan": "Agent's plan",
    "task": "Task for a subagent",
    "summary": "Summary at compaction",
    "thought": "Agent, thinking",
    "report": "A subagent's report",
    "review": "Review",
    "document": "Document read",
    "failure": "Errors",
    "writeup": "Agent, in a commit or pull request",
}
ACTIONS = {"command": "$", "edit": "edited", "commit": "committed"}


@dataclass(slots=True)
class Session:
    session_id: str
    short_id: str
    agent: str
    title: str
    model: str
    started: str
    ended: str
    turns: int
    branch: str
    commits: int  # in which it wrote lines
    lines: int
    shared_by: str | None


@dataclass(slots=True)
class TurnEntry:
    role: str  # a lore_parsers.events.Role, "command", "edit" or "commit"
    text: str  # for an edit, the file
    date: str
    subagent: bool
    failed: bool


@dataclass(slots=True)
class Turn:
    number: int
    entries: list[TurnEntry]


@dataclass(slots=True)
class Conversation:
    session: Session
    turns: list[Turn]


@dataclass(slots=True)
class CommitStory:
    commit: Commit
    requests: list[Request]
    conversations: list[Conversation]  # only the turns that wrote or made the commit


def list_sessions(
    workspace: Workspace,
    *,
    agent: str | None = None,
    limit: int | None = None,
    since: str | None = None,
    path: str | None = None,
) -> list[Session]:
    """The latest first. `since` is a date as typed, and `path` is spelled from the root."""
    ensure_scanned(workspace)
    only = None if path is None else _editors(workspace, path)
    found = session_summaries(workspace.db, agent=agent, limit=limit, only=only)
    if since is not None:
        from lore_why.notes.dates import read_since

        start = read_since(since)
        found = [summary for summary in found if iso_time(summary.session.ended) >= start]
    return [_session(workspace.db, summary) for summary in found]


def _editors(workspace: Workspace, path: str) -> set[str]:
    """Also under a file's earlier names, and those whose lines were moved into it."""
    from lore_why.queries.line_map.spans import map_tree

    ensure_complete(workspace, head := workspace.repo.commit_id())
    files = map_tree(workspace, head, path) if head else {}
    spans = [span for file in files.values() for span in file.spans]
    names = {span.blamed.path for span in spans}
    edits = [x for x in edit_summaries(workspace.db) if x.path in names or is_within(x.path, path)]
    is_known = was_ever_file(workspace.db, path) or was_ever_folder(workspace.db, path)
    if not (edits or is_known or os.path.lexists(workspace.root / path)):
        raise LoreError(f"There has been no file or folder {path}; check the path.", "not-found")
    return {x.session_id for x in edits} | {x.writer.session_id for x in spans if x.writer}


def get_session(db: Connection, session_id: str) -> Session:
    return _session(db, session_summaries(db, session_id=session_id)[0])


def find_session(workspace: Workspace, name: str, *, excluded_too: bool = False) -> str | None:
    """The id that is or starts with `name`."""
    ensure_scanned(workspace)
    name = id_from_word(name)
    found = ids_starting(workspace.db, name, 4) if name else []
    if name and excluded_too:
        found = sorted({*found, *(x for x in excluded_sessions(workspace) if x.startswith(name))})
    if len(found) > 1 and name not in found:
        raise LoreError(
            f"{name} fits several sessions ({', '.join(found)}); give more of the id.", "ambiguous"
        )
    return found[0] if found else None


def excluded_sessions(workspace: Workspace) -> set[str]:
    """Those that a rule keeps out of the index, but that are not forgotten."""
    sources = known_sources(workspace.db).values()
    unread = {source.session_id for source in sources if source.state == WITHHELD}
    return (unread | hidden_sessions(workspace.db).keys()) - workspace.policy.forgotten


def require_session(workspace: Workspace, name: str, *, excluded_too: bool = False) -> str:
    if found := find_session(workspace, name, excluded_too=excluded_too):
        return found
    raise LoreError(f"No session has the id {name}; `lore sessions` lists them.", "not-found")


def conversation(workspace: Workspace, name: str, turns: list[int] | None = None) -> Conversation:
    """A whole session, or some of its turns."""
    session_id = require_session(workspace, name)
    session = get_session(workspace.db, session_id)
    if turns and not 0 <= min(turns) <= max(turns) <= session.turns:
        raise LoreError(
            f"Session {session.short_id} has turns 1 to {session.turns}; name one.", "not-found"
        )
    found: dict[int, Turn] = {}
    for step in sorted(timeline(workspace.db, session_id), key=lambda step: step.turn):
        if turns is None or step.turn in turns:
            text, date = step.path or step.text, iso_time(step.time)
            entry = TurnEntry(step.role, text, date, bool(step.thread), bool(step.failed))
            found.setdefault(step.turn, Turn(step.turn, [])).entries.append(entry)
    return Conversation(session, list(found.values()))


def commit_story(workspace: Workspace, revision: str, *, include_weak: bool = False) -> CommitStory:
    sha = workspace.repo.require_commit(revision)
    if not is_matched(workspace, sha):
        ensure_current(workspace)
    ensure_compared(workspace, [sha])
    commit = describe_commit(workspace, sha)
    least = 0 if include_weak else STRONG
    turns = turns_behind(workspace.db, sha, least, commit.committed_by, commit.subject)
    requests = Credits(workspace, include_weak=include_weak).behind_commit(sha)
    requests = with_removals(workspace, requests, sha)
    for request in requests:
        if request.removed and request.turn not in turns.setdefault(request.session_id, []):
            turns[request.session_id].append(request.turn)
    return CommitStory(commit, requests, [conversation(workspace, *each) for each in turns.items()])


def read_address(name: str) -> tuple[str, int] | None:
    """The parts of SESSION:TURN."""
    found = re.fullmatch(r"(.+)(?<! \d\d:\d\d):(\d{1,9})", name)  # an id may end in a time
    return (found[1], int(found[2])) if found else None


def story_named(
    workspace: Workspace, name: str, *, include_weak: bool = False
) -> Conversation | CommitStory:
    """`name` is SESSION, SESSION:TURN or a commit. A session goes before a commit."""
    if numbered := read_address(name):
        given, turn = numbered
        if os.path.isfile(given) and not find_session(workspace, given):
            raise LoreError(f"{given} is a file, not a session; run `lore why {name}`.", "invalid")
        return conversation(workspace, given, [turn])
    if find_session(workspace, name):
        return conversation(workspace, name)
    if workspace.repo.commit_id(name):
        return commit_story(workspace, name, include_weak=include_weak)
    raise LoreError(f"{name} is neither a session nor a commit; see `lore sessions`.", "not-found")


def _session(db: Connection, summary: SessionSummary) -> Session:
    row = summary.session
    return Session(
        session_id=row.id,
        short_id=short_id(db, row.id),
        agent=row.agent,
        title=session_title(db, row),
        model=row.model,
        started=iso_time(row.started),
        ended=iso_time(row.ended),
        turns=row.turns,
        branch=row.branch,
        commits=summary.commits,
        lines=summary.lines,
        shared_by=row.shared_by or None,
    )


def session_title(db: Connection, session: SessionRow) -> str:
    return shorten(session.title or _title(db, session.id), 120)


def _title(db: Connection, session_id: str) -> str:
    """A chore such as "Create a PR" says nothing. A later request does, or what it made."""
    opening = first_prompt(db, session_id)
    if substance(opening):
        return _headline(opening)
    steps = dialogue(db, session_id, (*OPENERS, "commit", "writeup"), 0)
    if asked := next((x for x in steps if x.role in OPENERS and substance(x.text) > 1), None):
        return _headline(asked.text)
    made = next((x.text.strip().partition("\n")[0] for x in steps if x.role not in OPENERS), "")
    return ": ".join(filter(None, (opening, made)))


def _headline(prompt: str) -> str:
    plan = without_plan_opening(prompt)
    return prompt if plan == prompt else plan.strip().partition("\n")[0].lstrip("# ")
