"""The user's own patterns. They may come from a repository, so they get no trust."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import re2

from lore_why.privacy.engine import Span, compile_linear
from lore_why.privacy.shapes import MARK

# One search is linear, but many searches of one line need not be.
_MAX_MATCHES = 256
_ANCHOR = re.compile(r"(?<!\[)\^|\$|\\[Az]")
_STRUCTURE = re.compile(
    rb"(?:type|subtype|role|status|kind|phase|tool|name|history_mode)=[A-Za-z_-]{1,40}"
    rb"|timestamp=[\dTZ:.+-]+"
    rb"|\w*(?:id|Id|ID)=(?:(?:\w+-)?[0-9a-f-]{16,}|(?:toolu|call|msg|ses|prt|req)_\w+)"
)


class CustomRules:
    covers_keys = False

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        # Escapes hide text from a pattern and anchors need a line of their own: look closer there.
        anchored = any(_ANCHOR.search(pattern) or r"\Q" in pattern for pattern in patterns)
        either = "|".join(f"(?:{pattern})" for pattern in [r"\\", *patterns])
        try:
            self._hints = compile_linear(r"\C" if anchored else either, unicode=True)
        except re2.error:
            self._hints = compile_linear(r"\C")

    def hint(self, data: bytes, start: int) -> Span | None:
        found = self._hints.search(data, start)
        return found.span() if found else None

    def secrets(self, line: bytes) -> Iterator[Span]:
        """Diff marks and indentation are kept, and `^` matches both before and after them."""
        lead = len(line) - len(line.lstrip(b"+- \t"))
        for pattern in self._patterns:
            for offset in {0, lead}:
                for start, end in _matches(pattern, line[offset:]):
                    if (start := max(start + offset, lead)) < end + offset:
                        yield start, end + offset

    def hides(self, key: bytes, value: bytes) -> bool:
        """A pattern that reaches from a key into its value hides all of the value."""
        if b"\n" in value or value == MARK:
            return False
        quote = len(key) + 2
        return any(
            start < quote and quote + 3 < end
            for pattern in self._patterns
            for start, end in _matches(pattern, b'"%s": "%s"' % (key, value))
        )

    def spares(self, key: bytes, value: bytes) -> bool:
        return len(value) < 100 and _STRUCTURE.fullmatch(b"%s=%s" % (key, value)) is not None


def _compile(pattern: str) -> Any:
    try:
        compiled = compile_linear(pattern, unicode=True)
    except (re2.error, UnicodeError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error, re2.error) else error
        raise ValueError(
            f"the redaction pattern {pattern!r} is not valid: {cause} "
            "(write it in RE2 syntax, which has no look-around or back-references)"
        ) from None
    if compiled.fullmatch(b""):
        raise ValueError(
            f"the redaction pattern {pattern!r} matches empty text: make it need a character"
        )
    return compiled


def _matches(pattern: Any, line: bytes) -> Iterator[Span]:
    for count, found in enumerate(pattern.finditer(line)):
        if count == _MAX_MATCHES:
            yield found.start(), len(line)
            return
        yield found.span()
