"""Decides from the clues in transcripts whether folders that are gone held this repository."""

import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from functools import cached_property

from lore_parsers.paths import relative
from lore_why.scan.checkouts import OURS, UNKNOWN, Checkouts
from lore_why.scan.clues import Clue, digest
from lore_why.store.index import transaction

_SHORTEST_SHA = 7
_MOMENT = 2  # git cuts times down to the second, and a transcript's rows are stamped late
_COMMON_BRANCH = re.compile(
    r".{0,7}|develop(ment)?|production|gh-pages|release.*|feature|dependabot.*"
)
_WORKTREE_FOLDER = re.compile(r"work-?trees?|(^|/)\.?(wt|trees)(/|$)", re.IGNORECASE)
_TELLING_FILES = 3


def place_folders(db: sqlite3.Connection, checkouts: Checkouts) -> None:
    """Give every folder among the clues a verdict, adding to `checkouts` on the way."""
    new = "SELECT DISTINCT directory FROM clues EXCEPT SELECT directory FROM folders"
    verdicts = {
        directory: checkouts.judge(directory) for (directory,) in db.execute(new).fetchall()
    }
    doubtful = db.execute("SELECT directory FROM folders WHERE verdict = ?", (UNKNOWN,))
    verdicts |= {directory: UNKNOWN for (directory,) in doubtful}
    if not verdicts:
        return
    detective = _Detective(db, checkouts)
    while detective.find_roots([d for d, verdict in verdicts.items() if verdict == UNKNOWN]):
        pass  # a worktree of a checkout that was just found is ours too
    for directory in sorted(verdicts, key=len):
        if verdicts[directory] == UNKNOWN and checkouts.root_of(directory) is not None:
            verdicts[directory] = OURS
        if verdicts[directory] == OURS:
            detective.find_inner_worktree(directory)
    checkouts.save()
    with transaction(db):
        db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", verdicts.items())


def possible_earlier_paths(db: sqlite3.Connection) -> list[str]:
    """Folders that are gone, where sessions edited mostly files that this repository has too."""
    query = """
        SELECT directory FROM (
            SELECT DISTINCT sources.directory,
                substr(clues.directory || '/' || value, length(sources.directory) + 2) AS path
            FROM sources JOIN folders USING (directory) JOIN clues USING (session_id)
            WHERE verdict = ? AND kind = 'edit'
            AND instr(clues.directory || '/', sources.directory || '/') = 1) AS edited
        GROUP BY directory
        HAVING 2 * sum(EXISTS (SELECT 1 FROM changes WHERE path = edited.path)) > count(*) + 1
        ORDER BY count(*) DESC"""
    return [folder for (folder,) in db.execute(query, (UNKNOWN,)) if not posixpath.isdir(folder)]


class _Detective:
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
        if not root or not inside or self._is_folder(inside) or posixpath.isdir(directory):
            return
        if any(clue.kind == "worktree" for clue in self._clues[directory]):
            self._checkouts.roots[directory] = ""
            return
        for inner, files in self._fits(directory).most_common():
            if below := relative(inner, root):
                needed = 1 if _WORKTREE_FOLDER.search(below) else _TELLING_FILES
                if files >= needed and not self._is_folder(below):
                    self._checkouts.roots[inner] = ""
                return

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
            query = "SELECT 1 FROM commits WHERE sha >= ?1 AND sha < ?1 || 'g'"
            return self._db.execute(query, (clue.value,)).fetchone() is not None
        if clue.kind == "made":
            subject, seconds = clue.value.split()
            ages = (clue.time - made for made in self._subjects[subject])
            return any(-_MOMENT <= age <= int(seconds) + _MOMENT for age in ages)
        if clue.kind == "worktree":
            return self._checkouts.root_of(clue.value) is not None
        return clue.kind == "remote" and clue.value in map(digest, self._checkouts.remotes)

    def _fits(self, directory: str) -> Counter[str]:
        """For `directory` and each folder above it: how many edited files it would make ours.

        Where two fit equally the outer comes first, since a longer path in common proves more.
        """
        edited = self._db.execute(
            """SELECT DISTINCT directory || '/' || value FROM clues WHERE kind = 'edit'
               AND session_id IN (SELECT session_id FROM clues WHERE directory = ?)""",
            (directory,),
        ).fetchall()
        fits: Counter[str] = Counter()
        for root in _outermost_first(directory):
            fits[root] = sum(self._is_file(relative(path, root)) for (path,) in edited)
        return +fits

    def _above_known_folder(self, directory: str) -> str:
        roots = _outermost_first(directory)
        return next((r for r in roots if self._is_folder(relative(directory, r) or "")), directory)

    def _is_file(self, path: str | None) -> bool:
        query = "SELECT 1 FROM changes WHERE path = ?"
        return bool(path) and self._db.execute(query, (path,)).fetchone() is not None

    def _is_folder(self, path: str) -> bool:
        query = "SELECT 1 FROM changes WHERE path > ?1 || '/' AND path < ?1 || '0'"
        return self._db.execute(query, (path,)).fetchone() is not None

    @cached_property
    def _clues(self) -> dict[str, list[Clue]]:
        clues = defaultdict(list)
        query = """SELECT DISTINCT directory, kind, value, time FROM clues
                   WHERE kind NOT IN ('edit', 'place')"""
        for row in self._db.execute(query):
            clues[row["directory"]].append(Clue(*row))
        return clues

    @cached_property
    def _subjects(self) -> dict[str, list[int]]:
        times: dict[str, list[int]] = defaultdict(list)
        for subject, *both in self._db.execute(
            "SELECT subject, author_time, commit_time FROM commits"
        ):
            times[digest(subject)] += both
        return times

    @cached_property
    def _branches(self) -> set[str]:
        """Digests of the less usual names, of those that exist or that a merge commit names."""
        merges = self._db.execute("SELECT subject FROM commits WHERE state = 'merge'")
        named = (re.findall(r"from [^/ ]+/(\S+)|branch '(.+?)'|into (\S+)", s) for (s,) in merges)
        known = self._checkouts.refs.branches.union(*(names for found in named for names in found))
        return {digest(name) for name in known if not _COMMON_BRANCH.fullmatch(name)}


def _outermost_first(directory: str) -> list[str]:
    parts = directory.split("/")
    return ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]
