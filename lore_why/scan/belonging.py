"""Decides from the clues in transcripts whether folders that are gone held this repository."""

import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from functools import cached_property

from lore_parsers.paths import relative
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.clues import digest, line_digests
from lore_why.store.clues import (
    OURS,
    UNKNOWN,
    Clue,
    clues_from_git,
    clues_of,
    doubtful_folders,
    files_edited_from,
    folders_with_our_files,
    foreign_sessions_that_worked_here,
    put_verdicts,
    unjudged_folders,
)
from lore_why.store.commits import (
    commits_starting,
    dated_subjects,
    was_ever_file,
    was_ever_folder,
)
from lore_why.store.makers import MOMENT

_SHORTEST_SHA = 7
_COMMON_BRANCH = re.compile(
    r".{0,7}|develop(ment)?|production|gh-pages|release.*|feature|dependabot.*"
)
_WORKTREE_FOLDER = re.compile(r"work-?trees?|(^|/)\.?(wt|trees)(/|$)", re.IGNORECASE)
_TELLING_FILES = 3


def place_folders(db: sqlite3.Connection, checkouts: Checkouts) -> None:
    """Give every folder among the clues a verdict, adding to `checkouts` on the way."""
    verdicts = {directory: checkouts.judge(directory) for directory in unjudged_folders(db)}
    verdicts |= dict.fromkeys(doubtful_folders(db), UNKNOWN)
    if not verdicts:
        return
    search = _FolderSearch(db, checkouts)
    while search.find_roots([d for d, verdict in verdicts.items() if verdict == UNKNOWN]):
        pass  # a worktree of a checkout that was just found is ours too
    for directory in sorted(verdicts, key=len):
        if verdicts[directory] == UNKNOWN and checkouts.root_of(directory) is not None:
            verdicts[directory] = OURS
        if verdicts[directory] == OURS:
            search.find_inner_worktree(directory)
    checkouts.save()
    put_verdicts(db, verdicts)


def sessions_that_worked_here(db: sqlite3.Connection, checkouts: Checkouts) -> list[str]:
    """Among those not taken in yet."""
    search = _FolderSearch(db, checkouts)
    return list(filter(search.belongs, foreign_sessions_that_worked_here(db)))


def possible_earlier_paths(db: sqlite3.Connection) -> list[str]:
    """Folders that are gone, where sessions edited mostly files that this repository has too."""
    return [folder for folder in folders_with_our_files(db) if not posixpath.isdir(folder)]


