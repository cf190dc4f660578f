"""`team_sections`: each worktree's decision records and rule files, redacted, by section."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.tables import create_table


class SectionRow(NamedTuple):
    file: str
    line: int
    heading: str
    status: str  # of the whole file
    text: str


def create(db: Connection) -> None:
    columns = {"tree": str, **SectionRow.__annotations__}
    create_table(db, "team_sections", columns, indexes={"file": ["tree", "file"]})


def replace_sections(db: Connection, tree: str, rows: Iterable[SectionRow]) -> None:
    db.execute("DELETE FROM team_sections WHERE tree = ?", (tree,))
    db.executemany(
        "INSERT INTO team_sections VALUES (?, ?, ?, ?, ?, ?)", ((tree, *x) for x in rows)
    )


def stored_sections(db: Connection, tree: str) -> list[SectionRow]:
    query = "SELECT * FROM team_sections WHERE tree = ? ORDER BY rowid"
    return [SectionRow(*row[1:]) for row in db.execute(query, (tree,))]


def sections_holding(db: Connection, tree: str, words: list[str]) -> list[SectionRow]:
    query = """SELECT * FROM team_sections WHERE tree = ?
               AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(text, value)) ORDER BY rowid"""
    return [SectionRow(*row[1:]) for row in db.execute(query, (tree, json.dumps(words)))]
