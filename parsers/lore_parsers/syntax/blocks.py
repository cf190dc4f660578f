"""SEARCH/REPLACE blocks, as Aider and the editors' extensions have models write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARK = re.compile(
    r"^(?:(?P<opens>[<-]{3,9} SEARCH>?)|(?P<divides>={5,9})|[>+]{3,9} REPLACE>?)[ \t]*$\n?",
    re.MULTILINE,
)
_LINE_HINTS = re.compile(r"\A(?::(?:start|end)_line: ?\d+\n)+(?:-------\n)?")


class Block(NamedTuple):
    old: str
    new: str
    start: int  # its place in the text, with its marks
    end: int


def blocks(text: str) -> Iterator[Block]:
    opening = divider = None
    for mark in _MARK.finditer(text):
        if mark["opens"]:
            opening, divider = mark, None
        elif mark["divides"]:
            divider = divider or mark
        elif opening and divider:
            old = _LINE_HINTS.sub("", text[opening.end() : divider.start()])
            yield Block(old, text[divider.end() : mark.start()], opening.start(), mark.end())
            opening = divider = None
