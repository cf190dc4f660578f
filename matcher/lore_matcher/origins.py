"""Tells whether a commit only moved or reformatted a line, and where the line was before."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, NamedTuple

from lore_matcher.keys import is_distinctive, line_keys, unwrapped
from lore_matcher.model import ADDED, CONTEXT, FLOOR_LINES, GAP, REMOVED, FileDiff, is_notebook
from lore_matcher.spelling import import_key, respelled

if TYPE_CHECKING:
    from lore_matcher.notebooks import Unfolded

_MAX_HOLDERS = 50
_MOVED_BYTES = 60  # a shorter run moves only if it has FLOOR_LINES distinctive lines
_MAX_WRAPPED_LINES = 200
_MAX_EDITED_LINES = 5
_MAX_JOINED = 60

_Row = tuple[int, bytes, int, int]  # mark, key, number in the old file, number in the new


class Origin(NamedTuple):
    """A line of the commit's parent, or of an earlier `revision`."""

    path: str
    line: int
    step: str  # "reformatted", "moved" or RESTORED
    certain: bool = True  # false for a line or two, which may just have been typed again
    part: int | None = None  # where that line holds a notebook's whole cell: which line of the cell
    revision: str = ""

    def shifted(self, lines: int) -> "Origin":
        return Origin(self.path, self.line + lines, *self[2:])


@dataclass(slots=True)
class _Replacement:
    """An unbroken change in a diff: each side's keys, and the number of its first line."""

    diff: FileDiff
    old: list[bytes]
    old_start: int
    new: list[bytes]
    new_start: int


@dataclass(slots=True)
class _Run:
    """New lines from `row` on that equal the old lines of `source` from `position` on."""

    row: int
    size: int
    source: _Replacement
    position: int
    long: bool  # too long to have been typed again

    def is_in_step_with(self, other: "_Run") -> bool:
        drift = (self.row - other.row) - (self.position - other.position)
        gap = max(self.row - other.row - other.size, other.row - self.row - self.size)
        return self.source is other.source and max(abs(drift), gap) <= _MAX_EDITED_LINES


class Origins:
    def __init__(self, files: list[FileDiff]) -> None:
        self._files, self._lines = files, _LineOrigins(files)

    def of(self, path: str, line: int, part: int | None = None) -> Origin | None:
        """None if the commit wrote the line, or that part of a notebook's line."""
        return self._cells.of(path, line, part) if is_notebook(path) else self._lines.of(path, line)

    def within(self, path: str) -> dict[int, Origin]:
        """By line, all that the commit did not write."""
        return (self._cells if is_notebook(path) else self._lines).within(path)

    @cached_property
    def _cells(self) -> "_CellOrigins":
        from lore_matcher.notebooks import Unfolded

        return _CellOrigins([Unfolded(diff) for diff in self._files if is_notebook(diff.path)])


class _CellOrigins:
    def __init__(self, notebooks: list["Unfolded"]) -> None:
        self._now = {each.diff.path: each for each in notebooks}
        self._before = {each.diff.old_path: each for each in notebooks}
        self._of_parts = cache(_LineOrigins([each.diff for each in notebooks]).within)

    def within(self, path: str) -> dict[int, Origin]:
        lines = self._now[path].added if path in self._now else ()
        return {line: origin for line in lines if (origin := self.of(path, line, None))}

    def of(self, path: str, line: int, part: int | None) -> Origin | None:
        """A line that several were joined into follows the longest of them."""
        if not (notebook := self._now.get(path)) or line not in notebook.added:
            return None
        parts = notebook.telling(line) if part is None else notebook.added[line][part : part + 1]
        found = {x: origin for x in parts if (origin := self._of_part(notebook, x))}
        if not parts or len(found) < len(parts):
            return None
        origin = found[max(parts, key=lambda x: len(notebook.new[x].key))]
        old = self._before[origin.path].old[origin.line]
        is_whole = old.among == 1 or (part is None and old.among == len(notebook.added[line]))
        return origin._replace(line=old.line, part=None if is_whole else old.number)

    def _of_part(self, notebook: "Unfolded", number: int) -> Origin | None:
        if number in notebook.kept:
            return Origin(notebook.diff.old_path, notebook.kept[number], "reformatted")
        return self._of_parts(notebook.diff.path).get(number)


