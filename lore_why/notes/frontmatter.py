"""Markdown with YAML front matter, changed one key at a time so that all else stays as typed."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any

import yaml

from lore_why.errors import LoreError
from lore_why.files import decode_text, encoding_of

Value = str | int | list[str] | None

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_LINE_START = re.compile(r"^[ \xa0]*(?:(?:-|[\w-]+:)[ \xa0]+)?", re.MULTILINE)
_NULLS = ("", "~", "null")
# People write the names of the command line's flags.
_OTHER_NAMES = {"anchors": ("files", "anchor", "file"), "kind": ("type",)}


class BrokenFileError(LoreError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"In line {line} of the note: {message}", "damaged")
        self.line = line
        self.message = message


@dataclass(frozen=True)
class _Entry:
    value: str | list[str] | None  # None for anything but text or a list of texts
    line: int
    start: int  # of the key, in the front matter
    colon: int  # where the key ends
    end: int
    item_indent: int | None  # of a list with one item a line


class Document:
    """Keys are looked up without regard to letter case, `-` or `_`."""

    def __init__(self, data: bytes) -> None:
        self._encoding = encoding_of(data)
        text = _decode(data)
        self._newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
        text = re.sub(r"\r\n?", "\n", text)
        if conflict := _CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            raise BrokenFileError(line, "a merge left conflict markers; keep one side.")
        opening = _OPENING.match(text)
        closing = opening and _CLOSING.search(text, opening.end())
        if not opening or not closing:
            raise BrokenFileError(1, "no front matter; put it between two lines of ---.")
        self._opening, self._closing = opening[0], closing[0]
        self._rest = text[closing.end() :]
        self._read(text[opening.end() : closing.start()])

    @classmethod
    def new(cls, values: Mapping[str, Value], body: str) -> "Document":
        front = "".join(f"{key}:{_spell(value, 2)}\n" for key, value in values.items() if value)
        document = cls(f"---\n{front}---\n".encode())
        document.set_body(body)
        return document

    @property
    def body(self) -> str:
        return re.sub(r"\A\s*\n", "", self._rest).rstrip()

    def line(self, key: str) -> int:
        entry = self._entry(key)
        return entry.line if entry else 1

    def line_with(self, text: str, key: str) -> int:
        """The first line that has `text`, from that of `key` onwards."""
        lines = self._whole_text().lower().split("\n")
        start = self.line(key)
        return next((n for n, x in enumerate(lines, 1) if n >= start and text.lower() in x), start)

    def text(self, key: str) -> str:
        value = self._value(key)
        if not isinstance(value, str):
            raise BrokenFileError(self.line(key), f"{key} must be text; put it in quotes.")
        return value

    def items(self, key: str) -> list[str] | str:
        """A list, or the one text that stands in its place."""
        value = self._value(key)
        if value is None:
            raise BrokenFileError(self.line(key), f"{key} must be a list of texts; quote each.")
        return value

    def set_body(self, body: str) -> None:
        body = re.sub(r"\r\n?", "\n", body).strip("\n").rstrip()
        if body != self.body:
            self._closing = self._closing.rstrip("\n") + "\n"
            self._rest = f"\n{body}\n" if body else ""

    def set(self, key: str, value: Value) -> None:
        """Change, add or (with an empty value) remove one key."""
        front, entry = self._front, self._entry(key)
        if entry is None:
            front += f"{key}:{_spell(value, 2)}\n" if value else ""
        elif not value:
            front = front[: entry.start] + front[entry.end :].partition("\n")[2]
        elif isinstance(value, list) and entry.item_indent is not None:
            front = _with_items(front, entry, value)
        elif value != entry.value:
            front = front[: entry.colon] + ":" + _spell(value, None) + front[entry.end :]
        self._read(front)

    def to_bytes(self) -> bytes:
        text = self._whole_text().replace("\n", self._newline)
        return text.encode(self._encoding, "replace")

    def redact(self, redact: Callable[[str], str]) -> None:
        self._rest = redact(self._rest)
        # One value at a time: the mark left for a secret could read as YAML.
        for key, entry in list(self._entries.items()):
            if isinstance(entry.value, str) and entry.value:
                self.set(key, redact(entry.value))
        self._read(redact(self._front))

    def _whole_text(self) -> str:
        return self._opening + self._front + self._closing + self._rest

    def _entry(self, key: str) -> _Entry | None:
        for name in (_fold(key), *_OTHER_NAMES.get(key, ())):
            if name in self._entries:
                return self._entries[name]
        return None

    def _value(self, key: str) -> str | list[str] | None:
        entry = self._entry(key)
        return entry.value if entry else ""

    def _read(self, front: str) -> None:
        first_line = self._opening.count("\n") + 1
        try:
            self._entries = _entries(front, first_line)
        except yaml.YAMLError as error:
            mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
            if "block" in (getattr(error, "context", None) or ""):
                mark = getattr(error, "problem_mark", mark)  # the context is the whole mapping
            cause = getattr(error, "problem", None)
            message = f"not valid YAML ({cause}); put text that has : or * in quotes."
            message = message if cause else "the front matter has a control character; remove it."
            raise BrokenFileError(first_line + (mark.line if mark else 0), message) from error
        self._front = front


def _decode(data: bytes) -> str:
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BrokenFileError(line, "not UTF-8 text; save it as UTF-8.") from error


@lru_cache(256)
def _fold(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _entries(front: str, first_line: int) -> dict[str, _Entry]:
    """Read from events: they carry positions, and nothing is ever built from a tag or alias."""
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    spaced = _LINE_START.sub(lambda found: found[0].replace("\xa0", " "), front)
    events: Iterator[Any] = iter(list(yaml.parse(spaced, _LOADER))[2:-2])
    top = next(events, None)
    if top and (not isinstance(top, yaml.MappingStartEvent) or top.flow_style):
        raise BrokenFileError(first_line, "the front matter must be lines of `key: value`.")
    entries: dict[str, _Entry] = {}
    for key in takewhile(lambda event: not isinstance(event, yaml.MappingEndEvent), events):
        line = first_line + key.start_mark.line
        if not hasattr(key, "value"):
            raise BrokenFileError(line, "a key must be a plain word.")
        if _fold(key.value) in entries:
            raise BrokenFileError(line, f"{key.value} is given twice; keep one.")
        node = _node(events)
        block_list = isinstance(node[0], yaml.SequenceStartEvent) and not node[0].flow_style
        last = next(e for e in reversed(node) if not _ends_block(e))
        entries[_fold(key.value)] = _Entry(
            _plain_value(node),
            line,
            key.start_mark.index,
            key.end_mark.index,
            len(front[: last.end_mark.index].rstrip()),
            node[0].start_mark.column if block_list else None,
        )
    return entries


def _ends_block(event: Any) -> bool:
    """Such an event has no text, and lies past any comments that follow the block."""
    empty = event.end_mark.index == event.start_mark.index
    return empty and isinstance(event, yaml.CollectionEndEvent)


def _node(events: Iterator[Any]) -> list[Any]:
    node, depth = [], 0
    for event in events:
        node.append(event)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if not depth:
            break
    return node


def _plain_value(node: list[Any]) -> str | list[str] | None:
    is_list = isinstance(node[0], yaml.SequenceStartEvent)
    scalars = node[1:-1] if is_list else node
    if not all(isinstance(event, yaml.ScalarEvent) for event in scalars):
        return None
    texts = ["" if not e.style and e.value.lower() in _NULLS else e.value.strip() for e in scalars]
    return [text for text in texts if text] if is_list else texts[0]


def _spell(value: Value, item_indent: int | None) -> str:
    """What follows a key's colon."""
    if isinstance(value, list) and item_indent is not None:
        return "".join(f"\n{' ' * item_indent}-{_spell(item, None)}" for item in value)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", value):
        return f" {value}"
    is_list = isinstance(value, list)
    text: str = yaml.safe_dump(
        value if is_list else [value],
        allow_unicode=True,
        width=2**30,
        default_flow_style=is_list,
        default_style='"' if isinstance(value, str) and not value.isprintable() else None,
    )
    return " " + text.removeprefix("- ").rstrip("\n")


def _with_items(front: str, entry: _Entry, items: list[str]) -> str:
    """Rewrite a list of one item a line. Its comments stay, and so do the lines of kept items."""
    end = front.index("\n", entry.end)
    lines = front[entry.colon : end].split("\n")
    slots = [n for n, line in enumerate(lines) if re.match(r"\s*- +[^\s#]", line)]
    old = entry.value or []
    folded = any(x.strip()[:1] not in "#" for n, x in enumerate(lines) if n and n not in slots)
    if folded or len(slots) != len(old):
        return front[: entry.colon] + ":" + _spell(items, entry.item_indent) + front[end:]
    typed = {item: lines[slot] for item, slot in zip(old, slots, strict=True)}
    new = iter(typed.get(item) or _spell([item], entry.item_indent)[1:] for item in items)
    kept = [next(new, None) if n in slots else line for n, line in enumerate(lines)]
    text = "\n".join([*(line for line in kept if line is not None), *new])
    return front[: entry.colon] + text + front[end:]
