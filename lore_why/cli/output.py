"""All output passes through here, so that no text from a transcript can command the terminal."""

import os
import sys
from collections.abc import Iterable, Sequence

import click

from lore_why.cli.encoding import showable
from lore_why.cli.wrapping import columns, fold
from lore_why.text import json_text, printable

_NARROWEST, _NARROWEST_COLUMN = 30, 20
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


class Styled(str):
    """Text whose only escape sequences are lore's own. In an f-string it loses its colour."""


def styled(text: str, *styles: str) -> Styled:
    codes = ";".join(str(_STYLES[style]) for style in styles)
    return Styled(f"\x1b[{codes}m{printable(text)}\x1b[0m")


def line(*parts: str) -> Styled:
    return Styled("".join(x if isinstance(x, Styled) else printable(x) for x in parts))


def say(*parts: str) -> None:
    click.echo(showable(line(*parts)), color=_colour())


def say_lines(lines: Iterable[str]) -> None:
    say(Styled("\n".join(map(line, lines))))


def warn(message: str) -> None:
    click.echo(f"lore: {printable(message)}", err=True)


def say_json(value: object) -> None:
    click.echo(json_text(value, indent=2))


def page(lines: Iterable[str], *, is_code: bool = False) -> None:
    """Through the user's pager, if there is a terminal and more than it can show.

    Long lines of code scroll sideways, which keeps their margin in one column.
    """
    text = "\n".join(map(line, lines))
    if sys.stdout.isatty() and text.count("\n") >= terminal_size().lines - 2:
        os.environ.setdefault("LESS", "FRXS" if is_code else "FRX")
        click.echo_via_pager(showable(text), color=_colour())
    else:
        say(Styled(text))


def table(rows: Sequence[Sequence[str]]) -> list[Styled]:
    """Rows with their columns lined up. On a terminal, plain text wraps in the last one."""
    cells = [[(cell, columns(click.unstyle(cell))) for cell in map(line, row)] for row in rows]
    widths = [max(size for _, size in column) for column in zip(*cells, strict=True)][:-1]
    margin = sum(widths) + 2 * len(widths)
    room = terminal_size().columns - margin
    lines = []
    for *leading, (last, _) in cells:
        padded = (x + " " * (n - size + 2) for (x, size), n in zip(leading, widths, strict=True))
        wraps = room >= _NARROWEST_COLUMN and last == click.unstyle(last)
        first, *rest = folded(last, room) if wraps else [last]
        lines.append(Styled(("".join(padded) + first).rstrip()))
        lines += (line(" " * margin, text) for text in rest)
    return lines


def folded(text: str, width: int) -> list[str]:
    """A terminal would break a long line inside a word. A pipe gets it whole, for grep."""
    return fold(text, width) if sys.stdout.isatty() else [text]


def terminal_size() -> os.terminal_size:
    """$COLUMNS, or else the terminal's width, or else 80."""
    try:
        width, height = os.get_terminal_size(sys.stdout.fileno())
    except (OSError, ValueError):
        width = height = 0
    wanted = os.getenv("COLUMNS", "")
    width = (int(wanted) if wanted.isdecimal() else 0) or width or 80
    width -= len(showable("…")) - 1  # a cut may be spelled with three dots
    return os.terminal_size((max(width, _NARROWEST), height or 24))


def _colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"
