"""Opens the index. It is derived, so one that is damaged, outdated or foreign is started anew."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.store import schema
from lore_why.store.identity import archive_id

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from lore_why.workspace import Workspace

_BUSY_SECONDS = 60
_IGNORE_RULE = b"/.lore/lore.db*"


def open_index(workspace: Workspace) -> sqlite3.Connection:
    path = workspace.index_file
    if path.is_symlink() or path.parent.is_symlink():
        raise LoreError(f"{path} is reached through a link, which lore won't write to; remove it.")
    stamp = f"{schema.VERSION}:{archive_id(workspace.private_folder)}"
    try:
        if not path.exists():
            _create_file(workspace)
        try:
            return _connect(workspace, stamp)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            discard_index(workspace)
            _create_file(workspace)
            return _connect(workspace, stamp)
    except (OSError, sqlite3.OperationalError) as error:
        raise LoreError(f"Cannot open {path} ({error}); make that folder writable.") from error


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    missing = isinstance(error, sqlite3.OperationalError) and "no such table" in str(error)
    return missing or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def discard_index(workspace: Workspace) -> None:
    workspace.close()
    for suffix in ("", "-wal", "-shm"):
        Path(f"{workspace.index_file}{suffix}").unlink(missing_ok=True)


def erase(db: sqlite3.Connection) -> None:
    """Empty the index, and leave nothing of it in the file or its log."""
    stamp = get_meta(db, "index")
    with transaction(db):
        _start_over(db, stamp)
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Write all or nothing. Readers are not held up, and an inner one joins the outer."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def get_meta(db: sqlite3.Connection, key: str) -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def set_meta(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def ensure_tables(db: sqlite3.Connection, prefix: str, version: int, statements: str) -> None:
    """Give a subject derived tables of its own, named `prefix…`. A new version empties them."""
    key = f"tables:{prefix}"
    if get_meta(db, key) == str(version):
        return
    with transaction(db):
        if get_meta(db, key) != str(version):
            _drop_tables(db, prefix)
            _execute_all(db, statements)
            set_meta(db, key, str(version))


def _create_file(workspace: Workspace) -> None:
    workspace.index_file.parent.mkdir(exist_ok=True)
    os.close(os.open(workspace.index_file, os.O_CREAT | os.O_WRONLY, 0o600))


def _hide_from_git(exclude: Path) -> None:
    rules = exclude.read_bytes() if exclude.exists() else b""
    if _IGNORE_RULE not in rules.splitlines():
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as file:
            file.write((b"" if rules[-1:] in b"\n" else b"\n") + _IGNORE_RULE + b"\n")


def _connect(workspace: Workspace, stamp: str) -> sqlite3.Connection:
    db = sqlite3.connect(workspace.index_file, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -24000")  # KiB, enough for one of a scan's transactions
        if _stamp(db) != stamp:
            with suppress(OSError):  # git's directory is read-only in a container
                _hide_from_git(workspace.repo.common_dir / "info" / "exclude")
            _use_write_ahead_log(db)
            with transaction(db):
                if _stamp(db) != stamp:
                    _start_over(db, stamp)
    except BaseException:
        db.close()
        raise
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA page_size = 16384")  # rows hold whole messages and edits
    # Changing the mode does not wait for other processes as a transaction would.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _stamp(db: sqlite3.Connection) -> str:
    columns = [row["name"] for row in db.execute("PRAGMA table_info(meta)")]
    return get_meta(db, "index") if columns == ["key", "value"] else ""


def _start_over(db: sqlite3.Connection, stamp: str) -> None:
    _drop_tables(db, "")
    _execute_all(db, schema.TABLES)
    set_meta(db, "index", stamp)


def _drop_tables(db: sqlite3.Connection, prefix: str) -> None:
    # Virtual tables first: they take their own storage with them.
    listing = """SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view')
                 AND name NOT LIKE 'sqlite%' ORDER BY rootpage"""
    for kind, name in db.execute(listing).fetchall():
        if name.startswith(prefix):
            quoted = name.replace('"', '""')
            db.execute(f'DROP {kind} IF EXISTS "{quoted}"')


def _execute_all(db: sqlite3.Connection, statements: str) -> None:
    """Unlike `executescript`, this stays inside the transaction."""
    statement = ""
    for line in statements.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(statement)
