"""`edits`: what each edit changed. `requests`: what was asked for, once that is worked out."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection, Row
from typing import NamedTuple

from lore_why.store.tables import create_table

DAY = 86400
_LIVE = "NOT replayed AND path IS NOT NULL"


class EditRow(NamedTuple):
    id: str  # a digest, the same after a rebuild
    seq: int
    turn: int
    time: float
    model: str  # empty if only the session's is known
    added: int  # lines
    location: str  # the path as recorded
    tool: str
    overwrite: bool
    anywhere: bool
    body: bytes  # JSON: the hunks and substitutions of a StoredEdit
    borrowed: str | None = None  # JSON, as lore_matcher.borrowing gives it


class StoredHunk(NamedTuple):
    added: list[str]
    removed: list[str]
    before: list[str]
    after: list[str]


class StoredEdit(NamedTuple):
    """What queries need of an Edit, whose module takes a tenth of a `why` to load."""

    path: str  # from the root; as recorded if it lies outside this repository
    hunks: list[StoredHunk]
    substitutions: list[tuple[list[str], list[str]]]  # the pieces of the old text, and of the new


class EditLocation(NamedTuple):
    id: str
    time: float
    location: str
    path: str | None


class EditSummary(NamedTuple):
    id: str
    session_id: str
    turn: int
    time: float
    model: str
    added: int
    path: str


class EditFacts(NamedTuple):
    session_id: str
    agent: str
    model: str
    title: str
    shared_by: str
    turn: int
    thread: str
    time: float
    tool: str


def create(db: Connection) -> None:
    # `path` is spelled from the root, and NULL outside this repository.
    columns = {"session_id": str, "path": str, "replayed": bool, **EditRow.__annotations__}
    create_table(
        db,
        "edits",
        columns | {"borrowed": str},
        unique=["id"],
        indexes={
            "session": ["session_id", "seq"],
            "path": ["path", "time"],
            "time": ["anywhere", "time"],
        },
        nullable=["path", "borrowed"],
    )
    texts = dict.fromkeys(["edit_id", "session_id", "prompt"], str)
    create_table(db, "requests", texts, unique=["edit_id"], indexes={"session": ["session_id"]})


def add_edits(
    db: Connection, session_id: str, edits: Iterable[EditRow], paths: Mapping[str, str | None]
) -> None:
    """`paths` has each edit's location as spelled from the root."""
    rows = ((session_id, paths[edit.location], *edit) for edit in edits)
    db.executemany("INSERT INTO edits VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove_edits(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM edits WHERE session_id = ?", (session_id,))
    db.execute("DELETE FROM requests WHERE session_id = ?", (session_id,))


def mark_edit(db: Connection, session_id: str, seq: int, *, replayed: bool) -> None:
    statement = "UPDATE edits SET replayed = ? WHERE session_id = ? AND seq = ?"
    db.execute(statement, (replayed, session_id, seq))


def edit_locations(db: Connection) -> list[EditLocation]:
    return [EditLocation(*row) for row in db.execute("SELECT id, time, location, path FROM edits")]


def relocate(db: Connection, paths: Mapping[str, str | None]) -> None:
    """Give edits, by their id, another path."""
    db.executemany("UPDATE edits SET path = ?2 WHERE id = ?1", paths.items())


def live_edits(db: Connection, session_id: str) -> set[tuple[str, float]]:
    """Those that the matcher would use, each as a stamp and a time."""
    query = f"SELECT id || coalesce(borrowed, ''), time FROM edits WHERE session_id = ? AND {_LIVE}"
    return {(stamp, time) for stamp, time in db.execute(query, (session_id,))}


def first_edit_time(db: Connection) -> float:
    query = f"SELECT min(time) FROM edits WHERE {_LIVE} AND time > 0"
    return db.execute(query).fetchone()[0] or math.inf


def was_edited(db: Connection, path: str, until: float) -> bool:
    query = "SELECT 1 FROM edits WHERE path = ? AND time <= ?"
    return db.execute(query, (unicodedata.normalize("NFC", path), until)).fetchone() is not None


