"""A file's diff as unbroken changes, in which old and new text can be compared."""

from dataclasses import dataclass
from itertools import groupby

from lore_matcher.keys import flow, line_keys
from lore_matcher.model import ADDED, CONTEXT, GAP, REMOVED, FileDiff
from lore_matcher.spelling import respelled

_MAX_JOINED = 60

_Row = tuple[int, bytes, int, int]  # mark, key, number in the old file, number in the new


@dataclass(slots=True)
class Change:
    """The keys on each side, and the number of each side's first line."""

    diff: FileDiff
    old: list[bytes]
    old_start: int
    new: list[bytes]
    new_start: int


def changes_in(diff: FileDiff) -> list[Change]:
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
                Change(diff, [k for k, _ in old], old_start, [k for k, _ in new], new_start)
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
        old += flow(b"".join(key for mark, key, _, _ in group if mark != ADDED))
        new += flow(b"".join(key for mark, key, _, _ in group if mark != REMOVED))
        if old == new:
            return end
        if not (old.startswith(new) or new.startswith(old)):
            break
    return start + 1
