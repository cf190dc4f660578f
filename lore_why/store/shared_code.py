"""The code in a shared edit. All of it is copied from commits, none from the transcript.

So a draft that was never committed, or a value that someone changed first, cannot leave.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from lore_matcher.keys import keys_of
from lore_matcher.model import ADDED, CONTEXT, REMOVED, FileDiff
from lore_why.store.documents import SharedHunk, SharedRun

_CONTEXT_LINES = 3
_NEARBY_LINES = 6  # as many as `why` looks at
SEAM = "…"  # parts two runs of lines


class ShownFile:
    """A commit's change to one file."""

    def __init__(self, diff: FileDiff, clean: Callable[[bytes], str]) -> None:
        self._marks = diff.marks
        self._lines = clean(diff.text).split("\n")
        self._rows = {n: row for row, n in enumerate(diff.numbers(ADDED)) if n}

    def hunk(self, first: int, last: int) -> SharedHunk:
        rows = [self._rows[number] for number in range(first, last + 1) if number in self._rows]
        if not rows:
            return SharedHunk([])
        start = rows[0]
        while self._marks[start - 1] in (ADDED, REMOVED):
            start -= 1
        removed = [row for row in range(start, rows[-1]) if self._marks[row] == REMOVED]
        near = (*range(first - _CONTEXT_LINES, first), *range(last + 1, last + 1 + _CONTEXT_LINES))
        around = [self._rows[number] for number in near if number in self._rows]
        context = [row for row in around if self._marks[row] == CONTEXT]
        return SharedHunk(
            *([self._lines[row] for row in part] for part in (rows, removed, context))
        )


@dataclass(slots=True)
class Written:
    """What one edit wrote to one file, over all the commits that hold it."""

    runs: list[SharedRun] = field(default_factory=list)
    hunks: list[SharedHunk] = field(default_factory=list)
    _first_seen_in: dict[bytes, str] = field(default_factory=dict)

    def add(self, run: SharedRun, hunk: SharedHunk) -> None:
        """A rebased or squashed copy of lines that are here already adds only its run."""
        self.runs.append(run)
        commits = {self._first_seen_in.setdefault(key, run.sha) for key in keys_of(hunk.added)}
        if run.sha not in commits:
            return
        if self.hunks and self.hunks[-1].removed == hunk.removed != []:
            joined = self.hunks[-1]  # parts of one replacement, which need the old lines only once
            joined.added += [SEAM, *hunk.added]
            joined.context += hunk.context
        else:
            self.hunks.append(hunk)


def surroundings(lines: Sequence[str], at: int) -> list[str]:
    """The lines of the same run just above and below one, in order."""
    above = takewhile(SEAM.__ne__, reversed(lines[max(at - _NEARBY_LINES, 0) : at]))
    below = takewhile(SEAM.__ne__, lines[at + 1 : at + 1 + _NEARBY_LINES])
    return [*reversed(list(above)), *below]


def all_lines(hunks: Iterable[list[str]]) -> list[str]:
    """An edit's added lines, as accounts number them."""
    return [line for added in hunks for line in (SEAM, *added)][1:]
