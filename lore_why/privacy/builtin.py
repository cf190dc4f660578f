"""The rules that always apply."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lore_why.privacy import contexts, shapes
from lore_why.privacy.engine import Span, compile_linear, compile_set, replace
from lore_why.privacy.shapes import MARK

_PLACES = (*contexts.PLACES, *contexts.NAMED_PLACES, contexts.COOKIES)
# A line of a key's body, also behind a diff mark, a comment sign or a line number, or in quotes.
_KEY_LINE = (
    r"""^[-+\s#>]*(?:\d+(?:\t|\xe2\x86\x92|[:|] ?)\s*)?["']?"""
    r"""([A-Za-z0-9/][A-Za-z0-9+/]{59,75}={0,2})(?:\\n)?["']?[\s,+\\]*$"""
)

_KEY_LABEL = b"PRIVATE KEY"
_KEY_HEADER = rb"BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_GAP = (
    rb"(?:\\++[nrt\"]?|[-+\s\"'`,#>]|\d{1,6}(?:\t|\\+t|\xe2\x86\x92|[:|] )|\[REDACTED\]"
    rb"|(?:Proc-Type|DEK-Info|Version|Comment): [^\\\n\"]*+)"
)
_RUN = rb"(?!(?:true|false|null|[\d.eE+]+)[\s,\]])([A-Za-z0-9/=][A-Za-z0-9+/=]*+)(?!\\*\":|[:_.(])"
_KEY_FOOTER = rb"(?<=----)END [A-Z0-9 ]{0,24}PRIVATE KEY"
_SHORTEST_LINE = 16


@cache
def _compiled(pattern: str) -> Any:
    return compile_linear(pattern)


class BuiltInRules:
    """Only the hint is compiled up front: most text never needs the rest."""

    covers_keys = True

    def __init__(self) -> None:
        self._hints = _compiled(shapes.hint_pattern())

    def hint(self, data: bytes, start: int) -> Span | None:
        found = self._hints.search(data, start)
        return found.span() if found else None

    def secrets(self, line: bytes) -> Iterator[Span]:
        from lore_why.privacy.assignments import assigned_secrets

        for found in _tokens().finditer(line):
            yield found.span(1)
        yield from _placed_secrets(line)
        if len(line) >= 60 and (found := _compiled(_KEY_LINE).match(line)) and _is_dense(found[1]):
            yield found.span(1)
        yield from assigned_secrets(line)

    def hides(self, key: bytes, value: bytes) -> bool:
        from lore_why.privacy.assignments import is_secret_field

        if key.lower().endswith(b"authorization") and value.startswith((b"Basic ", b"token ")):
            value = value.partition(b" ")[2]
        if key.lower().endswith(b"cookie") and any(_cookie_secrets(value, 0, len(value))):
            return True
        return is_secret_field(key, value)

    def across_lines(self, data: bytes) -> bytes:
        hints = _compiled(shapes.pair_hint_pattern())
        if not hints.search(data):
            return data
        from lore_why.privacy.pairs import redact_pairs

        return redact_pairs(data, (found.span() for found in hints.finditer(data)))

    def spares(self, key: bytes, value: bytes) -> bool:
        return False


def _placed_secrets(line: bytes) -> Iterator[Span]:
    from lore_why.privacy.assignments import is_placeholder, is_secret_field

    for number in _places().Match(line) or ():
        for found in _compiled(_PLACES[number]).finditer(line):
            last = max(at for at, text in enumerate(found.groups(), 1) if text is not None)
            if _PLACES[number] == contexts.COOKIES:
                yield from _cookie_secrets(line, *found.span(1))
            elif _PLACES[number] in contexts.NAMED_PLACES:
                if is_secret_field(found[1], found[last]):
                    yield found.span(last)
            elif not is_placeholder(found[last]):
                yield found.span(last)


def _cookie_secrets(text: bytes, start: int, end: int) -> Iterator[Span]:
    """Not `theme=dark`, nor an attribute such as `Domain`."""
    from lore_why.privacy.assignments import is_placeholder, looks_generated

    for cookie in re.compile(rb"([\w.-]+)=([^\s;]{6,})").finditer(text, start, end):
        telling = re.search(rb"(?i)sess|sid|token|auth|csrf|jwt|login|remember", cookie[1])
        if (telling or looks_generated(cookie[2])) and not is_placeholder(cookie[2]):
            yield cookie.span(2)


@cache
def _places() -> Any:
    return compile_set(_PLACES)


@cache
def _tokens() -> Any:
    return compile_linear(shapes.token_pattern())


def _is_dense(text: bytes) -> bool:
    """Encoded bytes are about two fifths capitals; digests, paths and long names have fewer."""
    capitals = sum(65 <= byte <= 90 for byte in text)
    return capitals * 4 >= len(text) and not text[2:].isupper()


def redact_key_blocks(data: bytes) -> bytes:
    """Finds what no single line shows of a private key: its short last line, or an odd wrapping.

    It works on text and on JSON alike, since it replaces only runs of base64 that cannot be JSON's
    own syntax.
    """
    return replace(data, ((start, end, MARK) for start, end in _key_bodies(data)))


def _key_bodies(data: bytes) -> Iterator[tuple[int, int]]:
    position = 0
    while (label := data.find(_KEY_LABEL, position)) >= 0:
        header = re.compile(_KEY_HEADER).search(data, max(label - 32, 0), label + 24)
        position = max(label + len(_KEY_LABEL), header.end() if header else 0)
        if not header:
            continue
        while run := re.compile(_GAP + b"*+" + _RUN).match(data, position):
            if not _belongs(data, run, first=position == header.end()):
                break
            yield run.span(1)
            position = run.end()


def _belongs(data: bytes, run: re.Match[bytes], *, first: bool) -> bool:
    text = run[1]
    if re.compile(_KEY_FOOTER).match(data, run.start(1)):
        return False
    if len(text) >= _SHORTEST_LINE and not (text.isalpha() and text[1:].islower()):
        return True
    if first:  # a short line can only be the last
        return False
    if text.strip(b"=") and text.endswith(b"=") and len(text) % 4 == 0:
        return True
    last = re.compile(rb"%s*+(?:=[A-Za-z0-9+/]{4}%s*+)?%s" % (_GAP, _GAP, _KEY_FOOTER))
    return last.match(data, run.end()) is not None
