"""The rules that always apply."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lore_why.privacy import shapes
from lore_why.privacy.engine import Span, compile_linear, replace
from lore_why.privacy.shapes import MARK

# Group 1 of each is the secret.
_IN_CONTEXT = (
    rf"{shapes.WEBHOOK}([\w/@-]{{16,}})",
    r"""://[^\s/:"'@]*:([^\s/"'`\\]+)@[\w\[$]""",
    r"://(\w{20,})@",
    r"(?i:authorization: *(?:basic|bearer|token|digest|negotiate|apikey|bot)) +([\w.~+/=-]{6,})",
    r"\b(?i:bearer) +([\w.~+/=-]{20,}|[\w.~+/=-]{5,}\d[\w.~+/=-]*)",
    r"[?&](?:sig|X-Amz-Signature)=([\w%+/=-]{16,})",
    r"""\bcurl\b.*? (?:-u|--user)[ =]*["']?[^\s:]+:([^\s"'`\\]+)""",
    r"""^[-+\s]* (?:-u|--user)[ =]+["']?[A-Za-z][^\s:]*:([^\s"'`\\]+)""",
    r"""\b(?:mysql\w*|mariadb)(?: [^|;&\\]*?)? -p["']?([^\s"'`\\]+)""",
    r"""\b(?:sshpass|(?:docker|podman|az) login(?: [^|;&\\]*?)?) -p *["']?([^\s"'`\\]+)""",
    r"(?i:identified by|(?:with|encrypted) password) '([^'\\]+)'",
    r"\bmachine \S+ login \S+ password (\S+)",
)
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
        from lore_why.privacy.assignments import assigned_secrets, is_placeholder

        for found in _tokens().finditer(line):
            yield found.span(1)
        if _compiled("|".join(_IN_CONTEXT)).search(line):
            for pattern in _IN_CONTEXT:
                matches = _compiled(pattern).finditer(line)
                yield from (found.span(1) for found in matches if not is_placeholder(found[1]))
        if len(line) >= 60 and (found := _compiled(_KEY_LINE).match(line)) and _is_dense(found[1]):
            yield found.span(1)
        yield from assigned_secrets(line)

    def hides(self, key: bytes, value: bytes) -> bool:
        from lore_why.privacy.assignments import is_secret_field

        if key.lower().endswith(b"authorization") and value.startswith((b"Basic ", b"token ")):
            value = value.partition(b" ")[2]
        return is_secret_field(key, value)

    def spares(self, key: bytes, value: bytes) -> bool:
        return False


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
