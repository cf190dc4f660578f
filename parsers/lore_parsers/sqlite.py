"""Opens an agent's SQLite database, leaving it and its folder as they were."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from lore_parsers.agent import UnreadableError

_CONVERSATIONS = re.compile(
    r"(?:[a-z]+_)?(?:session|message|conversation|thread|chat)s?(?:_v?\d+)?"
)
_BUSY_SECONDS = 0.25
_MAGIC = b"SQLite format 3\0"
_WAL_FLAG = slice(18, 19)
_LOG_MAGIC = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_MAX_PAGE_BYTES = 65536


def is_sqlite(path: Path) -> bool:
    return _file_header(path).startswith(_MAGIC)


def tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def last_talk(path: Path) -> float:
    """When a table that is named for conversations last gained a row, whatever its version.

    The file's own time says less, since merely starting the agent changes it.
    """
    newest = 0.0
    with connect(path) as db:
        for name in filter(_CONVERSATIONS.fullmatch, tables(db)):
            if db.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchone():
                try:
                    query = f"SELECT time_updated / 1e3 FROM {name} ORDER BY rowid DESC LIMIT 1"
                    newest = max(newest, db.execute(query).fetchone()[0] or 0.0)
                except sqlite3.OperationalError:
                    newest = max(newest, _state(path)[1] / 1e9)
    return newest


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. A reading without locks counts only if the files did not change."""
    path = path.resolve()
    before = _state(path)
    options, locks = _options(path)
    # SQLite takes a Windows share only as a path after an empty host.
    uri = f"file://{'' if path.as_posix().startswith('/') else '/'}{quote(path.as_posix(), '/:')}"
    uri += f"?mode=ro{options}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            if not locks:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise UnreadableError(f"cannot read {path}: {error}") from error
    if not locks and _state(path) != before:
        raise UnreadableError(f"{path} changed while it was read")


def _options(path: Path) -> tuple[str, bool]:
    """URI options, and whether they take locks. `mode=ro` alone would create -wal and -shm."""
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if log.exists() and index.exists():
        return "&readonly_shm=1", True
    if log.exists() and _holds_a_commit(log):
        return f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none", False
    if _file_header(path)[_WAL_FLAG] == b"\2":
        return "&immutable=1", False
    return "", True


def _holds_a_commit(log: Path) -> bool:
    """Without locks, SQLite would delete on closing a log that has nothing to give."""
    with log.open("rb") as file:
        header = file.read(_LOG_HEADER_BYTES)
        page_size, salt = int.from_bytes(header[8:12]), header[16:24]
        while header.startswith(_LOG_MAGIC):
            frame = file.read(_FRAME_HEADER_BYTES)
            if len(frame) < _FRAME_HEADER_BYTES or frame[8:16] != salt:
                break
            if len(file.read(min(page_size, _MAX_PAGE_BYTES))) == page_size and any(frame[4:8]):
                return True
    return False


def _file_header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_WAL_FLAG.stop)


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
