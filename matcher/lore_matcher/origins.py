"""Tells whether a commit only moved or reformatted a line, and where the line was before."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from lore_matcher.changes import Change, changes_in
from lore_matcher.keys import flow, is_distinctive
from lore_matcher.model import FLOOR_LINES, REMOVED, FileDiff
from lore_matcher.spelling import import_key

_MAX_HOLDERS = 50
_MOVED_BYTES = 60  # a shorter run moves only if it has FLOOR_LINES distinctive lines
_MAX_WRAPPED_LINES = 200
_MAX_EDITED_LINES = 5


@dataclass(slots=True, frozen=True)
class Origin:
    """A line of the commit's parent."""

    path: str
    line: int
    step: str  # "reformatted" or "moved"
    certain: bool = True  # false for a line or two, which may just have been typed again


@dataclass(slots=True)
class _Run:
    """New lines from `row` on that equal the old lines of `source` from `position` on."""

    row: int
    size: int
    source: Change
    position: int
    long: bool  # too long to have been typed again

    def is_in_step_with(self, other: "_Run") -> bool:
        drift = (self.row - other.row) - (self.position - other.position)
        gap = max(self.row - other.row - other.size, other.row - self.row - self.size)
        return self.source is other.source and max(abs(drift), gap) <= _MAX_EDITED_LINES


class Origins:
    def __init__(self, files: list[FileDiff]) -> None:
        self._files = files
        self._changes: dict[str, list[Change]] = {}
        self._found: dict[tuple[str, int], dict[int, Origin]] = {}

    def of(self, path: str, line: int) -> Origin | None:
        """None if the commit wrote the line."""
        for change in self._changes_in(path):
            if 0 <= line - change.new_start < len(change.new):
                place = (path, change.new_start)
                if place not in self._found:
                    moved = {**self._sorted_imports(change), **self._moved(change)}
                    self._found[place] = {**moved, **_reformatted(change)}
                return self._found[place].get(line - change.new_start)
        return None

    def _changes_in(self, path: str) -> list[Change]:
        if path not in self._changes:
            self._changes[path] = [c for d in self._files if d.path == path for c in changes_in(d)]
        return self._changes[path]

    @cached_property
    def _removed(self) -> dict[bytes, list[tuple[Change, int]]]:
        places = defaultdict(list)
        for diff in self._files:
            for change in self._changes_in(diff.path) if REMOVED in diff.marks else ():
                for position, key in enumerate(change.old):
                    places[key].append((change, position))
        return places

    def _sorted_imports(self, change: Change) -> dict[int, Origin]:
        added = {row: name for row, key in enumerate(change.new) if (name := import_key(key))}
        removed = {
            import_key(key): Origin(other.diff.old_path, other.old_start + at, "moved", False)
            for other in (self._changes_in(change.diff.path) if added else ())
            for at, key in enumerate(other.old)
        }
        return {row: removed[name] for row, name in added.items() if name in removed}

    def _moved(self, change: Change) -> dict[int, Origin]:
        runs = list(self._shared_runs(change))
        found: dict[int, Origin] = {}
        for number, run in enumerate(runs):
            # A function that was edited on its way arrives in parts, some of them short.
            beside = runs[max(number - 1, 0) : number + 2]
            certain = any(other.long and run.is_in_step_with(other) for other in beside)
            if certain or run.source.diff is change.diff:
                for step in range(run.size):
                    line = run.source.old_start + run.position + step
                    found[run.row + step] = Origin(run.source.diff.old_path, line, "moved", certain)
        return found

    def _shared_runs(self, change: Change) -> Iterator[_Run]:
        row = 0
        while row < len(change.new):
            holders = self._removed.get(change.new[row], []) if change.new[row] else []
            runs = [(_run(change.new, row, c.old, at), c, at) for c, at in holders[:_MAX_HOLDERS]]
            size, source, at = max(runs, key=lambda run: run[0], default=(0, change, 0))
            telling = list(filter(is_distinctive, change.new[row : row + size]))
            if not telling:
                row += 1
                continue
            long = len(telling) > 1 and sum(map(len, telling)) >= _MOVED_BYTES
            yield _Run(row, size, source, at, long or len(telling) >= FLOOR_LINES)
            row += size


def _run(new: list[bytes], row: int, old: list[bytes], position: int) -> int:
    size, limit = 0, min(len(new) - row, len(old) - position)
    while size < limit and new[row + size] == old[position + size]:
        size += 1
    return size


def _reformatted(change: Change) -> dict[int, Origin]:
    """New lines whose text, alone or run together with the next ones, is whole old lines."""
    old, new = list(map(flow, change.old)), list(map(flow, change.new))
    text = b"".join(old)
    offsets = [0, *accumulate(map(len, old))]
    starts = {offsets[at]: at for at, line in enumerate(old) if line}
    found: dict[int, Origin] = {}
    row = cursor = 0
    while text and row < len(new):
        offset, end = _aligned(new, row, text, starts, cursor)
        if end == row or not _same_brackets(change, row, end, starts.get(offset, 0), old):
            row += 1
            continue
        at = starts[offset]
        for each in range(row, end):
            at = starts.get(offset, at) if new[each] else at
            found[each] = Origin(change.diff.old_path, change.old_start + at, "reformatted")
            reach = offset + len(new[each])
            at = max((starts[o] for o in range(offset, reach) if o in starts), default=at)
            offset = reach
        row, cursor = end, offset
        while row < len(new) and not new[row] and change.new[row]:  # a closing bracket
            found[row] = found[row - 1]
            row += 1
    return found


def _same_brackets(change: Change, row: int, end: int, at: int, old: list[bytes]) -> bool:
    """One line for one line is no wrapping, so a comment mark or an operator is a real change."""
    if end - row > 1 or old[at] != flow(change.new[row]):
        return True
    return change.old[at].translate(None, b"()") == change.new[row].translate(None, b"()")


def _aligned(
    new: list[bytes], row: int, text: bytes, starts: dict[int, int], cursor: int
) -> tuple[int, int]:
    """Where in `text` the rows from `row` lie, and the row after the shortest such stretch."""
    offset = cursor - 1
    for _ in range(_MAX_HOLDERS if new[row] else 0):
        offset = text.find(new[row], offset + 1)
        if offset < 0:
            break
        reach = offset
        for end in range(row, min(row + _MAX_WRAPPED_LINES, len(new)) if offset in starts else 0):
            if not text.startswith(new[end], reach):
                break
            reach += len(new[end])
            if reach in starts or reach == len(text):
                # Jumping ahead on a brace would lose the lines that it skips.
                if offset == cursor or is_distinctive(text[offset:reach]):
                    return offset, end + 1
                break
    return cursor, row
