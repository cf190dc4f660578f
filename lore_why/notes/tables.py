"""The notes' tables in the index. `refresh.refreshed` gives them up to date."""

from __future__ import annotations

import json
import os

from lore_why.git.paths import path_text
from lore_why.notes.rows import (
    AnchorRow,
    EntityRow,
    FileRow,
    LinkRow,
    NoteRow,
    ProblemRow,
    Record,
    RenameRow,
    SymbolsRow,
    TableRow,
)
from lore_why.store.tables import (
    create_table,
    ensure_tables,
    get_meta,
    meta_starting,
    remove_meta,
    set_meta,
    transaction,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from sqlite3 import Connection, Cursor

    from lore_why.notes.anchors import Anchor
    from lore_why.store.workspace import Workspace

PREFIX = "notes_"
_VERSION = 3
_FILE_ROWS = (FileRow, ProblemRow, NoteRow, EntityRow, AnchorRow, LinkRow)
_AMONG = "IN (SELECT value FROM json_each(?2))"
_FROM_A_COMMIT = "origin != '' AND instr(origin, '/') = 0"
_BY_TARGET = "notes_anchors INDEXED BY notes_anchors_by_target"


def storable(path: str) -> str:
    """A file name need not be Unicode, but SQLite's text must."""
    return path if path.isascii() else path_text(os.fsencode(path))


class NoteTables:
    """One worktree's share of the tables."""

    def __init__(self, workspace: Workspace, db: Connection | None = None) -> None:
        self.workspace = workspace
        self.db = db or workspace.db
        self.tree = storable(workspace.repo.worktree_name)
        ensure_tables(self.db, PREFIX, _VERSION, _create)

    def state(self, name: str) -> str:
        return get_meta(self.db, f"{PREFIX}{name}:{self.tree}")

    def set_state(self, name: str, value: str) -> None:
        set_meta(self.db, f"{PREFIX}{name}:{self.tree}", value)

    def state_by_tree(self, name: str) -> dict[str, str]:
        start = f"{PREFIX}{name}:"
        return {key[len(start) :]: value for key, value in meta_starting(self.db, start).items()}

    def add(self, rows: Iterable[TableRow]) -> None:
        for row in rows:
            values = vars(row) | {"tree": self.tree}
            columns, marks = ", ".join(values), ", ".join("?" * len(values))
            statement = f"INSERT OR REPLACE INTO {row.table} ({columns}) VALUES ({marks})"
            self.db.execute(statement, list(values.values()))

    def remove(self, origins: list[str], kinds: Iterable[type[TableRow]] = _FILE_ROWS) -> None:
        for kind in kinds:
            self._run(f"DELETE FROM {kind.table} WHERE tree = ?1 AND origin {_AMONG}", origins)

    def remove_commits(self, kinds: Iterable[type[TableRow]]) -> None:
        for kind in kinds:
            self._run(f"DELETE FROM {kind.table} WHERE tree = ?1 AND {_FROM_A_COMMIT}")

    def copy_commits(self, tree: str, kinds: Iterable[type[TableRow]]) -> None:
        """Take over what another worktree has read from its commits."""
        for kind in kinds:
            query = f"SELECT * FROM {kind.table} WHERE tree = ? AND {_FROM_A_COMMIT}"
            self.add([kind(**row) for row in self.db.execute(query, (tree,))])

    def remove_symbols(self) -> None:
        self._run("DELETE FROM notes_symbols WHERE tree = ?1")

    def clear(self) -> None:
        """Forget every worktree's notes, and so those of worktrees that are gone."""
        with transaction(self.db):
            for kind in (*_FILE_ROWS, RenameRow):
                self.db.execute(f"DELETE FROM {kind.table}")
            remove_meta(self.db, PREFIX)

    def file_stamps(self) -> dict[str, str]:
        return dict(self._run("SELECT origin, stamp FROM notes_files WHERE tree = ?1"))

    def problems(self) -> list[ProblemRow]:
        query = "SELECT * FROM notes_problems WHERE tree = ?1 ORDER BY origin, line"
        return [ProblemRow(**row) for row in self._run(query)]

    def clashes(self) -> list[tuple[str, str, str]]:
        """Pairs of files, and what they share though they must not: an id, or a name."""
        query = """SELECT max(origin), min(origin), 'id' FROM notes_records
                   WHERE tree = ?1 AND instr(origin, '/') GROUP BY id HAVING count(*) > 1
                   UNION ALL SELECT max(origin), min(origin), 'name' FROM notes_entities
                   WHERE tree = ?1 GROUP BY key HAVING count(*) > 1"""
        return [(file, other, what) for file, other, what in self._run(query)]

    def notes(self) -> list[NoteRow]:
        return [NoteRow(**row) for row in self._run("SELECT * FROM notes_records WHERE tree = ?1")]

    def ids_and_origins(self) -> list[tuple[str, str]]:
        query = "SELECT id, origin FROM notes_records WHERE tree = ?1"
        return [(note_id, origin) for note_id, origin in self._run(query)]

    def records(self, origins: Collection[str] | None = None) -> list[Record]:
        """As they were written. `standing.read_records` works out which still hold."""
        query, order = "SELECT data FROM notes_records WHERE tree = ?1", "ORDER BY origin, rowid"
        if origins is None:
            return _decoded(self._run(f"{query} {order}"))
        return _decoded(self._run(f"{query} AND origin {_AMONG} {order}", list(origins)))

    def entities(self) -> list[Record]:
        """The fields of each `model.Entity`."""
        return _decoded(self._run("SELECT data FROM notes_entities WHERE tree = ?1 ORDER BY key"))

    def links(self, relation: str) -> list[LinkRow]:
        query = "SELECT * FROM notes_links WHERE tree = ?1 AND relation = ?2 ORDER BY id"
        return [LinkRow(**row) for row in self._run(query, relation)]

    def has_anchors(self) -> bool:
        return self._run("SELECT 1 FROM notes_anchors WHERE tree = ?1").fetchone() is not None

    def anchors_on(self, paths: list[str]) -> list[AnchorRow]:
        query = f"SELECT * FROM {_BY_TARGET} WHERE tree = ?1 AND target {_AMONG}"
        return [AnchorRow(**row) for row in self._run(f"{query} AND form != 'entity'", paths)]

    def anchors_inside(self, folder: str) -> list[AnchorRow]:
        """The root holds every anchor, even those on entities."""
        query = """SELECT * FROM notes_anchors WHERE tree = ?1
                   AND (?2 = '' OR form != 'entity' AND instr(target, ?2 || '/') = 1)"""
        return [AnchorRow(**row) for row in self._run(query, folder)]

    def anchors_of(self, origins: list[str]) -> list[AnchorRow]:
        query = f"SELECT * FROM notes_anchors WHERE tree = ?1 AND origin {_AMONG}"
        return [AnchorRow(**row) for row in self._run(query, origins)]

    def origins_anchored_to(self, anchor: Anchor) -> set[str]:
        """A class stands for its methods too."""
        query = """SELECT origin FROM notes_anchors WHERE tree = ?1 AND form = ?2
                   AND target = ?3 AND instr(detail || '.', ?4 || '.') = 1"""
        return {origin for (origin,) in self._run(query, *anchor)}

    def origins_anchored_to_entities(self, files: Collection[str]) -> set[str]:
        """Of `files`, only those that define an entity matter."""
        query = f"""SELECT origin FROM {_BY_TARGET} WHERE tree = ?1 AND form = 'entity' AND target
                    IN (SELECT key FROM notes_entities WHERE tree = ?1 AND origin {_AMONG})"""
        return {origin for (origin,) in self._run(query, list(files))}

    def renamed_among(self, paths: list[str]) -> set[str]:
        query = f"SELECT old FROM notes_renames WHERE tree = ?1 AND old {_AMONG}"
        return {old for (old,) in self._run(query, paths)}

    def renames_from(self, path: str, since: str) -> list[RenameRow]:
        """The nearest in time first, and those after `since` ahead of those before it."""
        query = """SELECT * FROM notes_renames WHERE tree = ?1 AND old = ?2
                   ORDER BY time <= ?3, iif(time > ?3, time, ''), time DESC"""
        return [RenameRow(**row) for row in self._run(query, path, since)]

    def renames_to(self, paths: list[str], until: str) -> list[RenameRow]:
        """Those of files ahead of those of folders, and then the newest first."""
        query = f"""SELECT * FROM notes_renames WHERE tree = ?1 AND new {_AMONG} AND time <= ?3
                    ORDER BY folder, time DESC"""
        return [RenameRow(**row) for row in self._run(query, paths, until)]

    def symbols(self, path: str, stamp: str) -> SymbolsRow | None:
        query = "SELECT * FROM notes_symbols WHERE tree = ?1 AND origin = ?2 AND stamp = ?3"
        return next((SymbolsRow(**row) for row in self._run(query, path, stamp)), None)

    def _run(self, statement: str, *values: str | list[str]) -> Cursor:
        """?1 is the worktree, and a list is passed as JSON."""
        bound = [json.dumps(value) if isinstance(value, list) else value for value in values]
        return self.db.execute(statement, (self.tree, *bound))


def _decoded(rows: Cursor) -> list[Record]:
    return list(json.loads(f"[{','.join(row[0] for row in rows)}]"))


def _create(db: Connection) -> None:
    source = ["tree", "origin"]

    def columns(*texts: str, **others: type) -> dict[str, type]:
        return dict.fromkeys([*source, *texts], str) | others

    create_table(db, FileRow.table, columns("stamp"), key=source)
    create_table(db, ProblemRow.table, columns("message", line=int))
    create_table(db, EntityRow.table, columns("key", "data"), unique=source)
    create_table(db, SymbolsRow.table, columns("stamp", "data"), unique=source)
    create_table(db, NoteRow.table, columns("id", "data"), unique=[*source, "id"])
    create_table(
        db,
        AnchorRow.table,
        columns("form", "target", "detail", "time"),
        key=[*source, "form", "target", "detail"],
        indexes={"target": ["tree", "target", "time"]},
    )
    create_table(
        db,
        LinkRow.table,
        columns("relation", "id", "target", "valid_from", "recorded_at"),
        nullable=["valid_from", "recorded_at"],
        indexes={"origin": source},
    )
    create_table(
        db,
        RenameRow.table,
        columns("old", "new", "time", folder=bool),
        indexes={"origin": source, "old": ["tree", "old"], "new": ["tree", "new"]},
    )
