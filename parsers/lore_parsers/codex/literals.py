"""Splits JavaScript into tokens and works out the expressions that are plain data.

Nothing is run. A value that depends on anything else is None.
"""

import re
from typing import Any

import orjson

Scope = dict[str, Any]

_MAX_TEXT_CHARS = 16 * 1024 * 1024
_HOLE = r"\$\{(?:[^{}]|\{[^{}]*+\})*+\}"
_TOKEN = re.compile(
    rf"""(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))*+
    ( "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
    | `(?:[^`\\$]++|\\.|{_HOLE}|\$)*+`?
    | (?:(?<=[(,=:!&|])|(?<=[(,=:!&|]\s))/(?:[^/\\\[\n]|\\.|\[[^\]\n]{{0,200}}\]){{1,500}}+/
    | [\w$]++ | => | [=!<>]=+ | \+= | \S | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_PART = re.compile(rf"((?:[^\\$]++|\\.|(?!{_HOLE})\$)++)|({_HOLE})", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_OPERATORS = frozenset("?|&*-/%<>") | {"==", "===", "!=", "!==", "<=", ">="}


class Tokens:
    def __init__(self, source: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(source)
        self._partners: dict[int, int] = {}
        opened: list[int] = []
        for index, token in enumerate(self._tokens):
            if token in _OPENERS:
                opened.append(index)
            elif token in _CLOSERS and opened:
                self._partners[opened.pop()] = index

    def __len__(self) -> int:
        return len(self._tokens)

    def __getitem__(self, index: int) -> str:
        return self._tokens[index] if 0 <= index < len(self._tokens) else ""

    def match(self, index: int, *expected: str) -> bool:
        return tuple(self._tokens[index : index + len(expected)]) == expected

    def after(self, index: int) -> int:
        """The index after this token or, if it opens a bracket, after the closing one."""
        return self._partners.get(index, index) + 1

    def items(self, opener: int) -> list[int]:
        """Where each of the comma-separated items in a bracket starts."""
        index, end = opener + 1, self.after(opener) - 1
        starts = []
        while index < end:
            if index == opener + 1 or self[index - 1] == ",":
                starts.append(index)
            index = self.after(index)
        return starts

    def value(self, index: int, scope: Scope) -> Any:
        value, index = self._term(index, scope)
        while self[index] == "+":
            right, index = self._term(index + 1, scope)
            value = concatenate([value, right])
        return None if self[index] in _OPERATORS else value

    def _term(self, index: int, scope: Scope) -> tuple[Any, int]:
        if self.match(index, "String", ".", "raw") and self[index + 3].startswith("`"):
            value, index = _template(self[index + 3], scope, raw=True), index + 4
        elif self.match(index, "JSON", ".", "stringify", "("):
            value, index = _quoted(self.value(index + 4, scope)), self.after(index + 3)
        else:
            value, index = self._atom(index, scope), self.after(index)
        while self[index] in (".", "[", "("):
            value, index = self._suffix(value, index, scope)
        return value, index

    def _atom(self, index: int, scope: Scope) -> Any:
        token = self[index]
        if token.startswith(('"', "'")):
            return _unescape(token[1:-1])
        if token.startswith("`"):
            return _template(token, scope, raw=False)
        if token == "(":
            return self.value(index + 1, scope)
        if token == "[":
            return [self.value(start, scope) for start in self.items(index)]
        if token == "{":
            return {
                self[start].strip("\"'"): self.value(start + 2 * (self[start + 1] == ":"), scope)
                for start in self.items(index)
            }
        return int(token) if token.isdecimal() and len(token) < 20 else scope.get(token)

    def _suffix(self, value: Any, index: int, scope: Scope) -> tuple[Any, int]:
        if self[index] == "[":
            return member(value, self.value(index + 1, scope)), self.after(index)
        if self[index] == "(":
            return None, self.after(index)
        if self[index + 2] != "(":
            return member(value, self[index + 1]), index + 2
        arguments = [self.value(start, scope) for start in self.items(index + 2)]
        return _method(value, self[index + 1], arguments), self.after(index + 2)


def member(value: Any, name: Any) -> Any:
    if isinstance(value, dict) and isinstance(name, str):
        return value.get(name)
    if isinstance(value, list) and isinstance(name, int) and name < len(value):
        return value[name]
    return None


def concatenate(parts: list[Any], separator: str = "") -> str | None:
    if not all(isinstance(part, str) for part in parts):
        return None
    size = sum(map(len, parts)) + len(separator) * len(parts)
    return separator.join(parts) if size <= _MAX_TEXT_CHARS else None


def _method(value: Any, name: str, arguments: list[Any]) -> Any:
    match value, name, arguments:
        case list(), "join", [str(separator)]:
            return concatenate(value, separator)
        case str(), "trim", []:
            return value.strip()
        case str(), "replaceAll", [str(old), str(new)] if old:
            return concatenate(list(value.split(old)), new)
    return None


def _quoted(value: Any) -> str | None:
    return orjson.dumps(value).decode() if isinstance(value, str) else None


def _template(token: str, scope: Scope, raw: bool) -> str | None:
    parts = []
    for text, hole in _TEMPLATE_PART.findall(token[1:-1]):
        value = Tokens(hole[2:-1]).value(0, scope) if hole else text if raw else _unescape(text)
        parts.append(str(value) if isinstance(value, int) else value)
    return concatenate(parts)


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    # Going through UTF-16 joins the halves of a pair, as JavaScript does.
    units = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")
