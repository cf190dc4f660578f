"""Finds the lines of a file on the disk in what git makes of it with a clean filter."""

from collections import defaultdict
from typing import NamedTuple

from lore_matcher.alignment import aligned
from lore_matcher.cells import cell_lines
from lore_matcher.keys import keys_of
from lore_matcher.model import is_notebook


class Counterpart(NamedTuple):
    line: int
    part: int | None  # if git has a notebook's whole cell on that line, and the disk does not


class _Part(NamedTuple):
    line: int
    number: int
    among: int
    key: bytes


def counterparts(path: str, on_disk: list[str], in_git: list[str]) -> dict[int, Counterpart]:
    """By line on the disk, for those that git has. A cell on one line follows its longest."""
    ours, theirs = _parts(path, on_disk), _parts(path, in_git)
    pairs = aligned([x.key for x in ours], [x.key for x in theirs])
    by_line = defaultdict(list)
    for at, part in enumerate(ours):
        by_line[part.line].append(at)
    found = {}
    for line, parts in by_line.items():
        if (longest := max(parts, key=lambda at: len(ours[at].key))) in pairs:
            other = theirs[pairs[longest]]
            is_whole = other.among in (1, len(parts))
            found[line] = Counterpart(other.line, None if is_whole else other.number)
    return found


def _parts(path: str, lines: list[str]) -> list[_Part]:
    texts = map(cell_lines, lines) if is_notebook(path) else ([line] for line in lines)
    return [
        _Part(line, number, len(keys), key)
        for line, keys in enumerate(map(keys_of, texts), 1)
        for number, key in enumerate(keys)
    ]
