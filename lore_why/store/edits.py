"""`edits`: what each edit changed."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection, Row
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.store.tables import create_table

DAY = 86400
_LIVE = "NOT replayed AND path IS NOT NULL"


class EditRow(NamedTuple):
    id: str  # a digest, the same after a rebuild
    seq: int
    time: float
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


def add_edits(
    db: Connection, session_id: str, edits: Iterable[EditRow], paths: Mapping[str, str | None]
) -> None:
    """`paths` has each edit's location as spelled from the root."""
    rows = ((session_id, paths[edit.location], *edit) for edit in edits)
    db.executemany("INSERT INTO edits VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove_edits(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM edits WHERE session_id = ?", (session_id,))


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


def edits_by_turn(db: Connection, session_id: str) -> list[tuple[int, StoredEdit]]:
    """A session's own edits to this repository, in order."""
    query = """SELECT turn, edits.* FROM edits JOIN steps USING (session_id, seq)
               WHERE session_id = ? AND path IS NOT NULL AND NOT edits.replayed ORDER BY seq"""
    return [(row["turn"], _edit(row)) for row in db.execute(query, (session_id,))]


def edit_facts(db: Connection, edit_id: str) -> EditFacts:
    query = """SELECT session_id, agent, model, title, shared_by, turn, thread, edits.time, tool
               FROM edits JOIN steps USING (session_id, seq)
               JOIN sessions ON sessions.id = session_id WHERE edits.id = ?"""
    return EditFacts(*db.execute(query, (edit_id,)).fetchone())


def stored_edit(db: Connection, edit_id: str) -> StoredEdit:
    return _edit(db.execute("SELECT * FROM edits WHERE id = ?", (edit_id,)).fetchone())


def credited_lines(db: Connection) -> Iterator[tuple[str, int, list[str]]]:
    """Each strongly attributed edit: the file, when it was first committed, and what it added."""
    query = f"""
        SELECT credited.path, time_committed, body FROM (
            SELECT path, edit_id, min(commit_time) AS time_committed
            FROM attributions JOIN commits USING (sha) WHERE confidence >= {STRONG} GROUP BY 1, 2
        ) AS credited JOIN edits ON id = edit_id"""
    for row in db.execute(query):
        added = [line for hunk in _edit(row).hunks for line in hunk.added]
        yield row["path"], row["time_committed"], added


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
