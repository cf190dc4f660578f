"""Secrets whose name stands apart from them: on the line before, or in another field.

This reads text and JSON alike, however often escaped, and also a patch that is an array of lines.
It replaces only what holds no quote and no escape, so JSON stays valid.
"""

import re
from collections.abc import Iterator
from functools import cache

from lore_why.privacy.assignments import is_placeholder, is_secret_field
from lore_why.privacy.engine import Span, replace
from lore_why.privacy.shapes import LINE_BREAK, MARK

_PARTS = {
    "SPACE": r"(?:[ \t]|\\++t)",
    "QUOTE": r"""(?:\\*+["'`])""",
    # A line break, and a line number or the mark of a diff if one follows.
    "NEXT": rf"(?:{LINE_BREAK})(?: *+\d{{1,6}}(?:\t|\\++t|\xe2\x86\x92|[:|-])|[-+](?! \w))?",
    "CHAR": r"""(?:[^\x00-\x20"'`\\]|\\++u[0-9a-f]{4})""",
    # What follows the end of a JSON string must not pass for the start of a value.
    "WORD": r"(?![,:\]}])CHAR++",
    "WORDS": r"WORD(?: ++CHAR++)*+",
    "START": r"\b|(?<=\\[nt])",  # of a word, also after an escape
    "NAME": r"(?P<name>[\w./:-]{1,128}+)",
    "GAP": r"(?:NEXT|SPACE|QUOTE|[,{+]|- |\\++(?=NEXT)){0,200}+",
}
_PAIRS = (
    # Kubernetes, ECS, CloudFormation, Terraform, and the attributes of XML
    r"(?i:name|key|variable)QUOTE?(?:SPACE*+[:=])?SPACE*+QUOTE?NAME"
    r"(?:GAP(?:type|description|sensitive)SPACE*+[:=]SPACE*+QUOTE?(?:WORDS)?){0,3}"
    r"GAP(?:--)?(?:(?:Parameter)?[Vv]alue|default)"
    r"(?:QUOTE?SPACE*+[:=]?SPACE*+QUOTE(?P<value>WORDS)"
    r"|(?::SPACE++|(?<=Value)=|(?<=--value) )(?P<bare>WORD))",
    # The elements of XML and of property lists
    r"(?:<(?i:name|key)>|(?:name|key)=QUOTE)NAME(?:</\w++>GAP<(?:value|string)>|QUOTE>)"
    r"""(?P<value>[^\x00-\x20"'`\\<]++)</""",
    # A literal that a formatter has moved to the next line
    r"(?<![\w.-])(?P<name>[\w.-]{1,128}+)QUOTE?SPACE*+[:=]SPACE*+\(?NEXT"
    r"SPACE++(?!`)QUOTE(?P<value>WORD)QUOTE(?!SPACE*+:)",
    # .netrc
    r"START(?:login|machine) ++WORD(?=NEXT)GAP(?P<name>password) ++(?P<bare>WORD)(?! \w)",
)
_BLOCK = r"(?<![\w.-])(?P<name>[\w.-]{1,128}+): [|>][-+]?(?=NEXT(?P<indent> ++))"
_BLOCK_LINE = r"NEXT(?P<indent> ++)(?P<value>WORDS)"
_MANIFEST = r"kindQUOTE?: ?QUOTE?Secret\b"
_OTHER_DOCUMENT = r"NEXT---|STARTkindQUOTE?:"
_DATA = r"START(?:stringD|d)ata(?::(?=NEXT)|(?P<quote>QUOTE): ?\{)"
_YAML_ENTRY = (
    r"NEXT {2,}+(?!(?:kind|apiVersion|metadata|type|immutable):)"
    r"(?:[\w.-]++:(?:(?: [|>][-+]?)?(?=NEXT)| ++(?P<open>QUOTE)?(?P<value>WORDS)(?(open)QUOTE))"
    r"|(?P<more>WORDS))"
)
_JSON_ENTRY = r"""(?:,|NEXT(?= )|SPACE)*+(?P<quote>QUOTE)[\w.-]++(?P=quote): ?(?P=quote)"""
_MANIFEST_BYTES = 4096  # how far `data` may lie from `kind`
_NEAR_BYTES = 160  # how far from a hint a pair may begin, and its value


def redact_pairs(data: bytes, hints: Iterator[Span]) -> bytes:
    """`hints` are in order, and cover the name of each pair."""
    spans: list[Span] = []
    done = 0
    for start, end in hints:
        if end > done:
            found = [*_named(data, max(start - _NEAR_BYTES, 0), end), *_manifest(data, start, end)]
            done = max([done, *(last for _, last in found)])
            spans += found
    changes, done = [], 0
    for start, end in sorted(set(spans)):
        if start >= done:
            changes.append((start, done := end, MARK))
    return replace(data, changes)


@cache
def _pattern(template: str) -> re.Pattern[bytes]:
    while part := re.search(r"SPACE|QUOTE|NEXT|CHAR|WORDS?|NAME|GAP|START", template):
        template = template.replace(part[0], f"(?:{_PARTS[part[0]]})", 1)
    return re.compile(template.encode())


def _named(data: bytes, start: int, end: int) -> Iterator[Span]:
    for template in (*_PAIRS, _BLOCK):
        pattern = _pattern(template)
        for near in pattern.finditer(data, start, end + _NEAR_BYTES):
            pair = pattern.match(data, near.start()) or near  # the value may be longer than that
            group = "bare" if pair.groupdict().get("bare") else "value"
            if template == _BLOCK:
                yield from _block_lines(data, pair)
            elif is_secret_field(pair["name"], pair[group]):
                yield pair.span(group)


def _block_lines(data: bytes, block: re.Match[bytes]) -> Iterator[Span]:
    line = _pattern(_BLOCK_LINE).match(data, block.end())
    if not line or not (line["value"] == MARK or is_secret_field(block["name"], line["value"])):
        return
    while line and line["indent"] == block["indent"]:
        yield line.span("value")
        line = _pattern(_BLOCK_LINE).match(data, line.end())


def _manifest(data: bytes, start: int, end: int) -> Iterator[Span]:
    """Every value of a Kubernetes Secret. `kubectl get` prints them before the kind."""
    if not (kind := _pattern(_MANIFEST).search(data, start, end + 1)):
        return
    first, last = max(kind.start() - _MANIFEST_BYTES, 0), kind.end() + _MANIFEST_BYTES
    others = _pattern(_OTHER_DOCUMENT)
    first = max([first, *(x.end() for x in others.finditer(data, first, kind.start()))])
    last = found.start() if (found := others.search(data, kind.end(), last)) else last
    for section in _pattern(_DATA).finditer(data, first, last):
        template = _JSON_ENTRY + "(?P<value>WORDS)(?P=quote)" if section["quote"] else _YAML_ENTRY
        at = section.end()
        while entry := _pattern(template).match(data, at):
            if section["quote"] and entry["quote"] != section["quote"]:
                break
            group = "more" if entry.groupdict().get("more") else "value"
            if len(entry[group] or "") >= 4 and not is_placeholder(entry[group]):
                yield entry.span(group)
            at = entry.end()
