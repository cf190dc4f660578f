"""The body of a private key, whatever separates its lines.

A full line of a body is recognised alone. This finds the rest: the short last line, and bodies
that are wrapped oddly or not at all. It works on text and on JSON alike, since it replaces only
runs of base64 that cannot be JSON's own syntax.
"""

import re
from collections.abc import Iterator

from lore_why.privacy.engine import replace
from lore_why.privacy.shapes import MARK

_LABEL = b"PRIVATE KEY"
_HEADER = rb"BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_GAP = (
    rb"(?:\\++[nrt\"]?|[-+\s\"'`,#>]|\d{1,6}(?:\t|\\+t|\xe2\x86\x92|[:|] )|\[REDACTED\]"
    rb"|(?:Proc-Type|DEK-Info|Version|Comment): [^\\\n\"]*+)"
)
_RUN = rb"(?!(?:true|false|null|[\d.eE+]+)[\s,\]])([A-Za-z0-9/=][A-Za-z0-9+/=]*+)(?!\\*\":|[:_.(])"
_FOOTER = rb"(?<=----)END [A-Z0-9 ]{0,24}PRIVATE KEY"
_SHORTEST_LINE = 16


def redact_key_blocks(data: bytes) -> bytes:
    return replace(data, ((start, end, MARK) for start, end in _bodies(data)))


def _bodies(data: bytes) -> Iterator[tuple[int, int]]:
    position = 0
    while (label := data.find(_LABEL, position)) >= 0:
        header = re.compile(_HEADER).search(data, max(label - 32, 0), label + 24)
        position = max(label + len(_LABEL), header.end() if header else 0)
        if not header:
            continue
        while run := re.compile(_GAP + b"*+" + _RUN).match(data, position):
            if not _belongs(data, run, first=position == header.end()):
                break
            yield run.span(1)
            position = run.end()


def _belongs(data: bytes, run: re.Match[bytes], *, first: bool) -> bool:
    text = run[1]
    if re.compile(_FOOTER).match(data, run.start(1)):
        return False
    if len(text) >= _SHORTEST_LINE and not (text.isalpha() and text[1:].islower()):
        return True
    if first:  # a short line can only be the last
        return False
    if text.strip(b"=") and text.endswith(b"=") and len(text) % 4 == 0:
        return True
    last = re.compile(rb"%s*+(?:=[A-Za-z0-9+/]{4}%s*+)?%s" % (_GAP, _GAP, _FOOTER))
    return last.match(data, run.end()) is not None
