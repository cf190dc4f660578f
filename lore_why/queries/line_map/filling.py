"""Fills the line map for HEAD ahead of need. As a program, it takes a repository's root."""

import sys
from collections.abc import Callable
from contextlib import suppress

from lore_why.errors import LoreError
from lore_why.git.history import count_commits
from lore_why.programs import start_unattended
from lore_why.store.tables import get_meta, set_meta, unless_locked
from lore_why.store.workspace import Workspace

LOCK = "line-map.lock"
_MAPPED = "mapped"
_FEW_COMMITS = 400  # about a second's work


def unless_under_way(root: str, lock: str, work: Callable[[Workspace], None]) -> None:
    """Whoever needs its results next meets any trouble again, and can report it."""
    from lore_why.store.lock import exclusive

    with (
        suppress(LoreError, OSError),
        Workspace(root, parallel=False) as workspace,
        exclusive(workspace.private_folder / lock, 0),
    ):
        work(workspace)


def fill_unless_under_way(root: str) -> None:
    unless_under_way(root, LOCK, _fill)


def _fill(workspace: Workspace) -> None:
    from lore_why.queries.line_map.spans import map_tree

    head = workspace.repo.commit_id()
    if head and head != get_meta(workspace.db, _MAPPED):
        map_tree(workspace, head)
        note_filled(workspace, head)


def note_filled(workspace: Workspace, head: str) -> None:
    with unless_locked(workspace.db):
        set_meta(workspace.db, _MAPPED, head)


def is_nearly_filled(workspace: Workspace, head: str) -> bool:
    mapped = get_meta(workspace.db, _MAPPED)
    return (
        mapped == head or count_commits(workspace.repo, head, mapped, _FEW_COMMITS) < _FEW_COMMITS
    )


def start_filling(workspace: Workspace) -> None:
    start_unattended("lore_why.queries.line_map.filling", str(workspace.root))


if __name__ == "__main__":
    fill_unless_under_way(sys.argv[1])
