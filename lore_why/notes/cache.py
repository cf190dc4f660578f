"""The notes' tables in the index, brought up to date whenever they are read.

Hooks come through here. Until something has changed, nothing heavy is imported and git is not run.
"""

from __future__ import annotations

import os

from lore_why import files
from lore_why.config import user_config_file
from lore_why.git.paths import path_text
from lore_why.git.stamps import head_stamp, index_stamp
from lore_why.notes import folders
from lore_why.store.tables import builder, ensure_tables, transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection, Cursor
    from typing import Any

    from lore_why.store.workspace import Workspace

_VERSION = 2
# `tree` names a worktree. `origin` is the file or the commit that a row was read from.
_TABLES = """
CREATE TABLE notes_state (tree TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (tree, key));
CREATE TABLE notes_problems (tree TEXT, origin TEXT, line INTEGER, message TEXT);
CREATE TABLE notes_records (
    tree TEXT, origin TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (tree, origin, id)
);
CREATE INDEX notes_records_by_id ON notes_records (tree, id);
CREATE TABLE notes_entities (
    tree TEXT, origin TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (tree, origin)
);
CREATE TABLE notes_anchors (
    tree TEXT, origin TEXT, form TEXT, target TEXT, detail TEXT,
    time TEXT NOT NULL,                 -- when the path was known to be right
    PRIMARY KEY (tree, origin, form, target, detail)
) WITHOUT ROWID;
CREATE INDEX notes_anchors_by_target ON notes_anchors (tree, target, time);
CREATE TABLE notes_links (
    tree TEXT, origin TEXT, relation TEXT,      -- links, supersedes or reverts
    id TEXT, target TEXT, valid_from TEXT, recorded_at TEXT
);
CREATE INDEX notes_links_by_origin ON notes_links (tree, origin);
CREATE TABLE notes_moves (tree TEXT, origin TEXT, old TEXT, new TEXT, time TEXT, folder INTEGER);
CREATE INDEX notes_moves_by_origin ON notes_moves (tree, origin);
CREATE INDEX notes_moves_by_old ON notes_moves (tree, old);
CREATE INDEX notes_moves_by_new ON notes_moves (tree, new);
CREATE TABLE notes_symbols (
    tree TEXT, origin TEXT, stamp TEXT, data TEXT NOT NULL, PRIMARY KEY (tree, origin)
);
"""
CONTENT_TABLES = ("problems", "records", "entities", "anchors", "links")


class Cache:
    """One worktree's rows. In `select`, the parameter ?1 is that worktree."""

    def __init__(self, workspace: Workspace, db: Connection | None = None) -> None:
        self.workspace = workspace
        self.db = db or workspace.db
        self.tree = storable(workspace.repo.worktree_name)
        ensure_tables(self.db, "notes_", _VERSION, _create)

    def select(self, statement: str, *values: object) -> Cursor:
        return self.db.execute(statement, (self.tree, *values))

    def insert(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            statement = f"INSERT OR REPLACE INTO notes_{table} VALUES (?{', ?' * len(rows[0])})"
            self.db.executemany(statement, [(self.tree, *row) for row in rows])

    def remove(self, tables: tuple[str, ...], origins: list[str]) -> None:
        for table in tables:
            statement = f"DELETE FROM notes_{table} WHERE tree = ? AND origin = ?"
            self.db.executemany(statement, [(self.tree, origin) for origin in origins])

    def state(self, key: str) -> str:
        query = "SELECT value FROM notes_state WHERE tree = ?1 AND key = ?2"
        row = self.select(query, key).fetchone()
        return str(row[0]) if row else ""

    def set_state(self, key: str, value: str) -> None:
        self.insert("state", [(key, value)])

    def unreadable_count(self) -> int:
        query = "SELECT count(DISTINCT origin) FROM notes_problems WHERE tree = ?1"
        return int(self.select(query).fetchone()[0])

    def clear(self) -> None:
        """Forget every worktree's notes, and so those of worktrees that are gone."""
        with transaction(self.db):
            for table in (*CONTENT_TABLES, "moves", "state"):
                self.db.execute(f"DELETE FROM notes_{table}")


def storable(path: str) -> str:
    """A file name need not be Unicode, but SQLite's text must."""
    return path if path.isascii() else path_text(os.fsencode(path))


def files_stamp(listing: dict[str, str]) -> str:
    return storable("\0".join([f"{file}\0{stamp}" for file, stamp in listing.items()]))


def refreshed(workspace: Workspace, *, renames: bool = True) -> Cache:
    """The cache, after noticing hand edits, pulls, branch switches, new commits and `git mv`."""
    cache = Cache(workspace)
    if cache.state("files") != files_stamp(folders.listing(workspace)):
        from lore_why.notes.loading import load_files

        load_files(cache)
    head = head_stamp(workspace.repo)
    settings = (user_config_file(), workspace.project_folder / "config.toml")
    stamp = " ".join([head, *map(files.stamp, settings)])  # they say what to redact
    if cache.state("trailers") != stamp:
        from lore_why.notes.trailer_notes import load_trailers

        load_trailers(cache, stamp)
    if renames and cache.select("SELECT 1 FROM notes_anchors WHERE tree = ?1").fetchone():
        stamp = f"{head} {index_stamp(workspace.repo)}"
        if cache.state("moves") != stamp:
            from lore_why.notes.renames import load_renames

            load_renames(cache, stamp)
    return cache


def _create(db: Connection) -> None:
    builder(db).executescript(_TABLES)
