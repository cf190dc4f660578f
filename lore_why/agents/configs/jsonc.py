"""Edits JSON, with or without comments, and leaves every other character as it was.

Removing what was inserted gives the earlier text back.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_BLANK = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*+")
_SCALAR = re.compile(rf"{_STRING}|true|false|null|-?\d[\d.eE+-]*")


@dataclass
class _Node:
    value: Any
    start: int
    end: int = 0
    entry: int = 0  # where its key starts, or it does if it has none
    comma: int | None = None  # the one after it
    children: dict[str | int, "_Node"] = field(default_factory=dict)


class _Parser:
    def __init__(self, text: str, trailing_commas: bool) -> None:
        self.text, self.at, self.trailing_commas = text, 0, trailing_commas

    def document(self) -> _Node:
        root = self._value()
        if self._peek():
            raise self._error("Text after the end")
        return root

    def _peek(self) -> str:
        blank = _BLANK.match(self.text, self.at)
        self.at = blank.end() if blank else self.at
        return self.text[self.at : self.at + 1]

    def _value(self) -> _Node:
        if (first := self._peek()) in ("{", "["):
            return self._container(first == "{")
        if not (found := _SCALAR.match(self.text, self.at)):
            raise self._error("Expected a value")
        try:
            node = _Node(json.loads(found[0]), self.at, found.end())
        except ValueError:
            raise self._error("A malformed string or number") from None
        self.at = node.end
        return node

    def _container(self, is_object: bool) -> _Node:
        node, closer = _Node(None, self.at), "}" if is_object else "]"
        self.at += 1
        child = None
        while self._peek() != closer:
            if child and child.comma is None:
                raise self._error(f"Expected a comma or {closer}")
            entry = self.at
            key = self._key(node) if is_object else len(node.children)
            child = node.children[key] = self._value()
            child.entry = entry
            if self._peek() == ",":
                child.comma = self.at
                self.at += 1
        if child and child.comma is not None and not self.trailing_commas:
            raise self._error(f"A comma before {closer}")
        node.end = self.at = self.at + 1
        values = {key: child.value for key, child in node.children.items()}
        node.value = values if is_object else list(values.values())
        return node

    def _key(self, parent: _Node) -> str:
        if self._peek() != '"':
            raise self._error("Expected a key in double quotes")
        key = str(self._value().value)
        if key in parent.children:
            raise self._error(f"The key {key} is repeated")
        if self._peek() != ":":
            raise self._error("Expected a colon")
        self.at += 1
        return key

    def _error(self, message: str) -> ValueError:
        return json.JSONDecodeError(message, self.text, self.at)


class JsonDocument:
    """Raises ValueError for text that is not an object, or has another shape than an edit needs."""

    def __init__(self, text: str, *, trailing_commas: bool = False) -> None:
        self._trailing_commas = trailing_commas
        self._load("{}\n" if not text.strip() else text)
        if not isinstance(self._root.value, dict):
            raise ValueError("it does not hold a JSON object")
        indented = re.search(r'\n([ \t]+)"', text)
        self._step = indented[1] if indented else "  "

    def get(self, *keys: str | int) -> Any:
        node = self._find(keys)
        return node.value if node else None

    def has(self, *keys: str | int) -> bool:
        return self._find(keys) is not None

    @property
    def has_comments(self) -> bool:
        return any(found[0] == "/" for found in re.findall(f"{_STRING}|{_COMMENT}", self.text))

    def put(self, keys: Sequence[str], value: object) -> None:
        """Add a member that is not there yet, and any objects on the way to it."""
        if not (parent := self._find(keys[:-1])):
            return self.put(keys[:-1], {keys[-1]: value})
        if not isinstance(parent.value, dict):
            raise ValueError(f"{'.'.join(keys[:-1])} is not an object")
        return self._insert(parent, f"{json.dumps(keys[-1])}: ", value)

    def append(self, keys: Sequence[str], value: object) -> None:
        if not (array := self._find(keys)):
            return self.put(keys, [value])
        if not isinstance(array.value, list):
            raise ValueError(f"{'.'.join(keys)} is not a list")
        return self._insert(array, "", value)

    def remove(self, keys: Keys) -> None:
        """Also each object or list that this leaves with nothing in it, not even a comment."""
        parent, node = self._find(keys[:-1]), self._find(keys)
        assert parent
        assert node
        cuts = [(self._start_with_blanks(node), node.end)]
        siblings = list(parent.children.values())
        comma = node.comma if node.comma is not None or len(siblings) < 2 else siblings[-2].comma
        if comma is not None:
            cuts.append((comma, comma + 1))
        text = self.text
        for start, end in sorted(cuts, reverse=True):
            text = text[:start] + text[end:]
        self._load(text)
        if len(keys) > 1 and self._is_bare(keys[:-1]):
            self.remove(keys[:-1])

    def _is_bare(self, keys: Keys) -> bool:
        node = self._find(keys)
        return node is not None and not self.text[node.start + 1 : node.end - 1].strip()

    def _start_with_blanks(self, node: _Node) -> int:
        """A line break stays if it is all that keeps what follows out of a comment."""
        before = self.text[: node.entry].rstrip()
        after_comment = "//" in re.sub(_STRING, "", before.rpartition("\n")[2])
        followed = self.text[node.end :].partition("\n")[0].strip(" ,\r\t")
        return node.entry if after_comment and followed else len(before)

    def _insert(self, parent: _Node, label: str, value: object) -> None:
        text, last = self.text, next(reversed(parent.children.values()), None)
        place = len(text[: parent.end - 1].rstrip())
        outer = self._indent(parent.start)
        if last and "\n" not in text[parent.start : parent.end]:
            entry = f" {label}{json.dumps(value)}"
        else:
            own_line = last and "\n" in text[parent.start : last.entry]
            inner = self._indent(last.entry) if last and own_line else outer + self._step
            entry = f"\n{label}{json.dumps(value, indent=self._step)}".replace("\n", f"\n{inner}")
            if not last and "\n" not in text[place : parent.end]:
                entry += f"\n{outer}"
        if last and last.comma is not None:
            entry += ","
        text = text[:place] + entry + text[place:]
        if last and last.comma is None:
            text = f"{text[: last.end]},{text[last.end :]}"
        self._load(text)

    def _indent(self, place: int) -> str:
        line = self.text[self.text.rfind("\n", 0, place) + 1 : place]
        return line[: len(line) - len(line.lstrip())]

    def _find(self, keys: Keys) -> _Node | None:
        node: _Node | None = self._root
        for key in keys:
            node = node.children.get(key) if node else None
        return node

    def _load(self, text: str) -> None:
        self.text = text
        self._root = _Parser(text, self._trailing_commas).document()
