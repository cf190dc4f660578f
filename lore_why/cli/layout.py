"""Labelled rows of text, wrapped and cut to fit a number of lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from lore_why.cli.output import Styled, line, styled
from lore_why.cli.wrapping import wrap

LABEL_WIDTH = 10


@dataclass(slots=True)
class Item:
    label: str = ""
    text: str = ""
    colour: str = "dim"  # of the label
    style: str = ""  # of the text
    most: int = 1  # lines, when there is room
    least: int = 1  # lines, when there is not
    spare: int = 0  # if even that is too much, the row with the highest is left out
    keeps_end: bool = False  # a cut takes out the middle


def lay_out(rows: Sequence[Item | None], width: int, height: int, slack: int = 0) -> list[Styled]:
    """None is a blank line. Rows give up lines, the tallest first, to fit in `height`.

    A whole row is left out only if they are still more than `slack` lines over.
    """
    room = width - LABEL_WIDTH - 2
    rows = list(rows)
    while sum(_sizes(rows, room, 0)) > height + slack and any(row and row.spare for row in rows):
        rows.remove(max(filter(None, reversed(rows)), key=lambda row: row.spare))
    sizes = _sizes(rows, room, height)
    lines = []
    for row, size in zip(rows, sizes, strict=True):
        if row is None:
            lines.append(line())
            continue
        for number, text in enumerate(_cut(row, room, size)):
            label = (
                " " * LABEL_WIDTH if number else styled(row.label.rjust(LABEL_WIDTH), row.colour)
            )
            lines.append(line(label, "  ", styled(text, row.style) if row.style else text))
    return lines


def _sizes(rows: list[Item | None], room: int, height: int) -> list[int]:
    sizes = [len(wrap(row.text, room, row.most)) if row else 1 for row in rows]
    slack = [size - row.least if row else 0 for row, size in zip(rows, sizes, strict=True)]
    while sum(sizes) > height and max(slack) > 0:
        at = max(reversed(range(len(rows))), key=slack.__getitem__)
        sizes[at] -= 1
        slack[at] -= 1
    return sizes


def _cut(row: Item, room: int, size: int) -> list[str]:
    lines = wrap(row.text, room, size)
    start, _, end = row.text.rpartition(" … ")
    if not (
        row.keeps_end and size > 2 and len(start) > room * (size - 1.5) and lines[-1][-1] == "…"
    ):
        return lines
    ending = wrap(end, room, size // 2)
    return wrap(f"{start} …", room, size - len(ending)) + ending
