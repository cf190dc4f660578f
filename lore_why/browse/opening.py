"""Opens a workspace for one request of a server."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace


class UnreadableError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "unreadable")


@contextmanager
def opened(repo: Path) -> Iterator[Workspace]:
    """A damaged index is left for a command to rebuild, since other requests have it open."""
    try:
        with Workspace(repo) as workspace:
            yield workspace
    except (sqlite3.DatabaseError, OSError) as error:
        raise UnreadableError(f"lore cannot read its data ({error}); run `lore scan`.") from error
