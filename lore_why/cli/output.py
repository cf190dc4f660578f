"""All output passes through here, so that no text from a transcript can command the terminal."""

import os
import sys
from collections.abc import Iterable, Sequence

import click

from lore_why.text import json_text, printable

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


class Styled(str):
    """Text whose only escape sequences are lore's own. In an f-string it loses its colour."""


def styled(text: str, *styles: str) -> Styled:
    codes = ";".join(str(_STYLES[style]) for style in styles)
    return Styled(f"\x1b[{codes}m{printable(text)}\x1b[0m")


def line(*parts: str) -> Styled:
    return Styled("".join(x if isinstance(x, Styled) else printable(x) for x in parts))


def say(*parts: str) -> None:
    click.echo(line(*parts), color=_colour())


def say_lines(lines: Iterable[str]) -> None:
    say(Styled("\n".join(map(line, lines))))


def warn(message: str) -> None:
    click.echo(f"lore: {printable(message)}", err=True)


def say_json(value: object) -> None:
    click.echo(json_text(value, indent=2))


def page(lines: Iterable[str]) -> None:
    """Through the user's pager, if there is a terminal and more than it can show."""
    text = "\n".join(map(line, lines))
    if sys.stdout.isatty() and text.count("\n") >= terminal_size().lines - 2:
        os.environ.setdefault("LESS", "FRX")
        click.echo_via_pager(text, color=_colour())
    else:
        say(Styled(text))


def table(rows: Sequence[Sequence[str]]) -> list[Styled]:
    """Rows with their columns lined up."""
    cells = [[(cell, len(click.unstyle(cell))) for cell in map(line, row)] for row in rows]
    widths = [max(size for _, size in column) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (width - size) for (cell, size), width in zip(row, widths, strict=True))
        for row in cells
    )
    return [Styled("  ".join(row).rstrip()) for row in padded]


def terminal_size() -> os.terminal_size:
    try:
        size = os.get_terminal_size(sys.stdout.fileno())
    except (OSError, ValueError):
        size = os.terminal_size((0, 0))
    return size if size.columns >= 40 else os.terminal_size((100, 24))


def _colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"
