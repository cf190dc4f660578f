"""Finds code that was written to one file and moved to another before it was committed."""

from collections.abc import Callable
from functools import cache

from lore_matcher.cells import unfolded_text
from lore_matcher.edits import EditHunk, Files, Library, Shelf
from lore_matcher.file_match import FileMatch
from lore_matcher.keys import line_keys
from lore_matcher.model import FLOOR_LINES, LOOKBACK, Commit, Method
from lore_matcher.runs import Run, award, distinctive_keys, find_runs

_LONG_RUN = 6


def claim_moved(commit: Commit, files: list[FileMatch], library: Library, blobs: Files) -> None:
    wanting = [
        (file, rows) for file in files if len(rows := file.open_distinctive()) >= FLOOR_LINES
    ]
    if not wanting:
        return
    earliest = min(commit.author_time, commit.commit_time) - LOOKBACK
    days = library.during(earliest, commit.author_time + 1)
    lines_of = cache(lambda path: set(line_keys(unfolded_text(path, blobs.after(path)))))
    for file, rows in wanting:
        keys = [file.keys[row] for row in rows]
        shelves = [day for day in days if _has_three_in_a_row(day, keys)]
        runs = [
            run
            for hunk, own in find_runs(file, shelves, rows).items()
            if hunk.edit.time >= earliest and _has_moved(file, hunk, own, lines_of)
            for run in own
        ]
        award(file, runs, Method.MOVED)


def _has_three_in_a_row(shelf: Shelf, keys: list[bytes]) -> bool:
    held = bytes(map(shelf.occurrences.__contains__, keys))  # 1 or 0 for each line
    return b"\1" * FLOOR_LINES in held


def _has_moved(
    file: FileMatch, hunk: EditHunk, runs: list[Run], lines_of: Callable[[str], set[bytes]]
) -> bool:
    """Much of the hunk is here, and it is not where it was written: so this is no copy."""
    if hunk.edit.path in (file.diff.path, file.diff.old_path):
        return False
    longest = max(sum(file.distinctive[run.start : run.end]) for run in runs)
    if longest < FLOOR_LINES:
        return False
    matched = distinctive_keys(file, runs)
    if longest < _LONG_RUN and 2 * len(matched) < hunk.distinctive:
        return False
    homeless = matched - file.commit.removed_keys - lines_of(hunk.edit.path) - file.old_lines
    return len(homeless) >= max(FLOOR_LINES, len(matched) / 2)
