"""`sessions`: one row for each conversation, the user's own or a teammate's."""

import json
from collections.abc import Collection
from os.path import commonprefix
from sqlite3 import Connection
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.store.tables import create_table, meta_starting, set_meta
from lore_why.text import id_as_word, id_from_word

_TELLING_CHARACTERS = 8
_SHORTEST_START = 4
_HIDDEN = "hidden:"


class SessionRow(NamedTuple):
    id: str
    agent: str
    title: str
    model: str
    started: float
    ended: float
    turns: int
    directory: str
    branch: str
    continues: str  # a session whose history precedes this one's
    shared_by: str  # empty for the user's own sessions
    problems: str  # JSON: {what was skipped: how often}
    stamp: str  # changes whenever the session's rows do


class SessionSummary(NamedTuple):
    session: SessionRow
    commits: int  # in which it wrote lines
    lines: int


def create(db: Connection) -> None:
    create_table(db, "sessions", SessionRow.__annotations__, key=["id"])


def add_session(db: Connection, row: SessionRow) -> None:
    db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def remove_session(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))


def hide_session(db: Connection, session_id: str, stamp: str) -> None:
    """Of one that is archived but excluded, the index knows only that it has been seen to."""
    set_meta(db, _HIDDEN + session_id, stamp)


def hidden_sessions(db: Connection) -> dict[str, str]:
    """Their stamps, by id."""
    return {key.removeprefix(_HIDDEN): stamp for key, stamp in meta_starting(db, _HIDDEN).items()}


def session_row(db: Connection, session_id: str | None) -> SessionRow | None:
    row = db.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone()
    return SessionRow(*row) if row else None


def all_sessions(db: Connection) -> list[SessionRow]:
    """The oldest first."""
    return [SessionRow(*row) for row in db.execute("SELECT * FROM sessions ORDER BY started, id")]


def own_sessions(db: Connection) -> list[SessionRow]:
    return [session for session in all_sessions(db) if not session.shared_by]


def session_count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM sessions").fetchone()[0])


def has_shared_sessions(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM sessions WHERE shared_by != ''").fetchone() is not None


def first_start(db: Connection) -> float:
    """Zero if no session has a time."""
    return db.execute("SELECT min(started) FROM sessions WHERE started > 0").fetchone()[0] or 0.0


def sessions_stamp(db: Connection) -> str:
    """Changes whenever a session comes, goes or changes."""
    return db.execute("SELECT group_concat(id || stamp) FROM sessions").fetchone()[0] or ""


def stamps_with_copies(db: Connection) -> dict[str, str]:
    """By id. Whether a step is a copy depends on other sessions, so a stamp alone cannot tell."""
    query = """SELECT id, stamp || ' ' || coalesce(copies, 0) FROM sessions LEFT JOIN (
                   SELECT session_id, count(*) AS copies FROM steps WHERE replayed GROUP BY 1
               ) ON session_id = id"""
    return dict(db.execute(query))


def whole_id(db: Connection, given: str) -> str:
    """Of the one session whose id begins so. Otherwise what was given."""
    found = ids_starting(db, id_from_word(given), 2) if len(given) >= _SHORTEST_START else []
    return found[0] if len(found) == 1 else given


def ids_starting(db: Connection, start: str, limit: int) -> list[str]:
    query = (
        "SELECT id FROM sessions WHERE id BETWEEN ?1 AND ?1 || char(0x10ffff) ORDER BY id LIMIT ?2"
    )
    return [name for (name,) in db.execute(query, (start, limit))]


def short_id(db: Connection, session_id: str) -> str:
    """Long enough to tell it apart: ids that begin with a time have much in common."""
    if " " in session_id:
        return id_as_word(session_id)
    query = """SELECT (SELECT max(id) FROM sessions WHERE id < ?1),
                      (SELECT min(id) FROM sessions WHERE id > ?1)"""
    neighbours = db.execute(query, (session_id,)).fetchone()
    shared = max(len(commonprefix([session_id, x or ""])) for x in neighbours)  # noqa: RUF071
    label = session_id.find("_", 0, _TELLING_CHARACTERS) + 1  # such as `ses_`, which all ids have
    length = max(shared + 2, label + _TELLING_CHARACTERS)
    return session_id[: length + (session_id[length - 1 : length] == "-")]


def session_summaries(
    db: Connection,
    *,
    session_id: str | None = None,
    agent: str | None = None,
    only: Collection[str] | None = None,
    limit: int | None = None,
) -> list[SessionSummary]:
    """The latest first."""
    wanted = "id = :id" if session_id else "(:agent IS NULL OR agent = :agent)"
    wanted += "" if only is None else " AND id IN (SELECT value FROM json_each(:only))"
    query = f"""
        SELECT sessions.*, count(DISTINCT sha), CAST(total(last - first + 1) AS INTEGER)
        FROM sessions LEFT JOIN attributions ON session_id = id AND confidence >= {STRONG}
        WHERE {wanted} GROUP BY id ORDER BY ended DESC, id LIMIT coalesce(:limit, -1)"""
    values = {
        "id": session_id,
        "agent": agent,
        "only": json.dumps(list(only or ())),
        "limit": limit,
    }
    rows = db.execute(query, values)
    return [
        SessionSummary(SessionRow(*session), commits, lines) for *session, commits, lines in rows
    ]
