"""Keeps rows that come from commits in step with HEAD, reading only the commits that differ."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from lore_why.git.history import commits_between
from lore_why.git.repository import GitError
from lore_why.store.tables import transaction

if TYPE_CHECKING:
    from lore_why.notes.cache import Cache

Rows = dict[str, list[tuple[object, ...]]]  # by table
_FROM_A_COMMIT = "origin != '' AND instr(origin, '/') = 0"


def follow_head(
    cache: Cache,
    subject: str,
    tables: tuple[str, ...],
    basis: str,
    read: Callable[[list[str]], Rows],
) -> None:
    """`read` turns a range of revisions into rows. Another `basis` voids all that was read."""
    repo = cache.workspace.repo
    head = repo.commit_id()
    key = f"{subject}:head"
    conditions = " ".join([basis, *sorted(repo.shallow_boundary())])
    before, after = cache.state(key), json.dumps([head, conditions])
    if before == after:
        return
    tree, start = _starting_point(cache, key, conditions) if head else (cache.tree, None)
    try:
        gone = commits_between(repo, head, start) if head and start else []
    except GitError:  # that commit has been pruned
        start, gone = None, []
    # Git runs outside the transaction, so that a long history holds up no other writer.
    rows = read([head, *([f"^{start}"] if start else [])]) if head else {}
    with transaction(cache.db):
        if cache.state(key) != before or (start and _head_of(cache, tree, key) != start):
            follow_head(cache, subject, tables, basis, read)  # another process came first
            return
        for table in tables:
            if not start or tree != cache.tree:
                cache.select(f"DELETE FROM notes_{table} WHERE tree = ?1 AND {_FROM_A_COMMIT}")
            if start and tree != cache.tree:
                _copy(cache, table, tree)
        cache.remove(tables, gone)
        for table, found in rows.items():
            cache.insert(table, found)
        cache.set_state(key, after)


def _starting_point(cache: Cache, key: str, basis: str) -> tuple[str, str | None]:
    """This worktree's last HEAD or, for a new worktree, that of another."""
    query = "SELECT tree, value FROM notes_state WHERE key = ?2 ORDER BY tree != ?1"
    for tree, value in cache.select(query, key).fetchall():
        head, its_basis = json.loads(value)
        if head and its_basis == basis:
            return tree, head
    return cache.tree, None


def _head_of(cache: Cache, tree: str, key: str) -> str | None:
    query = "SELECT value FROM notes_state WHERE tree = ? AND key = ?"
    row = cache.db.execute(query, (tree, key)).fetchone()
    return json.loads(row[0])[0] if row else None


def _copy(cache: Cache, table: str, tree: str) -> None:
    query = f"SELECT * FROM notes_{table} WHERE tree = ? AND {_FROM_A_COMMIT}"
    cache.insert(table, [tuple(row)[1:] for row in cache.db.execute(query, (tree,))])
