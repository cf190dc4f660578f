"""`usage`: the tokens of each of a model's replies."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.tables import create_table


class UsageRow(NamedTuple):
    turn: int
    time: float
    model: str
    identity: int | None  # a digest of the reply's id, which a fork's copy shares
    marked: bool  # the transcript itself calls it a copy
    input: int  # without what the cache served or took
    output: int  # with reasoning
    cache_read: int
    cache_write: int


class TurnUsage(NamedTuple):
    session_id: str
    turn: int
    model: str
    counts: tuple[int, ...]  # the last four fields of UsageRow


def create(db: Connection) -> None:
    columns = {"session_id": str, **UsageRow.__annotations__, "identity": int}
    indexes = {"session": ["session_id", "turn", "model"], "identity": ["identity"]}
    create_table(db, "usage", columns, indexes=indexes, nullable=["identity"])


def add_usage(db: Connection, session_id: str, replies: Iterable[UsageRow]) -> None:
    rows = ((session_id, *reply) for reply in replies)
    db.executemany("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove_usage(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM usage WHERE session_id = ?", (session_id,))


def usage_by_turn(db: Connection, since: float) -> list[TurnUsage]:
    """A reply that several sessions hold counts for the one that had it first."""
    query = """
        WITH holders AS (
            SELECT usage.rowid AS id, row_number() OVER (
                PARTITION BY identity ORDER BY marked, output DESC, time, started, ended, session_id
            ) AS place FROM usage JOIN sessions ON sessions.id = session_id
            WHERE identity IN (SELECT identity FROM usage GROUP BY identity HAVING count(*) > 1))
        SELECT session_id, turn, model, sum(input), sum(output), sum(cache_read), sum(cache_write)
        FROM usage WHERE time >= ? AND rowid NOT IN (SELECT id FROM holders WHERE place > 1)
        GROUP BY session_id, turn, model"""
    return [TurnUsage(row[0], row[1], row[2], row[3:]) for row in db.execute(query, (since,))]
