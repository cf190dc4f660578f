"""Finds runs of added lines that an edit holds in the same order, and hands out the best first."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from itertools import compress, product
from typing import NamedTuple

from lore_matcher.edits import EditHunk, Shelf
from lore_matcher.file_match import Claim, FileMatch
from lore_matcher.keys import is_blank
from lore_matcher.model import FLOOR_LINES, Method
from lore_matcher.scraps import Span, is_scrap

_BLOCK_LINES = 6


class Run(NamedTuple):
    hunk: EditHunk
    start: int
    end: int
    offset: int  # a row's position in the hunk, less the row


def claim_exact(file: FileMatch, *, observed: bool = False) -> None:
    """In rounds, since most lines go to a recent edit and need no search among the old ones."""
    edits = file.recent_edits
    has_recent = bool(file.commit.made_by) or not file.is_stale(edits[-1])
    rounds = (False, True) if has_recent else (True,)
    for earlier, distinctive in product(rounds, (True, False)):
        seeds = [row for row in file.open_rows() if file.distinctive[row] == distinctive]
        runs = find_runs(file, file.shelves, seeds, earlier=earlier)
        wanted = (pair for pair in runs.items() if pair[0].observed == observed)
        unspent = (own for hunk, own in wanted if not _is_spent(file, hunk, own))
        award(file, [run for own in unspent for run in own], Method.EXACT)


def find_runs(
    file: FileMatch, shelves: list[Shelf], seeds: list[int], *, earlier: bool | None = None
) -> dict[EditHunk, list[Run]]:
    """Every longest run of open rows that passes through one of the rows `seeds`.

    `earlier` chooses between stale edits and the rest, which include those of the commit's maker.
    """
    since, made_by = file.fresh_since, file.commit.made_by
    keys, is_open, deadline = file.keys, file.open, file.commit.deadline
    runs: dict[EditHunk, list[Run]] = defaultdict(list)
    reached: dict[tuple[EditHunk, int], int] = {}
    seed_keys = [keys[row] for row in seeds]
    for shelf in shelves:
        for row in compress(seeds, map(shelf.occurrences.__contains__, seed_keys)):
            for hunk, position in shelf.holders(keys[row], deadline):
                edit, offset = hunk.edit, position - row
                is_earlier = edit.time < since and edit.session not in made_by
                if earlier is not None and earlier != is_earlier:
                    continue
                if reached.get((hunk, offset), 0) > row:
                    continue
                theirs, start, end = hunk.keys, row, row + 1
                first, last = max(-offset, 0), min(len(theirs) - offset, len(keys))
                while (
                    start > first
                    and is_open[start - 1]
                    and keys[start - 1] == theirs[start - 1 + offset]
                ):
                    start -= 1
                while end < last and is_open[end] and keys[end] == theirs[end + offset]:
                    end += 1
                reached[hunk, offset] = end
                runs[hunk].append(Run(hunk, start, end, offset))
    return runs


def distinctive_keys(file: FileMatch, spans: Iterable[Span]) -> set[bytes]:
    found: set[bytes] = set()
    for span in spans:
        rows = slice(span.start, span.end)
        found.update(compress(file.keys[rows], file.distinctive[rows]))
    return found


def award(file: FileMatch, runs: list[Run], method: Method) -> None:
    """Most runs are an idiom inside a block, and are gone before they need ranking."""
    blocks = [run for run in runs if _is_fresh_block(file, run)]
    _award_by_rank(file, blocks, method)
    _award_by_rank(file, [run for run in runs if True in file.open[run.start : run.end]], method)


def _is_fresh_block(file: FileMatch, run: Run) -> bool:
    edit = run.hunk.edit
    return (
        run.end - run.start >= _BLOCK_LINES
        and sum(file.distinctive[run.start : run.end]) >= _BLOCK_LINES
        and file.fresh_since <= edit.time <= file.commit.author_time
        and (file.is_by_maker(edit) or not file.commit.made_by)
        and not (edit.overwrite or _is_carried(file, run))
    )


def _award_by_rank(file: FileMatch, runs: list[Run], method: Method) -> None:
    """A run that has lost rows to a better one competes again with what it has left."""
    queue = [(_rank(file, run), number, run) for number, run in enumerate(runs)]
    heapify(queue)
    number = len(queue)
    while queue:
        run = heappop(queue)[2]
        parts = _free_parts(file, run)
        if parts == [run]:
            positions = range(run.start + run.offset, run.end + run.offset)
            file.take(Claim(run.hunk, run.start, run.end, positions.start, method), positions)
            continue
        for part in parts:
            if not all(map(is_blank, file.keys[part.start : part.end])):
                heappush(queue, (_rank(file, part), number := number + 1, part))


def _is_spent(file: FileMatch, hunk: EditHunk, runs: list[Run]) -> bool:
    """An old edit whose lines the file already had explains those, not new copies of them."""
    if not file.is_stale(hunk.edit):
        return False
    matched = distinctive_keys(file, runs)
    if not matched:
        in_place = any(file.same_place(hunk, run.start, run.end) for run in runs)
        return not in_place or any(file.keys[run.start] in file.removed for run in runs)
    if len(matched) < FLOOR_LINES and 2 * len(matched) < hunk.distinctive:
        return True
    own = file.is_rebased or file.is_by_maker(hunk.edit)
    if not own and is_scrap(file, hunk, runs):
        return True  # which spares a read of the whole file
    new = matched - file.old_lines
    if not new:
        repeated = any(file.same_removed(hunk, run.start) - set(hunk.keys) for run in runs)
        return not (repeated and own)
    return 2 * len(new) < len(matched) and len(matched) < 0.8 * hunk.distinctive


def _rank(file: FileMatch, run: Run) -> tuple[float, ...]:
    """Lower is better."""
    edit = run.hunk.edit
    weight = sum(file.distinctive[run.start : run.end])
    solid = weight >= FLOOR_LINES
    timeliness = file.timeliness(edit)
    by_maker = file.is_by_maker(edit)
    if not solid:
        weight += len(file.same_place(run.hunk, run.start, run.end))
    # A line that an overwrite or a re-indent only carried along goes to its first writer.
    carried = edit.overwrite or _is_carried(file, run)
    return (
        not (timeliness or (by_maker and solid)),
        carried,
        weight < FLOOR_LINES,
        -timeliness,
        edit.time if carried and solid else 0,
        not by_maker,
        -weight,
        run.start - run.end,
        -edit.time,
    )


def _is_carried(file: FileMatch, run: Run) -> bool:
    removed = run.hunk.removed
    if not removed:
        return False
    own = distinctive_keys(file, [run])
    return 2 * len(own.intersection(removed)) > len(own)


def _free_parts(file: FileMatch, run: Run) -> list[Run]:
    if True not in file.open[run.start : run.end]:
        return []
    used = file.used.get(run.hunk, ())
    if not used and not file.rejected and False not in file.open[run.start : run.end]:
        return [run]
    parts, start = [], run.start
    for row in range(run.start, run.end):
        if row + run.offset in used or not file.may_take(run.hunk.edit, row):
            if start < row:
                parts.append(Run(run.hunk, start, row, run.offset))
            start = row + 1
    if start < run.end:
        parts.append(Run(run.hunk, start, run.end, run.offset))
    return parts