class _FolderSearch:
    def __init__(self, db: sqlite3.Connection, checkouts: Checkouts) -> None:
        self._db, self._checkouts = db, checkouts

    def find_roots(self, directories: list[str]) -> bool:
        before = len(self._checkouts.roots)
        for directory in sorted(directories, key=len):
            if self._checkouts.root_of(directory) is None and (root := self._root(directory)):
                self._checkouts.roots[root] = ""
        return len(self._checkouts.roots) > before

    def find_inner_worktree(self, directory: str) -> None:
        """A removed worktree inside a checkout looks like a folder that was never committed."""
        root, inside = self._checkouts.root_of(directory), self._checkouts.locate(directory)
        if not root or not inside:
            return
        if was_ever_folder(self._db, inside) or posixpath.isdir(directory):
            return
        if any(clue.kind == "worktree" for clue in self._clues[directory]):
            self._checkouts.roots[directory] = ""
            return
        for inner, files in self._fits(directory).most_common():
            if below := relative(inner, root):
                needed = 1 if _WORKTREE_FOLDER.search(below) else _TELLING_FILES
                if files >= needed and not was_ever_folder(self._db, below):
                    self._checkouts.roots[inner] = ""
                return

    def belongs(self, session_id: str) -> bool:
        """In a folder that many projects share, only the session's own evidence counts."""
        checkouts, everything = self._checkouts, clues_of(self._db, session_id)
        clues = [clue for clue in everything if checkouts.root_of(clue.directory) is not None]
        if any(not checkouts.is_shared(clue.directory) for clue in clues):
            return True
        if any(map(self._proves, clues)):
            return True
        edited = {f"{x.directory}/{x.value}" for x in clues if x.kind == "edit" and x.value}
        known = [x for x in edited if was_ever_file(self._db, checkouts.locate(x) or "")]
        if known and any(x.kind == "branch" and x.value in self._branches for x in clues):
            return True
        if any(clue.kind == "remote" for clue in clues) and checkouts.remotes:
            return False
        # A squash takes a session's commits away, and leaves its lines.
        written = [(x.directory, *x.value.split(" ", 1)) for x in clues if x.kind == "wrote"]
        files = {f"{folder}/{name}" for folder, _, name in written}
        here = {path: line_digests(checkouts.read_lines(path)) for path in files}
        kept = {f"{x}/{name}" for x, line, name in written if line in here[f"{x}/{name}"]}
        return 2 * len(kept) > len(files)

    def _root(self, directory: str) -> str | None:
        clues = self._clues[directory]
        if any(self._proves(clue) for clue in clues):
            if any(clue.kind == "worktree" for clue in clues):
                return directory
            best = self._fits(directory).most_common(1)
            return best[0][0] if best else self._above_known_folder(directory)
        if any(clue.kind == "branch" and clue.value in self._branches for clue in clues):
            return next((root for root, _ in self._fits(directory).most_common(1)), None)
        return None

    def _proves(self, clue: Clue) -> bool:
        if clue.kind == "commit" and len(clue.value) >= _SHORTEST_SHA:
            return bool(commits_starting(self._db, clue.value))
        if clue.kind == "made":
            subject, seconds = clue.value.split()
            ages = (clue.time - made for made in self._subjects[subject])
            return any(-MOMENT <= age <= int(seconds) + MOMENT for age in ages)
        if clue.kind == "worktree":
            known = self._checkouts.root_of(clue.value) is not None
            return known and not self._checkouts.is_shared(clue.value)
        return clue.kind == "remote" and clue.value in map(digest, self._checkouts.remotes)

    def _fits(self, directory: str) -> Counter[str]:
        """For `directory` and each folder above it: how many edited files it would make ours.

        Where two fit equally the outer comes first, since a longer path in common proves more.
        """
        edited = files_edited_from(self._db, directory)
        fits: Counter[str] = Counter()
        for root in _outermost_first(directory):
            fits[root] = sum(was_ever_file(self._db, relative(path, root) or "") for path in edited)
        return +fits

    def _above_known_folder(self, directory: str) -> str:
        roots = _outermost_first(directory)
        return next(
            (r for r in roots if was_ever_folder(self._db, relative(directory, r) or "")), directory
        )

    @cached_property
    def _clues(self) -> dict[str, list[Clue]]:
        clues = defaultdict(list)
        for clue in clues_from_git(self._db):
            clues[clue.directory].append(clue)
        return clues

    @cached_property
    def _subjects(self) -> dict[str, list[int]]:
        times: dict[str, list[int]] = defaultdict(list)
        for subject, authored, committed, _ in dated_subjects(self._db):
            times[digest(subject)] += authored, committed
        return times

    @cached_property
    def _branches(self) -> set[str]:
        """Digests of the less usual names, of those that exist or that a merge commit names."""
        merges = (subject for subject, _, _, state in dated_subjects(self._db) if state == "merge")
        named = (re.findall(r"from [^/ ]+/(\S+)|branch '(.+?)'|into (\S+)", s) for s in merges)
        known = self._checkouts.refs.branches.union(*(names for found in named for names in found))
        return {digest(name) for name in known if not _COMMON_BRANCH.fullmatch(name)}


def _outermost_first(directory: str) -> list[str]:
    parts = directory.split("/")
    return ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]
