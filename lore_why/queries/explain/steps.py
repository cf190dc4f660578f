"""Reads the steps of a conversation around one edit, no further than they are wanted."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

OPENERS = ("prompt", "slash")
REMARKS = ("queued", "feedback", "answer")

_MAX_SESSIONS = 4
_MAX_CHARS = 30_000
_SELECT = f"""SELECT session_id, seq, turn, role, thread, substr(text, 1, {_MAX_CHARS}) FROM steps
              WHERE role NOT IN ('command', 'commit') AND session_id = :session_id"""


class Step(NamedTuple):
    session_id: str
    seq: int
    turn: int
    role: str
    thread: str
    text: str  # for an edit, the file


def edit_step(db: Connection, edit_id: str) -> tuple[Step, str, bytes] | None:
    """The step, its path from the root, and its body as `store.edits` encodes it."""
    query = """SELECT session_id, seq, turn, role, thread, text, coalesce(path, location), body
               FROM edits JOIN steps USING (session_id, seq) WHERE edits.id = ?"""
    row = db.execute(query, (edit_id,)).fetchone()
    return (Step(*row[:6]), row[6], row[7]) if row else None


def task_of(db: Connection, edit: Step) -> Step | None:
    """What the subagent that made this edit was last told to do."""
    query = f"{_SELECT} AND thread = :thread AND role = 'task' AND seq < :seq ORDER BY seq DESC"
    row = db.execute(f"{query} LIMIT 1", edit._asdict()).fetchone() if edit.thread else None
    return Step(*row) if row else None


def leading_to(db: Connection, step: Step) -> Iterator[Step]:
    """The main conversation backwards, and on into the sessions that it continues."""
    query = f"{_SELECT} AND thread = '' AND seq < :seq AND turn <= :turn ORDER BY seq DESC"
    yield from (Step(*row) for row in db.execute(query, step._asdict()))
    session_id = step.session_id
    for _ in range(_MAX_SESSIONS):
        link = "SELECT continues, started FROM sessions WHERE id = ?"
        session_id, started = db.execute(link, (session_id,)).fetchone() or ("", 0)
        if not session_id:
            return
        query = f"{_SELECT} AND thread = '' AND time <= :started ORDER BY seq DESC"
        rows = db.execute(query, {"session_id": session_id, "started": started})
        yield from (Step(*row) for row in rows)


def around(db: Connection, edit: Step, reach: int) -> tuple[list[Step], list[Step]]:
    """The steps of the edit's turn and thread before it and after it, the nearest first."""
    query = f"{_SELECT} AND turn = :turn AND thread = :thread AND seq"
    values = {**edit._asdict(), "reach": reach}
    before = db.execute(f"{query} < :seq ORDER BY seq DESC LIMIT :reach", values).fetchall()
    after = db.execute(f"{query} > :seq ORDER BY seq LIMIT :reach", values).fetchall()
    if len(after) == reach:  # the closing words count, however far away
        last = f"{query} > :seq AND role = 'reply' ORDER BY seq DESC LIMIT 1"
        after += db.execute(last, {**values, "seq": after[-1][1]})
    return [Step(*row) for row in before], [Step(*row) for row in after]


def ticking_edits(db: Connection, edit: Step) -> list[tuple[Step, bytes]]:
    """The turn's next few edits that may have ticked a box, each with its body."""
    query = """SELECT session_id, seq, turn, role, thread, text, body
               FROM edits JOIN steps USING (session_id, seq)
               WHERE session_id = :session_id AND seq > :seq AND turn = :turn AND path LIKE '%.md'
               AND instr(CAST(body AS TEXT), '[x] ') ORDER BY seq LIMIT 3"""
    return [(Step(*row[:6]), row[6]) for row in db.execute(query, edit._asdict())]
