"""`sources`: every transcript seen, ours or not, so that an unchanged one is not opened again."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.tables import create_table

ARCHIVED = "archived"
FOREIGN = "foreign"
WITHHELD = "withheld"
EMPTY = "empty"
UNREADABLE = "unreadable"
_SAME_SITTING = 3600

SourceKey = tuple[str, str, str]  # the agent, the path and the name


class SourceRow(NamedTuple):
    stamp: str
    session_id: str
    directory: str
    state: str  # one of the five above
    problem: str


def create(db: Connection) -> None:
    key = ["agent", "path", "name"]
    create_table(db, "sources", dict.fromkeys([*key, *SourceRow._fields], str), key=key)


def known_sources(db: Connection) -> dict[SourceKey, SourceRow]:
    return {row[:3]: SourceRow(*row[3:]) for row in db.execute("SELECT * FROM sources")}


def put_sources(db: Connection, sources: Iterable[tuple[SourceKey, SourceRow]]) -> None:
    rows = ((*key, *row) for key, row in sources)
    db.executemany("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove_sources(db: Connection, keys: Iterable[SourceKey]) -> None:
    db.executemany("DELETE FROM sources WHERE agent = ? AND path = ? AND name = ?", keys)


def transcripts_active_around(db: Connection, shas: list[str]) -> list[str]:
    """The paths of those whose session was last at work about when one of the commits was made."""
    query = f"""
        SELECT DISTINCT path FROM sources WHERE state = '{ARCHIVED}' AND session_id IN (
            SELECT sessions.id FROM json_each(?) CROSS JOIN commits ON sha = value, sessions
            WHERE abs(ended - commit_time) < {_SAME_SITTING}
               OR abs(ended - author_time) < {_SAME_SITTING})"""
    return [path for (path,) in db.execute(query, (json.dumps(shas),))]
