"""A lock between processes that ends with its holder, even after `kill -9`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lore_why.errors import LoreError

WAIT_SECONDS = 600.0


class BusyError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "busy")


@contextmanager
def exclusive(path: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """SQLite's file lock works on every system, and a forked child does not inherit it."""
    if not path.exists():
        path.touch(0o600)
    if not os.access(path, os.W_OK):
        raise PermissionError(13, "Read-only", str(path))
    with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as db:
        try:
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise BusyError(f"Another lore holds {path}; try again when it has ended.") from error
        yield
