"""`search_survival`: the lines that each turn and commit wrote, and those in a worktree's HEAD."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.tables import create_table


class Survivors(NamedTuple):
    source: str  # a session's id, or a commit's sha
    turn: int
    alive: int
    written: int | None  # none for a commit whose diff has not been read yet


def create(db: Connection) -> None:
    columns = {"tree": str, **Survivors.__annotations__, "written": int}
    key = ["tree", "source", "turn"]
    create_table(db, "search_survival", columns, key=key, nullable=["written"])


def remove_survivors(db: Connection, tree: str) -> None:
    db.execute("DELETE FROM search_survival WHERE tree = ?", (tree,))


def put_survivors(db: Connection, tree: str, counts: Iterable[Survivors]) -> None:
    rows = ((tree, *count) for count in counts)
    db.executemany("INSERT OR REPLACE INTO search_survival VALUES (?, ?, ?, ?, ?)", rows)


def survivors_of(db: Connection, tree: str, source: str, turn: int | None) -> list[Survivors]:
    """Without a turn, of the whole session."""
    query = """SELECT source, turn, alive, written FROM search_survival
               WHERE tree = ? AND source = ? AND turn = coalesce(?, turn)"""
    return [Survivors(*row) for row in db.execute(query, (tree, source, turn))]
