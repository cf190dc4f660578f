"""What the line map keeps. Each row is about one file as of one commit, and holds JSON.

`map_versions`: the commit that made the file what it is, where its content does not tell.
`map_blames`: git's blame of a version, under the commit that made that version.
`map_moves`: the lines that the commit only moved, reformatted or restored, and where they had been.
`map_returns`: the lines that the commit put back, each with the one that had removed it.
`map_merges`: the attributions of the lines that first appear in a merge.

All but the last follow from git alone, so no session or correction makes them stale.
"""

import json
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

from lore_why.store.tables import create_table, transaction, unless_locked

_TABLES = "map_versions", "map_blames", "map_moves", "map_returns", "map_merges"
VERSIONS, BLAMES, MOVES, RETURNS, MERGES = _TABLES
Version = tuple[str, str]  # a commit, and the path of a file in it


def create(db: Connection) -> None:
    for table in _TABLES:
        create_table(db, table, dict.fromkeys(["sha", "path", "data"], str), unique=["sha", "path"])


def kept(db: Connection, table: str, version: Version) -> Any:
    row = db.execute(f"SELECT data FROM {table} WHERE sha = ? AND path = ?", version).fetchone()
    return json.loads(row[0]) if row else None


def keep(db: Connection, table: str, found: Mapping[Version, object]) -> None:
    """Not while another process is writing: it can all be worked out again."""
    rows = [(*version, json.dumps(data, separators=(",", ":"))) for version, data in found.items()]
    if rows:
        with unless_locked(db), transaction(db):
            db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", rows)


def remove_versions(db: Connection, shas: list[str]) -> None:
    for table in _TABLES:
        db.executemany(f"DELETE FROM {table} WHERE sha = ?", zip(shas))


def remove_all_versions(db: Connection) -> None:
    for table in _TABLES:
        db.execute(f"DELETE FROM {table}")
