"""Reads the lines of cells out of a notebook's JSON, of which a diff or an edit shows only bits."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from lore_matcher.alignment import aligned
from lore_matcher.model import is_notebook
from lore_parsers.events import Edit, Hunk, Substitution

# An edit of the file's text may begin and end inside a string.
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)(?:"(\s*+:)?|$)')
_STARTS_OUTSIDE_A_STRING = re.compile(r'\s*+(?:[]["{},]|$)')
_CONTEXT_LINES = 2


def cell_lines(line: str) -> list[str]:
    """The text that a line of the file holds. One that has none stands for itself."""
    whole = line if _STARTS_OUTSIDE_A_STRING.match(line) else f'"{line}'
    texts: list[list[str]] = [[]]
    is_source = True  # a list's name may be on an earlier line
    for found in _STRING.finditer(whole):
        if found[2]:
            is_source = found[1] == "source"
            texts.append([])
        elif is_source:
            texts[-1].append(_unescaped(found[1]))
    cells = ("".join(text).removesuffix("\n") for text in texts if text)
    return [x for cell in cells for x in cell.split("\n")] or [line]


def unfolded_text(path: str, content: bytes) -> bytes:
    """As it is, unless the file is a notebook."""
    if not is_notebook(path):
        return content
    lines = _unfolded(content.decode("utf-8", "replace").split("\n"))
    return "\n".join(lines).encode("utf-8", "replace")


def unfolded_edit(edit: Edit) -> Edit:
    """An edit of a notebook as what it changed in the cells, and any other as it is."""
    if not is_notebook(edit.path):
        return edit
    hunks = [each for hunk in edit.hunks for each in _changes(hunk)]
    swaps = [
        Substitution([*map(_unescaped, each.old)], [*map(_unescaped, each.new)])
        for each in edit.substitutions
    ]
    return replace(edit, hunks=hunks, substitutions=swaps)


def _changes(hunk: Hunk) -> Iterator[Hunk]:
    new, old = (_unfolded([*hunk.before, *x, *hunk.after]) for x in (hunk.added, hunk.removed))
    pairs = [(-1, -1), *aligned(new, old).items(), (len(new), len(old))]
    for (above, was_above), (below, was_below) in pairwise(pairs):
        added, removed = new[above + 1 : below], old[was_above + 1 : was_below]
        if added or removed:
            before = old[max(was_above + 1 - _CONTEXT_LINES, 0) : was_above + 1]
            yield Hunk(added, removed, before, old[was_below : was_below + _CONTEXT_LINES])


def _unfolded(lines: list[str]) -> list[str]:
    return [part for line in lines for part in cell_lines(line)]


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False)) if "\\" in text else text
    except ValueError:
        return text
