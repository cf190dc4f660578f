"""Small tools for records, shared by the agents' modules."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from lore_parsers.agent import Record
from lore_parsers.events import Event, Skipped

# What a record of an unexpected shape raises in code written for the expected one.
SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)

OUTPUT_END_CHARS = 500
_GAP = "\n[…]\n"
_MAX_TRIMMED_CHARS = 10_000  # both ends and twenty telling lines, which need no second trimming
_MOST_TOKENS = 1 << 40
_NAME_REACH_CHARS = 80
_NAMES_A_SECRET = re.compile(r"pass|pwd|secret|token|key|auth|bearer|cred|cookie| -[up] ", re.I)
_TELLING_LINE = re.compile(
    r"\n(\[[^\n]{1,120} [0-9a-f]{7,64}\] .{0,200}|Success\. Updated .{0,200})"
)


def string(value: object) -> str:
    """A text that may be absent."""
    if value is not None and not isinstance(value, str):
        raise TypeError("expected a string")
    return value or ""


def is_blank(identifier: str) -> bool:
    """Exports blank some ids."""
    return not identifier or "REDACTED" in identifier


def text_of(content: Any) -> str:
    """The text in a message's or a result's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join([block["text"] for block in content or () if block["type"] == "text"])


def drop(value: object, *names: str) -> None:
    if isinstance(value, dict):
        for name in names:
            value.pop(name, None)


def timestamp(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def trim_output(text: str) -> str:
    """Both ends of a tool's output, and the lines between that report a commit or a patch.

    Cuts fall between words, since half a secret would escape redaction.
    """
    if len(text) <= 3 * OUTPUT_END_CHARS or (len(text) <= _MAX_TRIMMED_CHARS and _GAP in text):
        return text
    head, tail = text[:OUTPUT_END_CHARS], text[-OUTPUT_END_CHARS:]
    head = head[: max(head.rfind("\n"), 0) or max(head.rfind(" "), 0)]
    tail = tail[tail.find("\n") + 1 :] if "\n" in tail else _end_of_line(text)
    telling = _TELLING_LINE.findall(text, len(head), len(text) - len(tail))[:20]
    return "\n".join([head, *telling]) + _GAP + tail


def is_trimmed(output: str) -> bool:
    return _GAP.rstrip() in output


def _end_of_line(text: str) -> str:
    """The last words of a long line. A secret is known by its name, so none is parted from that."""
    cut = len(text) - OUTPUT_END_CHARS
    while cut := text.find(" ", cut) + 1:
        if not _NAMES_A_SECRET.search(text, cut - _NAME_REACH_CHARS, cut):
            return text[cut:]
    return ""


def token_count(usage: object, name: str) -> int:
    """Zero for whatever is not a plausible count."""
    number = usage.get(name) if isinstance(usage, dict) else 0
    return number if type(number) is int and 0 <= number < _MOST_TOKENS else 0


def parse_each(
    records: Iterable[Record], parse: Callable[[Record], Iterable[Event]]
) -> Iterator[Event]:
    """Apply `parse` to every record, so that a malformed one costs only itself."""
    for record in records:
        try:
            yield from parse(record)
        except SHAPE_ERRORS:
            yield Skipped(reason="malformed record")


def unknown(kind: object) -> Skipped:
    return Skipped(reason=f"unknown record type {str(kind)[:40]}")


def append_unseen(
    kept: Iterable[Record], fresh: Iterable[Record], identity: Callable[[Record], Hashable]
) -> Iterator[Record]:
    """All that was kept, then what is new. A record that occurs twice is kept twice."""
    seen: Counter[Hashable] = Counter()
    for record in kept:
        seen[identity(record)] += 1
        yield record
    for record in fresh:
        seen[key := identity(record)] -= 1
        if seen[key] < 0:
            yield record


def replace_same(
    kept: Iterable[Record], fresh: Iterable[Record], identity: Callable[[Record], Hashable]
) -> Iterator[Record]:
    """For records that change in place: a fresh one takes the place of its earlier self."""
    found: dict[tuple[Hashable, int], Record] = {}
    for records in (kept, fresh):
        seen: Counter[Hashable] = Counter()
        for record in records:
            seen[key := identity(record)] += 1
            found[key, seen[key]] = record
    return iter(found.values())


def merge_by_id(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    """An `Agent.merge`. What the agent has deleted since stays."""
    return replace_same(kept, fresh, lambda x: str(x.get("id") or x.get("uuid") or x))
