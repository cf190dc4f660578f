"""Reads git's renames of files, and of whole folders, into the cache."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING

from lore_why.notes.anchors import with_parents
from lore_why.notes.history import Change, Rows, changes, follow_head, read_changes
from lore_why.store.tables import transaction
from lore_why.text import iso_time

if TYPE_CHECKING:
    from lore_why.git.repository import Repository
    from lore_why.notes.cache import Cache

_MOST_COMMITS = 10_000  # bounds the first reading of a long history
_STAGED = ""  # in place of a commit


def load_renames(cache: Cache, stamp: str) -> None:
    repo = cache.workspace.repo

    def read(revisions: list[str]) -> Rows:
        commits = repo.text("rev-list", "--no-merges", f"-{_MOST_COMMITS}", *revisions, "--")
        return {"moves": _moves(repo, changes(repo, commits.split(), "--diff-filter=R"))}

    follow_head(cache, "moves", ("moves",), "", read)
    command = ("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z")
    output = repo.run(*command, "HEAD", "--", check=False)
    staged = _moves(repo, list(read_changes(output, _STAGED, iso_time(time.time()))))
    with transaction(cache.db):
        cache.remove(("moves",), [_STAGED])
        cache.insert("moves", staged)
        cache.set_state("moves", stamp)


def _moves(repo: Repository, renames: list[Change]) -> list[tuple[object, ...]]:
    return [
        *((x.commit, x.old, x.new, x.time, False) for x in renames),
        *((x.commit, x.old, x.new, x.time, True) for x in _folder_renames(repo, renames)),
    ]


def _folder_renames(repo: Repository, renames: list[Change]) -> list[Change]:
    """A folder was renamed if it vanished, and most of its files went to one that is new."""
    votes: Counter[Change] = Counter()
    departures: Counter[tuple[str, str]] = Counter()
    for rename in renames:
        departures.update((rename.commit, folder) for folder in with_parents(rename.old))
        old, new = rename.old.split("/"), rename.new.split("/")
        while old.pop() == new.pop() and old and new:
            votes[rename._replace(old="/".join(old), new="/".join(new))] += 1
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
    answers = repo.text("cat-file", "--batch-check", stdin="\n".join(names).encode() + b"\n")
    return [answer.endswith(" missing") for answer in answers.split("\n")]
