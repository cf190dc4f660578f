"""What the owners of tables share: transactions, making tables, and `meta`, a table of values."""

from __future__ import annotations

import sys
from contextlib import contextmanager

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
    from sqlite3 import Connection

    from sqlite_utils import Database

_PATIENCE_MS = 200


@contextmanager
def transaction(db: Connection) -> Iterator[None]:
    """Write all or nothing. Readers are not held up, and an inner one joins the outer."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def waiting_at_most(db: Connection, milliseconds: int) -> Iterator[None]:
    """For another process's lock, within the block."""
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")


@contextmanager
def unless_locked(db: Connection) -> Iterator[None]:
    """For what is only kept to save time: the block is given up if the index cannot be written."""
    from sqlite3 import SQLITE_BUSY, SQLITE_FULL, SQLITE_READONLY, OperationalError

    try:
        with waiting_at_most(db, _PATIENCE_MS):
            yield
    except OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (SQLITE_BUSY, SQLITE_FULL, SQLITE_READONLY):
            raise


def outside_changes(db: Connection) -> int:
    """Differs once another connection has written."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def keep_unless_changed(db: Connection, before: int, write: Callable[[], None]) -> None:
    """Not if `outside_changes` has moved on from `before`: a scan may have erased these words."""
    with unless_locked(db), transaction(db):
        if outside_changes(db) == before:
            write()


def builder(db: Connection) -> Database:
    """sqlite-utils takes longer to load than a query to run, so it only builds and drops."""
    # It also loads numpy and pandas if it can, for types that lore never stores.
    unneeded = () if "sqlite_utils" in sys.modules else {"numpy", "pandas"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unneeded))  # type: ignore[arg-type]
    try:
        from sqlite_utils import Database
    finally:
        for name in unneeded:
            sys.modules.pop(name, None)
    return Database(db, recursive_triggers=False, execute_plugins=False)


def create_table(
    db: Connection,
    name: str,
    columns: Mapping[str, type],
    *,
    key: Sequence[str] = (),
    unique: Sequence[str] = (),
    indexes: Mapping[str, Sequence[str]] | None = None,
    nullable: Collection[str] = (),
) -> None:
    """Rows lie in the order of `key`, which suits small ones. For large ones, use `unique`.

    A key that is one integer is SQLite's own row id, which suits both.
    An index is called `{name}_by_{its key in indexes}`.
    """
    database, required = builder(db), columns.keys() - nullable
    statement = database.create_table_sql(name, dict(columns), pk=key or None, not_null=required)
    has_rowid = [columns[name] for name in key] in ([], [int])
    database.execute(statement.rstrip("; \n") + ("" if has_rowid else " WITHOUT ROWID"))
    if unique:
        database.table(name).create_index(unique, f"{name}_unique", unique=True)
    for label, indexed in (indexes or {}).items():
        database.table(name).create_index(indexed, f"{name}_by_{label}")


def drop_tables(db: Connection, prefix: str = "") -> None:
    database = builder(db)
    for view in database.views:
        if view.name.startswith(prefix):
            view.drop()
    # Virtual tables first: they take their own storage with them.
    for table in sorted(database.tables, key=lambda table: not table.virtual_table_using):
        wanted = table.name.startswith(prefix) and not table.name.startswith("sqlite_")
        if wanted and table.exists():
            table.drop()


def ensure_tables(
    db: Connection, prefix: str, version: int, create: Callable[[Connection], None]
) -> None:
    """Give a subject tables and `meta` keys of its own, `prefix…`. A new version empties them."""
    key = f"tables:{prefix}"
    if get_meta(db, key) == str(version):
        return
    with transaction(db):
        if get_meta(db, key) != str(version):
            drop_tables(db, prefix)
            remove_meta(db, prefix)
            create(db)
            set_meta(db, key, str(version))


def copy_empty_tables(source: Connection, db: Connection) -> None:
    """With their indexes and versions. A virtual table, such as that of a search, is left out."""
    query = """SELECT sql FROM sqlite_master WHERE sql NOT LIKE 'CREATE VIRTUAL %'
               AND name NOT LIKE 'sqlite_%' ORDER BY type != 'table'"""
    for (statement,) in source.execute(query):
        db.execute(statement)
    for key, version in meta_starting(source, "tables:").items():
        set_meta(db, key, version)


def create_meta(db: Connection) -> None:
    create_table(db, "meta", {"key": str, "value": str}, key=["key"])


def has_meta(db: Connection) -> bool:
    return [row[1] for row in db.execute("PRAGMA table_info(meta)")] == ["key", "value"]


def get_meta(db: Connection, key: str) -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def meta_starting(db: Connection, prefix: str) -> dict[str, str]:
    return dict(db.execute("SELECT key, value FROM meta WHERE instr(key, ?) = 1", (prefix,)))


def set_meta(db: Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def remove_meta(db: Connection, prefix: str) -> None:
    db.execute("DELETE FROM meta WHERE instr(key, ?) = 1", (prefix,))
