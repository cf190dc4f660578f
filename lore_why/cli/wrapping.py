"""Fits text to a number of columns, in which a Chinese character takes two."""

import unicodedata

from lore_why.text import printable


def wrap(text: str, width: int, most: int) -> list[str]:
    """At most `most` lines. If text is left over, the last ends in an ellipsis."""
    rest = " ".join(printable(text[: 4 * width * most]).split())
    lines: list[str] = []
    while rest and len(lines) < most:
        if _fitting(rest, width) == len(rest):
            return [*lines, rest]
        is_last = len(lines) == most - 1
        end = _fitting(rest, width - is_last)
        space = rest.rfind(" ", end // 2, end + 1)
        joint = max(rest.rfind(mark, end // 2, end) for mark in "/_") + 1
        end = space if space > 0 else joint or end
        lines.append(rest[:end].rstrip(" ,;:…") + "…" if is_last else rest[:end])
        rest = rest[end:].lstrip()
    return lines


def clip(text: str, width: int) -> str:
    """One line of code, with its spacing."""
    text = printable(text[: 4 * width]).replace("\n", " ").expandtabs(4)
    return text if _fitting(text, width) == len(text) else text[: _fitting(text, width - 1)] + "…"


def fold(text: str, width: int) -> list[str]:
    """One line as several, with nothing left out, and each indented like the first."""
    if columns(text) <= width:
        return [text]
    indent = text[: len(text) - len(text.lstrip())].expandtabs(4)[: width // 2]
    return [indent + each for each in wrap(text, width - len(indent), len(text))] or [""]


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _columns_of(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _fitting(text: str, width: int) -> int:
    """How many characters fit in so many columns."""
    if text.isascii():
        return min(len(text), width)
    for at, character in enumerate(text):
        width -= _columns_of(character)
        if width < 0:
            return at
    return len(text)
