"""Keeps rows that come from commits in step with HEAD, reading only the commits that differ."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from lore_why.git.history import commits_between
from lore_why.git.repository import GitError
from lore_why.store.tables import transaction

if TYPE_CHECKING:
    from lore_why.notes.rows import TableRow
    from lore_why.notes.tables import NoteTables


def follow_head(
    tables: NoteTables,
    subject: str,
    kinds: tuple[type[TableRow], ...],
    basis: str,
    read: Callable[[list[str]], list[TableRow]],
) -> None:
    """`read` turns a range of revisions into rows. Another `basis` voids all that was read."""
    repo = tables.workspace.repo
    head = repo.commit_id()
    key = f"{subject}_head"
    conditions = " ".join([basis, *sorted(repo.shallow_boundary())])
    before, after = tables.state_by_tree(key), json.dumps([head, conditions])
    if before.get(tables.tree) == after:
        return
    tree, start = _starting_point(before, tables.tree, conditions) if head else (tables.tree, None)
    try:
        gone = commits_between(repo, head, start) if head and start else []
    except GitError:  # that commit has been pruned
        start, gone = None, []
    # Git runs outside the transaction, so that a long history holds up no other writer.
    rows = read([head, *([f"^{start}"] if start else [])]) if head else []
    with transaction(tables.db):
        now = tables.state_by_tree(key)
        if any(now.get(name) != before.get(name) for name in (tree, tables.tree)):
            follow_head(tables, subject, kinds, basis, read)  # another process came first
            return
        if not start or tree != tables.tree:
            tables.remove_commits(kinds)
        if start and tree != tables.tree:
            tables.copy_commits(tree, kinds)
        tables.remove(gone, kinds)
        tables.add(rows)
        tables.set_state(key, after)


def _starting_point(states: dict[str, str], own: str, conditions: str) -> tuple[str, str | None]:
    """This worktree and its last HEAD or, for a new worktree, another and its HEAD."""
    for tree in sorted(states, key=lambda tree: tree != own):
        head, its_conditions = json.loads(states[tree])
        if head and its_conditions == conditions:
            return tree, head
    return own, None
