"""Reads git's renames of files, and of whole folders, into the tables."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from lore_why.git.changes import PathChange, renames_by, staged_renames
from lore_why.git.history import newest_commits
from lore_why.git.objects import probe
from lore_why.notes.anchors import with_parents
from lore_why.notes.loading.following_head import follow_head
from lore_why.notes.rows import RenameRow, TableRow
from lore_why.store.tables import transaction
from lore_why.text import iso_time

if TYPE_CHECKING:
    from lore_why.git.repository import Repository
    from lore_why.notes.tables import NoteTables

_MOST_COMMITS = 10_000  # bounds the first reading of a long history
_STAGED = ""  # in place of a commit


def load_renames(tables: NoteTables, stamp: str) -> None:
    repo = tables.workspace.repo

    def read(revisions: list[str]) -> list[TableRow]:
        return _rows(repo, renames_by(repo, newest_commits(repo, revisions, _MOST_COMMITS)))

    follow_head(tables, "renames", (RenameRow,), "", read)
    staged = _rows(repo, staged_renames(repo))
    with transaction(tables.db):
        tables.remove([_STAGED], [RenameRow])
        tables.add(staged)
        tables.set_state("renames", stamp)


def _rows(repo: Repository, renames: list[PathChange]) -> list[TableRow]:
    return [
        RenameRow(origin=x.commit, old=x.old, new=x.new, time=iso_time(x.time), folder=folder)
        for folder, found in ((False, renames), (True, _folder_renames(repo, renames)))
        for x in found
    ]


def _folder_renames(repo: Repository, renames: list[PathChange]) -> list[PathChange]:
    """A folder was renamed if it vanished, and most of its files went to one that is new."""
    votes: Counter[PathChange] = Counter()
    departures: Counter[tuple[str, str]] = Counter()
    for rename in renames:
        departures.update((rename.commit, folder) for folder in with_parents(rename.old))
        old, new = rename.old.split("/"), rename.new.split("/")
        while old.pop() == new.pop() and old and new:
            votes[rename._replace(old="/".join(old), new="/".join(new), rewritten=False)] += 1
    likely = [x for x, count in votes.items() if 2 * count > departures[x.commit, x.old]]
    likely = [x for x in likely if (x.old + x.new).isprintable()]  # git is asked line by line
    if not likely:
        return []
    gone = _absent(repo, [f"{x.commit}:{x.old}" for x in likely])
    fresh = _absent(repo, [f"{x.commit + '^' if x.commit else 'HEAD'}:{x.new}" for x in likely])
    return [
        rename
        for rename, vanished, is_new in zip(likely, gone, fresh, strict=True)
        if is_new and (vanished if rename.commit else not (repo.root / rename.old).exists())
    ]


def _absent(repo: Repository, names: list[str]) -> list[bool]:
    present = probe(repo, names)
    return [name not in present for name in names]
