"""What goes into the matcher and what comes out."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from lore_matcher.keys import line_keys

STRONG = 0.8
WEAK = 0.5
FLOOR_LINES = 3  # distinctive lines that a session must share with a commit it did not make
CLOCK_SLACK = 120.0
SLOWEST_CLOCK = 12 * 3600  # how much later than that an edit may still be a weak match
# How long before a commit an edit to some other file, or to unnamed files, is still considered.
LOOKBACK = 3 * 86400

ADDED, REMOVED, CONTEXT, GAP = b"+- @"
RESTORED = "restored"  # the step of a line that a revert brought back


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


class Method(StrEnum):
    EXACT = "exact"  # the same text, layout and quotes aside
    WRAPPED = "wrapped"  # the same text, broken into lines differently
    SUBSTITUTED = "substituted"  # what the session's search and replace makes of the old line
    FUZZY = "fuzzy"  # nearly the same text
    MOVED = "moved"  # written to another file, and moved here before the commit
    LATE = "late"  # the same text, in an edit that is dated after the commit


@dataclass(slots=True)
class FileDiff:
    """A file's diff, as one mark and one line of `text` for each line shown. GAP starts a hunk."""

    path: str
    old_path: str
    marks: bytes
    text: bytes
    starts: list[tuple[int, int]]  # each hunk's first line in the old file and in the new
    old_blob: str = ""
    previous_change: float = 0.0  # when the version that it changes was written

    def numbers(self, side: int) -> list[int]:
        """Each shown line's number in the old (REMOVED) or new (ADDED) file, or 0."""
        starts = iter(self.starts)
        numbers, number = [], 0
        for mark in self.marks:
            if mark in (side, CONTEXT):
                numbers.append(number)
                number += 1
            else:
                numbers.append(0)
                if mark == GAP:
                    number = next(starts)[side == ADDED]
        return numbers


@dataclass
class Commit:
    author_time: float
    commit_time: float
    files: list[FileDiff]
    made_by: frozenset[str] = frozenset()  # its makers: the sessions that ran its `git commit`
    # Path -> (session, `rejection_key` of a line) that the user has ruled out.
    rejected: dict[str, set[tuple[str, str]]] = field(default_factory=dict)

    @property
    def deadline(self) -> float:
        """No later edit can have written it."""
        return max(self.author_time, self.commit_time) + CLOCK_SLACK

    @cached_property
    def removed_keys(self) -> set[bytes]:
        return {
            key
            for diff in self.files
            for mark, key in zip(diff.marks, line_keys(diff.text), strict=True)
            if mark == REMOVED
        }


@dataclass(slots=True)
class Attribution:
    path: str
    first: int
    last: int
    session_id: str
    edit_id: str
    confidence: float
    via: str  # "sha" if the session made the commit, else "content"
    method: str
    shared: int  # distinctive lines common to the session and the commit