class _LineOrigins:
    def __init__(self, files: list[FileDiff]) -> None:
        self._files = files
        self._changes: dict[str, list[_Replacement]] = {}
        self._found: dict[tuple[str, int], dict[int, Origin]] = {}

    def of(self, path: str, line: int) -> Origin | None:
        for change in self._changes_in(path):
            if 0 <= line - change.new_start < len(change.new):
                return self._in_change(change).get(line - change.new_start)
        return None

    def within(self, path: str) -> dict[int, Origin]:
        changes = (change for change in self._changes_in(path) if change.new)
        return {x.new_start + row: y for x in changes for row, y in self._in_change(x).items()}

    def _in_change(self, change: _Replacement) -> dict[int, Origin]:
        place = (change.diff.path, change.new_start)
        if place not in self._found:
            moved = {**self._sorted_imports(change), **self._moved(change)}
            self._found[place] = {**moved, **_reformatted(change)}
        return self._found[place]

    def _changes_in(self, path: str) -> list[_Replacement]:
        if path not in self._changes:
            self._changes[path] = [
                c for d in self._files if d.path == path for c in _replacements(d)
            ]
        return self._changes[path]

    @cached_property
    def _removed(self) -> dict[bytes, list[tuple[_Replacement, int]]]:
        places = defaultdict(list)
        for diff in self._files:
            for change in self._changes_in(diff.path) if REMOVED in diff.marks else ():
                for position, key in enumerate(change.old):
                    places[key].append((change, position))
        return places

    def _sorted_imports(self, change: _Replacement) -> dict[int, Origin]:
        added = {row: name for row, key in enumerate(change.new) if (name := import_key(key))}
        removed = {
            import_key(key): Origin(other.diff.old_path, other.old_start + at, "moved", False)
            for other in (self._changes_in(change.diff.path) if added else ())
            for at, key in enumerate(other.old)
        }
        return {row: removed[name] for row, name in added.items() if name in removed}

    def _moved(self, change: _Replacement) -> dict[int, Origin]:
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

    def _shared_runs(self, change: _Replacement) -> Iterator[_Run]:
        row = 0
        while row < len(change.new):
            holders = self._removed.get(change.new[row], []) if change.new[row] else []
            if not holders:
                row += 1
                continue
            runs = [
                (_common_length(change.new, row, c.old, at), c, at)
                for c, at in holders[:_MAX_HOLDERS]
            ]
            size, source, at = max(runs, key=lambda run: run[0])
            telling = list(filter(is_distinctive, change.new[row : row + size]))
            if not telling:
                row += 1
                continue
            long = len(telling) > 1 and sum(map(len, telling)) >= _MOVED_BYTES
            yield _Run(row, size, source, at, long or len(telling) >= FLOOR_LINES)
            row += size


def _replacements(diff: FileDiff) -> list[_Replacement]:
    keys = line_keys(respelled(diff.text, diff.path))
    rows = zip(diff.marks, keys, diff.numbers(REMOVED), diff.numbers(ADDED), strict=True)
    groups = [list(group) for _, group in groupby(rows, key=_is_changed)]
    changes, start = [], 0
    while start < len(groups):
        end = start + 1
        if _is_changed(groups[start][0]):
            end = _end_of_rewrapping(groups, start)
            joined = [row for group in groups[start:end] for row in group]
            old = [(key, number) for mark, key, number, _ in joined if mark != ADDED]
            new = [(key, number) for mark, key, _, number in joined if mark != REMOVED]
            old_start, new_start = (side[0][1] if side else 0 for side in (old, new))
            changes.append(
                _Replacement(diff, [k for k, _ in old], old_start, [k for k, _ in new], new_start)
            )
        start = end
    return changes


def _is_changed(row: _Row) -> bool:
    return row[0] not in (CONTEXT, GAP)


def _end_of_rewrapping(groups: list[list[_Row]], start: int) -> int:
    """Git pairs a new closing bracket with any old one, which parts a statement from its old text.

    Changes are joined across such lines only if that makes both sides read the same.
    """
    old = new = b""
    for end, group in enumerate(groups[start : start + _MAX_JOINED], start + 1):
        if any(row[0] == GAP for row in group):
            break
        old += unwrapped(b"".join(key for mark, key, _, _ in group if mark != ADDED))
        new += unwrapped(b"".join(key for mark, key, _, _ in group if mark != REMOVED))
        if old == new:
            return end
        if not (old.startswith(new) or new.startswith(old)):
            break
    return start + 1


def _common_length(new: list[bytes], row: int, old: list[bytes], position: int) -> int:
    size, limit = 0, min(len(new) - row, len(old) - position)
    while size < limit and new[row + size] == old[position + size]:
        size += 1
    return size


def _reformatted(change: _Replacement) -> dict[int, Origin]:
    """New lines whose text, alone or run together with the next ones, is whole old lines."""
    old, new = list(map(unwrapped, change.old)), list(map(unwrapped, change.new))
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


def _same_brackets(change: _Replacement, row: int, end: int, at: int, old: list[bytes]) -> bool:
    """One line for one line is no wrapping, so a comment mark or an operator is a real change."""
    if end - row > 1 or old[at] != unwrapped(change.new[row]):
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
