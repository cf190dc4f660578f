"""Jupyter notebooks, whose JSON holds a cell's source as one string or as a list of lines."""

import json

from lore_parsers.events import Hunk
from lore_parsers.syntax import diffs


def cell_hunks(old_source: str, new_source: str) -> list[Hunk]:
    """The lines that an edit changed in a cell, spelled as Jupyter saves them.

    A new cell has no old source, and a deleted one no new source.
    """
    return [
        Hunk(*(list(map(_saved, lines)) for lines in (x.added, x.removed, x.before, x.after)))
        for x in diffs.between(old_source, new_source)
    ]


def _saved(line: str) -> str:
    string = json.dumps(f"{line}\n", ensure_ascii=False)
    return f"    {string},"
