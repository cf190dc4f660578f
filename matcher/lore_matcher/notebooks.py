"""A notebook's diff in lines of its cells, so that the way it was saved does not count.

One line of the file may hold many lines of a cell. These are its *parts*.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from lore_matcher.alignment import aligned
from lore_matcher.cells import cell_lines
from lore_matcher.keys import is_blank, keys_of, line_keys, rejection_key
from lore_matcher.model import ADDED, CONTEXT, GAP, REMOVED, Attribution, FileDiff


class Part(NamedTuple):
    line: int  # in the file
    number: int  # among the parts of that line, from zero
    among: int
    key: bytes


class _Row(NamedTuple):
    mark: int
    text: str
    old: Part
    new: Part


_NO_PART = Part(0, 0, 1, b"")


class Unfolded:
    """In `diff`, a part that was removed and added again is context. It has numbers of its own."""

    def __init__(self, saved: FileDiff) -> None:
        self._saved = saved
        self.old, self.new = [_NO_PART], [_NO_PART]  # by those numbers
        self.kept: dict[int, int] = {}  # the old number of each new part that was only saved again
        self.added: dict[int, list[int]] = defaultdict(list)  # the parts of each added line
        marks, texts, starts = bytearray(), [], []
        for is_gap, rows in groupby(_rows(saved), lambda row: row.mark == GAP):
            if is_gap:
                continue
            marks.append(GAP)
            texts.append("")
            starts.append((len(self.old), len(self.new)))
            for row, is_kept in _with_pairs_joined(list(rows)):
                marks.append(CONTEXT if is_kept else row.mark)
                texts.append(row.text)
                self._number(row, is_kept)
        text = "\n".join(texts).encode("utf-8", "replace")
        self.diff = replace(saved, marks=bytes(marks), text=text, starts=starts)

    def _number(self, row: _Row, is_kept: bool) -> None:
        if is_kept:
            self.kept[len(self.new)] = len(self.old)
        if row.mark == ADDED:
            self.added[row.new.line].append(len(self.new))
        if row.mark != REMOVED:
            self.new.append(row.new)
        if row.mark != ADDED or is_kept:
            self.old.append(row.old)

    def telling(self, line: int) -> list[int]:
        """The parts of an added line, without the blank ones if it has others."""
        parts = self.added.get(line, [])
        return [x for x in parts if not is_blank(self.new[x].key)] or parts

    def rejected(self, lines: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """To rule a session out for a line of the file is to rule it out for each part."""
        sessions = {session for session, _ in lines}
        saved = zip(self._saved.numbers(ADDED), line_keys(self._saved.text), strict=True)
        return {
            (session, rejection_key(self.new[part].key))
            for line, key in saved
            for session in sessions
            if (session, rejection_key(key)) in lines
            for part in self.added.get(line, ())
        }

    def folded(self, runs: Iterable[Attribution]) -> Iterator[Attribution]:
        """A line of the file goes to a session that wrote at least half of what is new in it."""
        owners = {part: run for run in runs for part in range(run.first, run.last + 1)}
        chosen = ((line, self._main_run(line, owners)) for line in self.added)
        for (_, run), group in groupby(enumerate(chosen), lambda x: (x[1][0] - x[0], x[1][1])):
            if run:
                lines = [line for _, (line, _) in group]
                yield replace(run, first=lines[0], last=lines[-1])

    def _main_run(self, line: int, owners: dict[int, Attribution]) -> Attribution | None:
        new = [x for x in self.telling(line) if x not in self.kept]
        runs = [owners[x] for x in new if x in owners]
        if not runs:
            return None
        [(session, parts)] = Counter(run.session_id for run in runs).most_common(1)
        own = (run for run in runs if run.session_id == session)
        best = max(own, key=lambda run: (run.confidence, run.last - run.first))
        return best if 2 * parts >= len(new) else None


def _rows(saved: FileDiff) -> Iterator[_Row]:
    lines = saved.text.decode("utf-8", "replace").split("\n")
    numbers = saved.numbers(REMOVED), saved.numbers(ADDED)
    for mark, line, old, new in zip(saved.marks, lines, *numbers, strict=True):
        texts = cell_lines(line)
        for at, (text, key) in enumerate(zip(texts, keys_of(texts), strict=True)):
            yield _Row(mark, text, Part(old, at, len(texts), key), Part(new, at, len(texts), key))


def _with_pairs_joined(rows: list[_Row]) -> Iterator[tuple[_Row, bool]]:
    """An added row takes in the removed one that it equals, and those after that follow it."""
    new, old = ([at for at, x in enumerate(rows) if x.mark == side] for side in (ADDED, REMOVED))
    pairs = aligned([rows[x].new.key for x in new], [rows[x].old.key for x in old])
    partners = {old[theirs]: new[ours] for ours, theirs in pairs.items()}
    taken: dict[int, list[_Row]] = {}  # by added row: its equal, and those that follow it
    following = None
    for at, row in enumerate(rows):
        if row.mark != REMOVED:
            following = None
        elif at in partners:
            following = taken[partners[at]] = []
        if following is not None:
            following.append(row)
            rows[at] = row._replace(mark=GAP)
    for at, row in enumerate(rows):
        if at in taken:
            equal, *others = taken[at]
            yield row._replace(old=equal.old), True
            yield from ((other, False) for other in others)
        elif row.mark != GAP:
            yield row, False
