"""Finds code that was written to one file and moved to another before it was committed."""

from lore_matcher.edits import Files, Library, Piece, Shelf
from lore_matcher.keys import is_distinctive, line_keys
from lore_matcher.model import FLOOR_LINES, REMOVED, Commit, Method
from lore_matcher.runs import Run, award, distinctive_keys, find_runs
from lore_matcher.sheet import Sheet

# How long before a commit an edit to some other file, or to unnamed files, is still considered.
LOOKBACK = 3 * 86400
_LONG_RUN = 6


def claim_moved(commit: Commit, sheets: list[Sheet], library: Library, files: Files) -> None:
    wanting = [(s, [row for row in s.open_rows() if s.distinctive[row]]) for s in sheets]
    wanting = [(sheet, rows) for sheet, rows in wanting if len(rows) >= FLOOR_LINES]
    if not wanting:
        return
    earliest = min(commit.author_time, commit.commit_time) - LOOKBACK
    days = library.during(earliest, commit.author_time + 1)
    homes = _Homes(commit, files)
    for sheet, rows in wanting:
        keys = [sheet.keys[row] for row in rows]
        shelves = [day for day in days if _has_three_in_a_row(day, keys)]
        runs = [
            run
            for piece, own in find_runs(sheet, shelves, rows).items()
            if piece.edit.time >= earliest and _has_moved(sheet, piece, own, homes)
            for run in own
        ]
        award(sheet, runs, Method.MOVED)


def withhold_borrowed(commit: Commit, sheets: list[Sheet]) -> None:
    """Leave a block that an edit only moved to its writer, if that was not committed before.

    A committed block is the mover's in this commit, and `origins` looks through to its writer.
    """
    removed = None
    for sheet in sheets:
        for piece in (p for s in sheet.shelves for p in s.borrowers):
            if not sheet.fresh_since - LOOKBACK <= piece.edit.time <= commit.deadline:
                continue
            removed = _removed_keys(commit) if removed is None else removed
            for start, end in piece.borrowed:
                keys = set(filter(is_distinctive, piece.keys[start:end]))
                if 2 * len(keys & removed) < len(keys):
                    sheet.used.setdefault(piece, set()).update(range(start, end))


def _removed_keys(commit: Commit) -> set[bytes]:
    return {
        key
        for diff in commit.files
        for mark, key in zip(diff.marks, line_keys(diff.text), strict=True)
        if mark == REMOVED
    }


def _has_three_in_a_row(shelf: Shelf, keys: list[bytes]) -> bool:
    return b"\1" * FLOOR_LINES in bytes(map(shelf.places.__contains__, keys))


class _Homes:
    """The lines that are, or were, committed in other files."""

    def __init__(self, commit: Commit, files: Files) -> None:
        self._commit, self._files = commit, files
        self._lines: dict[str, set[bytes]] = {}
        self._removed: set[bytes] | None = None

    def at(self, path: str) -> set[bytes]:
        if path not in self._lines:
            self._lines[path] = set(line_keys(self._files.after(path)))
        return self._lines[path]

    def removed(self) -> set[bytes]:
        if self._removed is None:
            self._removed = _removed_keys(self._commit)
        return self._removed


def _has_moved(sheet: Sheet, piece: Piece, runs: list[Run], homes: _Homes) -> bool:
    """Much of the piece is here, and it is not where it was written: so this is no copy."""
    if piece.edit.path in (sheet.diff.path, sheet.diff.old_path):
        return False
    longest = max(sum(sheet.distinctive[run.start : run.end]) for run in runs)
    if longest < FLOOR_LINES:
        return False
    matched = distinctive_keys(sheet, runs)
    if longest < _LONG_RUN and 2 * len(matched) < piece.distinctive:
        return False
    homeless = matched - homes.removed() - homes.at(piece.edit.path) - sheet.old_lines
    return len(homeless) >= max(FLOOR_LINES, len(matched) / 2)
