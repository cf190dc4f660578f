"""Finds runs of added lines that an edit holds in the same order, and hands out the best first."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from itertools import compress, product
from typing import NamedTuple

from lore_matcher.edits import Piece, Shelf
from lore_matcher.keys import is_blank
from lore_matcher.model import FLOOR_LINES, Method
from lore_matcher.scraps import Span, is_scrap
from lore_matcher.sheet import Claim, Sheet

_BLOCK_LINES = 6


class Run(NamedTuple):
    piece: Piece
    start: int
    end: int
    offset: int  # a row's position in the piece, less the row


def claim_exact(sheet: Sheet) -> None:
    """In rounds, since most lines go to a recent edit and need no search among the old ones."""
    edits = sheet.recent_edits
    has_recent = bool(sheet.commit.made_by) or not sheet.is_stale(edits[-1])
    for old, distinctive in product((False, True) if has_recent else (True,), (True, False)):
        seeds = [row for row in sheet.open_rows() if sheet.distinctive[row] == distinctive]
        runs = find_runs(sheet, sheet.shelves, seeds, old=old)
        unspent = (own for piece, own in runs.items() if not _is_spent(sheet, piece, own))
        award(sheet, [run for own in unspent for run in own], Method.EXACT)


def find_runs(
    sheet: Sheet, shelves: list[Shelf], seeds: list[int], *, old: bool | None = None
) -> dict[Piece, list[Run]]:
    """Every longest run of open rows that passes through one of the rows `seeds`.

    `old` chooses between stale edits and the rest, which include those of the commit's maker.
    """
    since, made_by = sheet.fresh_since, sheet.commit.made_by
    keys, is_open, deadline = sheet.keys, sheet.open, sheet.commit.deadline
    runs: dict[Piece, list[Run]] = defaultdict(list)
    reached: dict[tuple[Piece, int], int] = {}
    seed_keys = [keys[row] for row in seeds]
    for shelf in shelves:
        for row in compress(seeds, map(shelf.places.__contains__, seed_keys)):
            for piece, position in shelf.holders(keys[row], deadline):
                edit, offset = piece.edit, position - row
                if old is (edit.time >= since or edit.session in made_by):
                    continue
                if reached.get((piece, offset), 0) > row:
                    continue
                theirs, start, end = piece.keys, row, row + 1
                first, last = max(-offset, 0), min(len(theirs) - offset, len(keys))
                while (
                    start > first
                    and is_open[start - 1]
                    and keys[start - 1] == theirs[start - 1 + offset]
                ):
                    start -= 1
                while end < last and is_open[end] and keys[end] == theirs[end + offset]:
                    end += 1
                reached[piece, offset] = end
                runs[piece].append(Run(piece, start, end, offset))
    return runs


def distinctive_keys(sheet: Sheet, spans: Iterable[Span]) -> set[bytes]:
    found: set[bytes] = set()
    for span in spans:
        rows = slice(span.start, span.end)
        found.update(compress(sheet.keys[rows], sheet.distinctive[rows]))
    return found


def award(sheet: Sheet, runs: list[Run], method: Method) -> None:
    """Most runs are an idiom inside a block, and are gone before they need ranking."""
    blocks = [run for run in runs if _is_fresh_block(sheet, run)]
    _award_by_rank(sheet, blocks, method)
    _award_by_rank(sheet, [run for run in runs if True in sheet.open[run.start : run.end]], method)


def _is_fresh_block(sheet: Sheet, run: Run) -> bool:
    edit = run.piece.edit
    return (
        run.end - run.start >= _BLOCK_LINES
        and sum(sheet.distinctive[run.start : run.end]) >= _BLOCK_LINES
        and sheet.fresh_since <= edit.time <= sheet.commit.author_time
        and (edit.session in sheet.commit.made_by or not sheet.commit.made_by)
        and not (edit.overwrite or _is_carried(sheet, run))
    )


def _award_by_rank(sheet: Sheet, runs: list[Run], method: Method) -> None:
    """A run that has lost rows to a better one competes again with what it has left."""
    queue = [(_rank(sheet, run), number, run) for number, run in enumerate(runs)]
    heapify(queue)
    number = len(queue)
    while queue:
        run = heappop(queue)[2]
        parts = _free_parts(sheet, run)
        if parts == [run]:
            positions = range(run.start + run.offset, run.end + run.offset)
            sheet.take(Claim(run.piece, run.start, run.end, positions.start, method), positions)
            continue
        for part in parts:
            if not all(map(is_blank, sheet.keys[part.start : part.end])):
                heappush(queue, (_rank(sheet, part), number := number + 1, part))


def _is_spent(sheet: Sheet, piece: Piece, runs: list[Run]) -> bool:
    """An old edit whose lines the file already had explains those, not new copies of them."""
    if not sheet.is_stale(piece.edit):
        return False
    matched = distinctive_keys(sheet, runs)
    if not matched:
        return not any(sheet.same_place(piece, run.start, run.end) for run in runs) or any(
            sheet.keys[run.start] in sheet.removed for run in runs
        )
    if len(matched) < FLOOR_LINES and 2 * len(matched) < piece.distinctive:
        return True
    own = sheet.is_rebased or piece.edit.session in sheet.commit.made_by
    if not own and is_scrap(sheet, piece, runs):
        return True  # which spares a read of the whole file
    new = matched - sheet.old_lines
    if not new:
        repeated = any(sheet.same_removed(piece, run.start) - set(piece.keys) for run in runs)
        return not (repeated and own)
    return 2 * len(new) < len(matched) and len(matched) < 0.8 * piece.distinctive


def _rank(sheet: Sheet, run: Run) -> tuple[float, ...]:
    """Lower is better."""
    edit = run.piece.edit
    weight = sum(sheet.distinctive[run.start : run.end])
    solid = weight >= FLOOR_LINES
    timeliness = sheet.timeliness(edit)
    anchored = edit.session in sheet.commit.made_by
    if not solid:
        weight += len(sheet.same_place(run.piece, run.start, run.end))
    # A line that an overwrite or a re-indent only carried along goes to its first writer.
    carried = edit.overwrite or _is_carried(sheet, run)
    return (
        not (timeliness or (anchored and solid)),
        carried,
        weight < FLOOR_LINES,
        -timeliness,
        edit.time if carried and solid else 0,
        not anchored,
        -weight,
        run.start - run.end,
        -edit.time,
    )


def _is_carried(sheet: Sheet, run: Run) -> bool:
    removed = run.piece.removed
    if not removed:
        return False
    own = distinctive_keys(sheet, [run])
    return 2 * len(own.intersection(removed)) > len(own)


def _free_parts(sheet: Sheet, run: Run) -> list[Run]:
    if True not in sheet.open[run.start : run.end]:
        return []
    used = sheet.used.get(run.piece, ())
    if not used and not sheet.rejected and False not in sheet.open[run.start : run.end]:
        return [run]
    parts, start = [], run.start
    for row in range(run.start, run.end):
        if row + run.offset in used or not sheet.may_take(run.piece.edit, row):
            if start < row:
                parts.append(Run(run.piece, start, row, run.offset))
            start = row + 1
    if start < run.end:
        parts.append(Run(run.piece, start, run.end, run.offset))
    return parts
