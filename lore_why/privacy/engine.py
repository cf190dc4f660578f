"""Applies a set of rules to text and to JSON.

Rules see one line at a time, so a line comes out the same wherever it stands. A quoted string is
decoded before the rules see it, which is how JSON at any depth stays valid.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, Protocol

import re2

from lore_why.privacy.shapes import MARK

Span = tuple[int, int]

_MAX_NESTING = 12
_MAX_ROUNDS = 4
_SHORT_LINE_BYTES = 1000
_INSIDE = rb'[^"\\]*+(?:\\.[^"\\]*+)*+'
# A string, or a key and its string. The last quote is optional to keep the search linear.
_STRING = re.compile(rb'"(%s)(?:"[ \t]*+:[ \t]*+"(%s))?("[ \t]*+:|"|)' % (_INSIDE, _INSIDE))
_JSON_LINE = re.compile(
    rb'[-+ \t]*+(?:"%s"|[\s\d{}\[\],:.eE+-]|true|false|null)*+' % _INSIDE,
)


class SecretRules(Hashable, Protocol):
    covers_keys: bool  # in JSON, as well as values

    def hint(self, data: bytes, start: int) -> Span | None:
        """The next place that may hold a secret, in text or in JSON."""

    def secrets(self, line: bytes) -> Iterable[Span]:
        """The secrets in one line."""

    def hides(self, key: bytes, value: bytes) -> bool:
        """Whether a value in JSON is a secret because of its key."""

    def spares(self, key: bytes, value: bytes) -> bool:
        """Whether a record needs this value as it is."""


def compile_linear(pattern: str, *, unicode: bool = False) -> Any:
    """An RE2 expression over bytes. Raises `re2.error`."""
    return re2.compile(pattern.encode(), _options(unicode))


def compile_set(patterns: Iterable[str]) -> Any:
    """Its `Match` gives the numbers of the patterns that occur, in one pass."""
    found = re2.Set.SearchSet(_options(unicode=False))
    for pattern in patterns:
        found.Add(pattern.encode())
    found.Compile()
    return found


def _options(unicode: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 64 << 20
    if not unicode:
        options.encoding = re2.Options.Encoding.LATIN1
    return options


def replace(data: bytes, changes: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Apply changes that are in order and do not overlap."""
    pieces: list[bytes | memoryview] = []
    whole, done = memoryview(data), 0
    for start, end, text in changes:
        pieces += [whole[done:start], text]
        done = end
    return b"".join([*pieces, whole[done:]]) if pieces else data


def redact_text(rules: SecretRules, data: bytes, depth: int = 0) -> bytes:
    changes = []
    for start, end, _ in _hinted_lines(rules, data):
        line = data[start:end].rstrip(b"\r")
        redact = _redact_short_line if len(line) < _SHORT_LINE_BYTES else _redact_line
        if (clean := redact(rules, line, depth)) != line:
            changes.append((start, start + len(line), clean))
    return replace(data, changes)


def redact_records(rules: SecretRules, data: bytes) -> bytes:
    changes = []
    for start, end, hint in _hinted_lines(rules, data):
        record = data[start:end]
        strings = _hinted_strings(rules, record, (hint[0] - start, hint[1] - start))
        for first, last, text in _string_changes(rules, strings, 0):
            changes.append((start + first, start + last, text))
    return replace(data, changes)


def _hinted_lines(rules: SecretRules, data: bytes) -> Iterator[tuple[int, int, Span]]:
    position = 0
    while position < len(data) and (hint := rules.hint(data, position)):
        inside = hint[0] + (data[hint[0] : hint[0] + 1] == b"\n")
        start = data.rfind(b"\n", 0, inside) + 1
        end = data.find(b"\n", inside)
        end = len(data) if end < 0 else end
        yield start, end, hint
        position = end  # a hint may need the line break before it


def _hinted_strings(rules: SecretRules, record: bytes, hint: Span) -> Iterator[re.Match[bytes]]:
    for string in _STRING.finditer(record):
        if string.end() <= hint[0]:
            continue
        if not (string[2] and rules.spares(string[1], string[2])):
            yield string
        if hint[1] <= string.end():
            if not (following := rules.hint(record, string.end())):
                return
            hint = following


def _string_changes(
    rules: SecretRules, strings: Iterable[re.Match[bytes]], depth: int
) -> Iterator[tuple[int, int, bytes]]:
    for string in strings:
        for group in _groups(rules, string):
            if (value := _decode(string[group])) is None:
                continue
            if depth > _MAX_NESTING or (group == 2 and rules.hides(string[1], value)):
                clean = b"\n".join(line and MARK for line in value.split(b"\n"))
            else:
                clean = redact_text(rules, value, depth + 1)
            if clean != value:
                was_escaped = b"\\" in string[group]
                yield *string.span(group), _encode(clean) if was_escaped else clean


def _groups(rules: SecretRules, string: re.Match[bytes]) -> list[int]:
    """Which parts of a match of `_STRING` the rules apply to."""
    groups = [1] if string[2] is None else [1, 2]
    if not string[3]:  # never closed
        return []
    if rules.covers_keys:
        return groups
    return groups[-1:] if string[3] == b'"' else []


def _decode(inside: bytes) -> bytes | None:
    if b"\\" not in inside:
        return inside
    import orjson  # most text needs none, and it takes as long to load as the rules

    try:
        text: str = orjson.loads(b'"%s"' % inside)
    except orjson.JSONDecodeError:
        return None
    return text.encode()


def _encode(value: bytes) -> bytes:
    import orjson

    return orjson.dumps(value.decode(errors="replace"))[1:-1]


def _redact_line(rules: SecretRules, line: bytes, depth: int) -> bytes:
    """Hiding one secret can change how its neighbour reads, so repeat until nothing changes."""
    for _ in range(_MAX_ROUNDS):
        if (clean := _redact_once(rules, line, depth)) == line:
            return line
        line = clean
    return line[: len(line) - len(line.lstrip(b"+- \t"))] + MARK


# The same line comes back in an edit's input, its patch, its output and its commit.
_redact_short_line = lru_cache(maxsize=4096)(_redact_line)


def _redact_once(rules: SecretRules, line: bytes, depth: int) -> bytes:
    if b'"' in line:
        strings = list(_STRING.finditer(line))
        if _JSON_LINE.fullmatch(line) and all(map(_is_json, strings)):
            return replace(line, _string_changes(rules, strings, depth))
        escaped = (string for string in strings if b"\\" in string[0])
        line = replace(line, _string_changes(rules, escaped, depth))
    return _hide(line, rules.secrets(line))


def _is_json(string: re.Match[bytes]) -> bool:
    return all(_decode(inside) is not None for inside in string.group(1, 2) if inside)


def _hide(line: bytes, secrets: Iterable[Span]) -> bytes:
    """Secrets that overlap each other or an earlier mark become one mark."""
    if not (spans := list(secrets)):
        return line
    spans += [mark.span() for mark in re.finditer(re.escape(MARK), line)]
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return replace(line, ((start, end, MARK) for start, end in merged))
