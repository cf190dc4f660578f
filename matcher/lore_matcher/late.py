"""Finds edits that are dated after a commit because its clock was slow. They are never strong."""

from collections.abc import Callable, Iterator
from itertools import groupby

from lore_matcher.alignment import aligned
from lore_matcher.edits import Candidate, EditHunk
from lore_matcher.file_match import FileMatch
from lore_matcher.keys import is_blank, is_distinctive
from lore_matcher.model import FLOOR_LINES, SLOWEST_CLOCK, Attribution, Method

_CONFIDENCE = 0.6
_MOST_EDITS = 60
_NEARBY_LINES = 3

# Whether anything but the edits shows that one of them typed these committed lines again.
Hindsight = Callable[[Candidate, set[bytes]], bool]


def match_late(file: FileMatch, is_retyped: Hindsight) -> Iterator[Attribution]:
    """An edit that truly came after the commit would have found the lines in the file already."""
    commit = file.commit
    period = commit.commit_time, commit.deadline + SLOWEST_CLOCK
    edits = file.shelves[0].earliest(*period, _MOST_EDITS)
    waiting = {file.keys[row] for row in file.open_distinctive()} if edits else set()
    for edit in edits:
        waiting -= edit.taken_out
        if edit.time <= commit.deadline:
            continue
        for hunk in edit.hunks:
            shared = waiting.intersection(hunk.keys)
            rows = _rows_of(file, hunk, shared)
            if rows and not is_retyped(edit, shared):
                waiting -= shared
                yield from _attributions(file, edit, rows, len(shared))


def _rows_of(file: FileMatch, hunk: EditHunk, shared: set[bytes]) -> list[int]:
    """None unless most of the hunk is here, in the place where it was put."""
    if hunk.observed or not shared or 2 * len(shared) <= hunk.distinctive:
        return []
    if hunk.edit.overwrite and not _creates_the_file(file, hunk, shared):
        return []
    free = [row for row in file.open_rows() if file.may_take(hunk.edit, row)]
    rows = [free[at] for at in aligned([file.keys[row] for row in free], hunk.keys)]
    if shared.isdisjoint(file.keys[row] for row in rows):
        return []
    if len(shared) < FLOOR_LINES:  # tests repeat a line, and those around it too
        is_same_change = any(map(is_distinctive, file.same_removed(hunk, rows[0])))
        return rows if is_same_change else []
    if any(map(is_distinctive, [*hunk.context, *hunk.removed])):
        return rows if _is_in_place(file, hunk, rows[0], rows[-1] + 1) else []
    return rows


def _creates_the_file(file: FileMatch, hunk: EditHunk, shared: set[bytes]) -> bool:
    """Who writes with a command or a patch also reads with a command, and that is on record."""
    is_by_command = hunk.edit.tool == "shell" or "patch" in hunk.edit.tool
    return is_by_command and not file.diff.old_blob and len(shared) == hunk.distinctive


def _is_in_place(file: FileMatch, hunk: EditHunk, start: int, end: int) -> bool:
    """Each side counts by itself, since a copy may be put on the other side of the same lines."""
    above, below = set(hunk.context[: hunk.above]), set(hunk.context[hunk.above :])
    common = above.intersection(file.keys[max(start - _NEARBY_LINES, 0) : start])
    common |= below.intersection(file.keys[end : end + _NEARBY_LINES])
    return any(map(is_distinctive, common | file.same_removed(hunk, start)))


def _attributions(
    file: FileMatch, edit: Candidate, rows: list[int], shared: int
) -> Iterator[Attribution]:
    for _, group in groupby(enumerate(rows), lambda each: each[1] - each[0]):
        run = [row for _, row in group]
        if any(file.distinctive[row] for row in run):
            # Blank lines at the ends may have gone with a neighbour.
            solid = [row for row in run if not is_blank(file.keys[row])]
            start, end = solid[0], solid[-1] + 1
            file.open[start:end] = [False] * (end - start)
            yield Attribution(
                file.diff.path, file.numbers[start], file.numbers[end - 1], edit.session, edit.id,
                _CONFIDENCE, "content", Method.LATE.value, shared,
            )  # fmt: skip
