"""The spelling of a session's id in output. It imports little, for queries in a hurry."""

from sqlite3 import Connection

_SHORT_ID = 8


def short_id(db: Connection, session_id: str) -> str:
    """Long enough to tell it apart: ids that begin with a time have much in common."""
    query = """SELECT (SELECT max(id) FROM sessions WHERE id < ?1),
                      (SELECT min(id) FROM sessions WHERE id > ?1)"""
    neighbours = db.execute(query, (session_id,)).fetchone()
    shared = max(_common_length(session_id, other or "") for other in neighbours)
    length = max(shared + 2, _SHORT_ID + 4 * session_id.startswith("ses_"))
    return session_id[:length]


def _common_length(one: str, other: str) -> int:
    return next((n for n, letter in enumerate(one) if letter != other[n : n + 1]), len(one))
