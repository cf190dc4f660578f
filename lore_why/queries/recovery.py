"""What a command, and a server, do about a damaged index."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from lore_why.errors import LoreError, from_os_error
from lore_why.store.index import discard_index, is_damage
from lore_why.store.workspace import Workspace

Result = TypeVar("Result")


def surviving_damage(
    workspace: Workspace,
    work: Callable[[], Result],
    warn: Callable[[str], None] = lambda message: None,
) -> Result:
    """Damage can lie in any page of the index, so it may only show halfway through a command."""
    try:
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        warn("The index was damaged, so it is being rebuilt from the archive.")
        workspace.close()
        discard_index(workspace.index_file)
        return work()
    except sqlite3.OperationalError as error:
        raise LoreError(
            f"Cannot use {workspace.index_file} ({error}); the archive is safe, so mend that and "
            "run lore again.",
            "unreadable",
        ) from error


def answered(
    root: Path,
    question: Callable[[Workspace], Result],
    *,
    parallel: bool = False,
    warn: Callable[[str], None] = lambda message: None,
) -> Result:
    """From a workspace of its own, which sees all that has changed. It fails with a LoreError."""
    try:
        with Workspace(root, parallel=parallel) as workspace:
            return surviving_damage(workspace, lambda: question(workspace), warn)
    except OSError as error:
        raise from_os_error(error) from error


class UnusableStoreError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "unreadable")


@contextmanager
def opened(repo: Path) -> Iterator[Workspace]:
    """A damaged index is left for a command to rebuild, since other requests have it open."""
    try:
        with Workspace(repo) as workspace:
            yield workspace
    except (sqlite3.DatabaseError, OSError) as error:
        raise UnusableStoreError(
            f"lore cannot read its data ({error}); run `lore scan`."
        ) from error
