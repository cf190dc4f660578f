"""Sessions, and their conversations."""

from dataclasses import dataclass
from sqlite3 import Connection, Row

from lore_matcher.model import STRONG
from lore_why.errors import LoreError
from lore_why.queries.commits import Commit, describe_commit
from lore_why.queries.files import Request, requests_behind
from lore_why.queries.freshness import ensure_current, ensure_scanned, is_matched
from lore_why.queries.runs import stored_runs
from lore_why.queries.short_ids import short_id as short_id
from lore_why.text import iso_time, shorten
from lore_why.workspace import Workspace

_SESSIONS = f"""
    SELECT sessions.*, count(DISTINCT sha) AS commits, total(last - first + 1) AS lines,
        (SELECT text FROM steps WHERE session_id = sessions.id AND role IN ('prompt', 'slash')
         ORDER BY seq LIMIT 1) AS opening
    FROM sessions LEFT JOIN attributions ON session_id = id AND confidence >= {STRONG}"""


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
class Entry:
    role: str  # a lore_parsers.events.Role, "command", "edit" or "commit"
    text: str  # for an edit, the file
    date: str
    subagent: bool
    failed: bool


@dataclass(slots=True)
class Turn:
    number: int
    entries: list[Entry]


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
    workspace: Workspace, *, agent: str | None = None, limit: int | None = None
) -> list[Session]:
    """The latest first."""
    ensure_scanned(workspace)
    query = (
        f"{_SESSIONS} WHERE ?1 IS NULL OR agent = ?1 GROUP BY id ORDER BY ended DESC, id LIMIT ?2"
    )
    rows = workspace.db.execute(query, (agent, -1 if limit is None else limit)).fetchall()
    return [_session(workspace.db, row) for row in rows]


def get_session(db: Connection, session_id: str) -> Session:
    return _session(db, db.execute(f"{_SESSIONS} WHERE id = ?", (session_id,)).fetchone())


def find_session(workspace: Workspace, name: str) -> str | None:
    """The id that is or starts with `name`."""
    ensure_scanned(workspace)
    query = "SELECT id FROM sessions WHERE substr(id, 1, length(?1)) = ?1 ORDER BY id LIMIT 4"
    found: list[str] = [row[0] for row in workspace.db.execute(query, (name,))] if name else []
    if len(found) > 1 and name not in found:
        raise LoreError(f"{name} fits several sessions ({', '.join(found)}); give more of the id.")
    return found[0] if found else None


def require_session(workspace: Workspace, name: str) -> str:
    if found := find_session(workspace, name):
        return found
    raise LoreError(f"No session has the id {name}; `lore sessions` lists them.")


def conversation(workspace: Workspace, name: str, turns: list[int] | None = None) -> Conversation:
    """A whole session, or some of its turns."""
    session_id = require_session(workspace, name)
    session = get_session(workspace.db, session_id)
    if turns and not 0 <= min(turns) <= max(turns) <= session.turns:
        raise LoreError(f"Session {session.short_id} has turns 1 to {session.turns}; name one.")
    query = """SELECT turn, role, coalesce(nullif(path, ''), text), steps.time, thread, failed
               FROM steps LEFT JOIN edits USING (session_id, seq)
               WHERE session_id = ? ORDER BY turn, seq"""
    found: dict[int, Turn] = {}
    for turn, role, text, time, thread, failed in workspace.db.execute(query, (session_id,)):
        if turns is None or turn in turns:
            entry = Entry(role, text, iso_time(time), bool(thread), bool(failed))
            found.setdefault(turn, Turn(turn, [])).entries.append(entry)
    return Conversation(session, list(found.values()))


def commit_story(workspace: Workspace, revision: str, *, include_weak: bool = False) -> CommitStory:
    sha = workspace.repo.require_commit(revision)
    if not is_matched(workspace, sha):
        ensure_current(workspace)
    commit = describe_commit(workspace, sha)
    query = """
        SELECT session_id, turn, time FROM steps WHERE (session_id, seq) IN (
            SELECT edits.session_id, seq FROM attributions JOIN edits ON id = edit_id
            WHERE sha = ?1 AND confidence >= ?2
          UNION
            SELECT session_id, seq FROM commits_made WHERE session_id = ?3 AND subject = ?4)
        ORDER BY time"""
    turns: dict[str, list[int]] = {}
    values = (sha, 0 if include_weak else STRONG, commit.committed_by, commit.subject)
    for session, turn, _ in workspace.db.execute(query, values).fetchall():
        turns.setdefault(session, []).append(turn)
    requests = requests_behind(workspace.db, stored_runs(workspace.db, sha), include_weak)
    return CommitStory(commit, requests, [conversation(workspace, *each) for each in turns.items()])


def _session(db: Connection, row: Row) -> Session:
    return Session(
        session_id=row["id"],
        short_id=short_id(db, row["id"]),
        agent=row["agent"],
        title=shorten(row["title"] or _headline(row["opening"] or ""), 120),
        model=row["model"],
        started=iso_time(row["started"]),
        ended=iso_time(row["ended"]),
        turns=row["turns"],
        branch=row["branch"],
        commits=row["commits"],
        lines=int(row["lines"]),
        shared_by=row["shared_by"] or None,
    )


def _headline(prompt: str) -> str:
    plan = prompt.removeprefix("Implement the following plan:")
    return prompt if plan == prompt else plan.strip().partition("\n")[0].lstrip("# ")
