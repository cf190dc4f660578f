"""Opens the index. It is derived, so one that is damaged, outdated or foreign is started anew."""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import private_folder, read_versioned, write_versioned
from lore_why.store.tables import (
    copy_empty_tables,
    create_meta,
    drop_tables,
    get_meta,
    has_meta,
    set_meta,
    transaction,
)

# Raise it when a core table, a parser or the matcher changes results.
VERSION = 11
_FOLDER_VERSION = 1  # of lore's private folder
_BUSY_SECONDS = 60
_OWNERS = """sources clues sessions steps edits usage commits makers attributions line_map purposes
             team_documents"""
_IGNORE_RULE = b"/.lore/lore.db*"


def open_index(path: Path, private_folder: Path, exclude_file: Path) -> sqlite3.Connection:
    if path.is_symlink() or path.parent.is_symlink():
        raise LoreError(
            f"{path} is reached through a link, which lore won't write to; remove it.", "refused"
        )
    stamp = f"{VERSION}:{archive_id(private_folder)}"
    try:
        if not path.exists():
            _create_file(path)
        try:
            return _connect(path, stamp, exclude_file)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            discard_index(path)
            _create_file(path)
            return _connect(path, stamp, exclude_file)
    except (OSError, sqlite3.OperationalError) as error:
        raise LoreError(
            f"Cannot open {path} ({error}); make that folder writable.", "unreadable"
        ) from error


def index_in_memory(like: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """An empty one, for notes that are read from a commit or while the real one is unusable.

    Copying the tables of an open index, `like`, spares loading sqlite-utils to build them.
    """
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.row_factory = sqlite3.Row
    if like:
        copy_empty_tables(like, db)
    else:
        _create_core_tables(db)
    return db


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    missing = isinstance(error, sqlite3.OperationalError) and "no such table" in str(error)
    return missing or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def discard_index(path: Path) -> None:
    """No connection to it may be open."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def erase(db: sqlite3.Connection) -> None:
    """Empty the index, and leave nothing of it in the file or its log."""
    stamp = get_meta(db, "index")
    with transaction(db):
        _start_over(db, stamp)
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _create_file(path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _hide_from_git(exclude: Path) -> None:
    rules = exclude.read_bytes() if exclude.exists() else b""
    if _IGNORE_RULE not in rules.splitlines():
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as file:
            file.write((b"" if rules[-1:] in b"\n" else b"\n") + _IGNORE_RULE + b"\n")


def _connect(path: Path, stamp: str, exclude_file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -24000")  # KiB, enough for one of a scan's transactions
        if _stamp(db) != stamp:
            with suppress(OSError):  # git's directory is read-only in a container
                _hide_from_git(exclude_file)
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
    return get_meta(db, "index") if has_meta(db) else ""


def _start_over(db: sqlite3.Connection, stamp: str) -> None:
    drop_tables(db)
    _create_core_tables(db)
    set_meta(db, "index", stamp)


def _create_core_tables(db: sqlite3.Connection) -> None:
    """Each table's module has its columns and its SQL. A hook has no time to load them all."""
    from importlib import import_module

    create_meta(db)
    for owner in _OWNERS.split():
        import_module(f"lore_why.store.{owner}").create(db)


def archive_id(folder: Path) -> str:
    """Ties an index to the archive that it was built from. Empty if none can be started here."""
    marker = folder / "format.json"
    return _read_id(marker) or _new_id(marker)


def holds_archive(folder: Path, wanted_id: str) -> bool:
    return _read_id(folder / "format.json") == wanted_id


def _read_id(marker: Path) -> str:
    what = f"The archive in {marker.parent}"
    try:
        return str(read_versioned(marker.read_bytes(), what, _FOLDER_VERSION)["id"])
    except (FileNotFoundError, ValueError, LookupError):
        return ""  # each file in the folder has a version too, so this only costs a new index
    except OSError as error:
        cause = f"Cannot read {marker} ({error.strerror}); check its owner."
        raise LoreError(cause, "unreadable") from error


def _new_id(marker: Path) -> str:
    from lore_why.store.lock import exclusive

    try:
        with exclusive(private_folder(marker.parent) / "format.lock"):
            if not _read_id(marker):  # another process may have been quicker
                write_versioned(marker, _FOLDER_VERSION, {"id": os.urandom(16).hex()})
            return _read_id(marker)
    except OSError:
        return ""
