"""Makes untrusted text safe and short enough to show."""

import re
import time

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
# Controls other than tab and newline, and the marks that reorder text.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey."""
    if text.isprintable():
        return text
    text = re.sub(f"{_ESCAPE_SEQUENCE}|{_CONTROL}", "", text)
    return text.encode("utf-8", "replace").decode()


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, cut between words where possible."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit * 2 // 3, limit)
    return text[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_within(path: str, place: str) -> bool:
    """Whether it is that file, or in that folder. The root is the empty string."""
    return not place or path == place or path.startswith(f"{place}/")


def iso_time(seconds: float) -> str:
    """The spelling of a moment in JSON."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(max(seconds, 0), 2**35 / 2)))


def local_time(iso: str, *, clock: bool = False) -> str:
    """An `iso_time` as the user's own date, with the time of day if asked."""
    from datetime import datetime

    moment = datetime.fromisoformat(iso)
    if moment.year > 1970:  # Windows cannot convert moments near the epoch
        moment = moment.astimezone()
    return moment.strftime("%Y-%m-%d %H:%M" if clock else "%Y-%m-%d")


def json_text(value: object, *, indent: int | None = None) -> str:
    """JSON for dataclasses and plain values, with nothing in it that a terminal would obey."""
    import json

    def fields(item: object) -> object:
        names = getattr(item, "__dataclass_fields__", None)
        if names is None:
            raise TypeError(f"{type(item).__name__} has no JSON form")
        return {name: getattr(item, name) for name in names}

    text = json.dumps(value, default=fields, ensure_ascii=False, indent=indent)
    if text.isascii():
        return text
    return re.sub(f"{_CONTROL}|[\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def spelled_ranges(lines: list[int], most: int | None = None) -> str:
    """Such as `3-5,9`."""
    ranges = line_ranges([(line, line) for line in lines])
    spelled = [f"{first}-{last}" if last > first else str(first) for first, last in ranges[:most]]
    return ",".join(spelled + ["…"] * (len(spelled) < len(ranges)))


def line_ranges(spans: list[tuple[int, int]]) -> list[list[int]]:
    """Sorted, with neighbours joined."""
    ranges: list[list[int]] = []
    for first, last in sorted(spans):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1][1] = max(ranges[-1][1], last)
        else:
            ranges.append([first, last])
    return ranges


def id_as_word(session_id: str) -> str:
    """An id that is a date and time, spelled so that a shell takes it and `:TURN` can follow."""
    return session_id.replace(" ", "T").replace(":", ".")


def id_from_word(word: str) -> str:
    is_time = word[4:11:3] == "--T" and word[:4].isdecimal()
    return word.replace("T", " ", 1).replace(".", ":") if is_time else word
