"""Reads notes for a hook, whatever state the index is in."""

from __future__ import annotations

from lore_why.agents.hooks.runner import with_deadline
from lore_why.notes.refresh import refreshed, without_index
from lore_why.store.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path
    from typing import TypeVar

    from lore_why.notes.tables import NoteTables

    T = TypeVar("T")

_INDEX_SECONDS = 2.5


def look_up(hook: str, root: Path, query: Callable[[NoteTables], T]) -> T:
    """An index that is locked, damaged, read-only or slow to fill gives way to the notes' files."""

    def from_index() -> T:
        with Workspace(root) as workspace:
            return query(refreshed(workspace))

    try:
        return with_deadline(_INDEX_SECONDS, from_index)
    except Exception as error:
        from lore_why.agents.hooks import background, failures
        from lore_why.store.index import is_damage

        late = isinstance(error, TimeoutError)
        failures.record(hook, str(root), "The index was busy or still filling." if late else error)
        if late or is_damage(error):
            background.start_scan(root)
        with Workspace(root) as workspace:
            return query(without_index(workspace))
