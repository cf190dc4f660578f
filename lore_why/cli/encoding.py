"""Keeps output readable on a terminal that cannot show all of Unicode."""

import codecs
import sys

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


def prepare_streams() -> None:
    """A pipe always gets UTF-8, and a terminal what its locale can show."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors=_ERRORS)


def showable(text: str) -> str:
    """`text` as standard output would write it."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, _ERRORS).decode(encoding)


def _lookalikes(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_PLAIN.get(x, "?") for x in error.object[error.start : error.end]), error.end


codecs.register_error(_ERRORS, _lookalikes)
