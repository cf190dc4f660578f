"""Answers despite a damaged index."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from lore_why.errors import LoreError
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
