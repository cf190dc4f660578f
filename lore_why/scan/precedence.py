"""Settles a commit's attributions where teammates' sessions have a part in it.

A line goes to the first of these that has it:

1. a strong match with the user's own session, found as if nothing had been pulled;
2. what the author's lore found in this very commit, with the whole transcript to go by;
3. a new match with a shared edit, as after a squash or a rebase;
4. a weak match with the user's own session.
"""

from collections.abc import Iterator
from dataclasses import replace
from sqlite3 import Connection

from lore_matcher.edits import Files
from lore_matcher.keys import line_keys, rejection_key
from lore_matcher.match import match_commit
from lore_matcher.model import ADDED, STRONG, Attribution, Commit
from lore_why.scan.library import IndexLibrary
from lore_why.store.sessions import all_sessions
from lore_why.store.shared import shared_runs
from lore_why.text import line_ranges


class Precedence:
    def __init__(self, db: Connection) -> None:
        self._db = db
        sessions = all_sessions(db)
        self._shared = {session.id for session in sessions if session.shared_by}
        has_own = len(sessions) > len(self._shared)
        self._own = IndexLibrary(db, own_only=True) if has_own else None

    def settle(
        self, sha: str, commit: Commit, files: Files, found: list[Attribution]
    ) -> list[Attribution]:
        """`found` is the outcome of matching with every session."""
        published = shared_runs(self._db, sha, commit.deadline)
        theirs = [each for each in found if each.session_id in self._shared]
        if not published and not theirs:
            return found
        own = []
        if self._own:
            self._own.trim()
            own = match_commit(commit, self._own, files)
        spoken_for = {each.session_id for each in published}
        anew = [each for each in theirs if each.session_id not in spoken_for]
        strong = [each for each in own if each.confidence >= STRONG]
        return list(_first_come(commit, [*strong, *published, *anew, *own]))


def _first_come(commit: Commit, runs: list[Attribution]) -> Iterator[Attribution]:
    """Only lines that the commit adds, and that the user has not ruled out, can be had."""
    paths = {run.path for run in runs}
    free: dict[str, dict[int, bytes]] = {}
    for diff in (diff for diff in commit.files if diff.path in paths):
        rows = zip(diff.marks, diff.numbers(ADDED), line_keys(diff.text), strict=True)
        free[diff.path] = {number: key for mark, number, key in rows if mark == ADDED}
    ends = {path: max(lines, default=0) for path, lines in free.items()}
    for run in runs:
        lines, rejected = free.get(run.path, {}), commit.rejected.get(run.path)
        wanted = range(run.first, min(run.last, ends.get(run.path, 0)) + 1)
        taken = [
            number
            for number in wanted
            if number in lines
            and not (rejected and (run.session_id, rejection_key(lines[number])) in rejected)
        ]
        for number in taken:
            del lines[number]
        for first, last in line_ranges([(number, number) for number in taken]):
            yield replace(run, first=first, last=last)
