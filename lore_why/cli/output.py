"""All output passes through here, so that no text from a transcript can command the terminal."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Sequence

from lore_why.cli.wrapping import columns, fold
from lore_why.programs import find_program
from lore_why.text import json_text, printable

_NARROWEST, _NARROWEST_COLUMN = 30, 20
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
KIND_COLOURS = {"constraint": "red", "rejected-approach": "yellow", "decision": "green"}
_ERRORS = "lore-lookalikes"
_LOOKALIKES = {
    "...": "…",
    "->": "→",
    "|": "│",
    "+": "┌└├",
    "-": "─·•\N{EN DASH}—",
    "=": "━",
    "x": "\N{MULTIPLICATION SIGN}",
    '"': "“”",
    "'": "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}",
}
_PLAIN = {mark: plain for plain, marks in _LOOKALIKES.items() for mark in marks}


class Styled(str):
    """Text whose only escape sequences are lore's own. In an f-string it loses its colour."""


def styled(text: str, *styles: str) -> Styled:
    codes = ";".join(str(_STYLES[style]) for style in styles)
    return Styled(f"\x1b[{codes}m{printable(text)}\x1b[0m")


def line(*parts: str) -> Styled:
    return Styled("".join(x if isinstance(x, Styled) else printable(x) for x in parts))


def unstyled(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text) if "\x1b" in text else text


def say(*parts: str) -> None:
    print(_for_stdout(line(*parts)), flush=True)


def say_lines(lines: Iterable[str]) -> None:
    say(Styled("\n".join(map(line, lines))))


def warn(*messages: str) -> None:
    for message in messages if sys.stderr else ():
        print(f"lore: {printable(message)}", file=sys.stderr, flush=True)


def say_json(value: object, indent: int | None = 2) -> None:
    print(json_text(value, indent=indent), flush=True)


def say_result(value: object, as_json: bool, text: str | Iterable[str]) -> None:
    """How most commands end: with `value` as JSON, or with its `text` for people."""
    if as_json:
        say_json(value)
    else:
        say_lines([text] if isinstance(text, str) else text)


def page_result(value: object, as_json: bool, lines: Iterable[str], is_code: bool = False) -> None:
    if as_json:
        say_json(value)
    else:
        page(lines, is_code=is_code)


def page(lines: Iterable[str], *, is_code: bool = False) -> None:
    """Through the user's pager, if there is a terminal and more than it can show.

    Long lines of code scroll sideways, which keeps their margin in one column.
    """
    text = "\n".join(map(line, lines))
    is_long = sys.stdout.isatty() and text.count("\n") >= terminal_size().lines - 2
    if not (is_long and sys.stdin.isatty() and _paged(text, "FRXS" if is_code else "FRX")):
        say(Styled(text))


def _paged(text: str, less_flags: str) -> bool:
    """False if there is no pager."""
    import shlex
    import signal
    import subprocess

    command = shlex.split(os.getenv("PAGER", ""))
    if not command and os.getenv("TERM") not in ("dumb", "emacs"):
        command = ["more" if os.name == "nt" else "less"]
    if not (command and (pager := find_program(command[0]))):
        return False
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the pager
    shown, env = f"{_for_stdout(text)}\n", {"LESS": less_flags, **os.environ}
    subprocess.run([pager, *command[1:]], input=shown, env=env, errors="replace")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return True


def table(rows: Sequence[Sequence[str]]) -> list[Styled]:
    """Rows with their columns lined up. On a terminal, plain text wraps in the last one."""
    cells = [[(cell, columns(unstyled(cell))) for cell in map(line, row)] for row in rows]
    widths = [max(size for _, size in column) for column in zip(*cells, strict=True)][:-1]
    margin = sum(widths) + 2 * len(widths)
    room = terminal_size().columns - margin
    lines = []
    for *leading, (last, _) in cells:
        padded = (x + " " * (n - size + 2) for (x, size), n in zip(leading, widths, strict=True))
        wraps = room >= _NARROWEST_COLUMN and last == unstyled(last)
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
    width -= len(_showable("…")) - 1  # a cut may be spelled with three dots
    return os.terminal_size((max(width, _NARROWEST), height or 24))


def size_text(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def some(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _for_stdout(text: str) -> str:
    colour = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    return _showable(text if colour else unstyled(text))


def prepare_streams() -> None:
    """A pipe always gets UTF-8, and a terminal what its locale can show."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors=_ERRORS)


def _showable(text: str) -> str:
    """`text` as standard output would write it."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, _ERRORS).decode(encoding)


def _lookalikes(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_PLAIN.get(x, "?") for x in error.object[error.start : error.end]), error.end


codecs.register_error(_ERRORS, _lookalikes)