def edit_facts(db: Connection, edit_id: str) -> EditFacts:
    query = """SELECT session_id, agent, coalesce(nullif(edits.model, ''), sessions.model), title,
                   shared_by, edits.turn, thread, edits.time, tool
               FROM edits JOIN steps USING (session_id, seq)
               JOIN sessions ON sessions.id = session_id WHERE edits.id = ?"""
    return EditFacts(*db.execute(query, (edit_id,)).fetchone())


def stored_edit(db: Connection, edit_id: str) -> StoredEdit:
    return _edit(db.execute("SELECT * FROM edits WHERE id = ?", (edit_id,)).fetchone())


def edit_summaries(db: Connection) -> list[EditSummary]:
    """Of the edits to this repository, without forks' copies."""
    query = f"SELECT {', '.join(EditSummary._fields)} FROM edits WHERE {_LIVE}"
    return [EditSummary(*row) for row in db.execute(query)]


def added_lines(db: Connection, edit_ids: list[str]) -> dict[str, int]:
    query = "SELECT id, added FROM edits WHERE id IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, (json.dumps(edit_ids),)))


def paths_by_turn(db: Connection, session_id: str) -> Iterable[tuple[int, str]]:
    """Of a session's own edits to this repository, in order."""
    query = f"SELECT turn, path FROM edits WHERE session_id = ? AND {_LIVE} ORDER BY seq"
    return ((turn, path) for turn, path in db.execute(query, (session_id,)))


def known_request(db: Connection, edit_id: str) -> str | None:
    row = db.execute("SELECT prompt FROM requests WHERE edit_id = ?", (edit_id,)).fetchone()
    return str(row[0]) if row else None


def add_requests(db: Connection, prompts: Mapping[str, str]) -> None:
    """By the edit's id."""
    statement = "INSERT OR REPLACE INTO requests SELECT id, session_id, ?2 FROM edits WHERE id = ?1"
    db.executemany(statement, prompts.items())


def remove_borrowed_requests(db: Connection) -> None:
    """Those that may quote another session, which may have changed."""
    sequels = "SELECT id FROM sessions WHERE continues != ''"
    db.execute(f"DELETE FROM requests WHERE session_id IN ({sequels})")


def edits_to(db: Connection, path: str, *, own_only: bool) -> Iterator[Row]:
    return _live(db, "path = ? AND NOT anywhere", [unicodedata.normalize("NFC", path)], own_only)


def edits_until(
    db: Connection, path: str, until: float
) -> list[tuple[str, str, float, StoredEdit]]:
    """The user's own, the latest first, each after its id, session and time."""
    rows = _live(db, "path = ? AND time <= ?", [unicodedata.normalize("NFC", path), until], True)
    found = [(row["id"], row["session_id"], row["time"], _edit(row)) for row in rows]
    return sorted(found, key=lambda each: -each[2])


def edits_on(db: Connection, day: int, *, anywhere: bool, own_only: bool) -> Iterator[Row]:
    return _live(
        db, "anywhere = ? AND time >= ? AND time < ?", [anywhere, day, day + DAY], own_only
    )


def days_with_edits(db: Connection, *, anywhere: bool) -> list[int]:
    query = f"""SELECT DISTINCT CAST(time / {DAY} AS INTEGER) * {DAY} FROM edits
                WHERE anywhere = ? ORDER BY 1"""
    return [day for (day,) in db.execute(query, (anywhere,))]


def _live(db: Connection, condition: str, values: list[object], own_only: bool) -> Iterator[Row]:
    own = "AND +session_id IN (SELECT id FROM sessions WHERE shared_by = '')" if own_only else ""
    return db.execute(f"SELECT * FROM edits WHERE {_LIVE} AND {condition} {own}", values)


def _edit(row: Row) -> StoredEdit:
    hunks, substitutions = json.loads(row["body"])
    path = row["location"] if row["path"] is None else row["path"]
    return StoredEdit(path, [StoredHunk(*hunk) for hunk in hunks], substitutions)
