"""What goes into the matcher and what comes out."""

from dataclasses import dataclass, field
from enum import StrEnum

STRONG = 0.8
WEAK = 0.5
FLOOR_LINES = 3  # distinctive lines that a session without an anchor must share with a commit
CLOCK_SLACK = 120.0

ADDED, REMOVED, CONTEXT, GAP = b"+- @"


class Method(StrEnum):
    EXACT = "exact"  # the same text, layout and quotes aside
    WRAPPED = "wrapped"  # the same text, broken into lines differently
    SUBSTITUTED = "substituted"  # what the session's search and replace makes of the old line
    FUZZY = "fuzzy"  # nearly the same text
    MOVED = "moved"  # written to another file, and moved here before the commit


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


@dataclass(slots=True)
class Commit:
    author_time: float
    commit_time: float
    files: list[FileDiff]
    made_by: frozenset[str] = frozenset()  # the anchors: sessions that ran its `git commit`
    # Path -> (session, `rejection_key` of a line) that the user has ruled out.
    rejected: dict[str, set[tuple[str, str]]] = field(default_factory=dict)

    @property
    def deadline(self) -> float:
        """No later edit can have written it."""
        return max(self.author_time, self.commit_time) + CLOCK_SLACK


@dataclass(slots=True)
class Attribution:
    path: str
    first: int
    last: int
    session_id: str
    edit_id: str
    confidence: float
    via: str  # "sha" with an anchor, else "content"
    method: str
    shared: int  # distinctive lines common to the session and the commit
