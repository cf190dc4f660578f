"""Finds the tool calls in a code-mode script, by working out its plain data and never running it.

A value that depends on anything else is None.
"""

import ast
from contextlib import suppress
from typing import Any

import orjson

from lore_parsers.syntax import javascript

_MAX_STEPS = 200_000
_CHARS_A_STEP = 2000
_ITEMS_A_STEP = 100
_MAX_TEXT_CHARS = 16 * 1024 * 1024

ToolCall = tuple[str, Any]


def tool_calls(source: str) -> list[ToolCall]:
    """Each `tools.name(argument)` in order. An argument that is computed is empty."""
    script = _Script()
    with suppress(RecursionError, _TooLongError):
        script.run(javascript.parse(source))
    return script.calls


class _TooLongError(Exception):
    """Following the script any further would stall a scan."""


class _Script:
    def __init__(self) -> None:
        self.calls: list[ToolCall] = []
        self._variables: dict[str, Any] = {}
        self._assigned: list[str] = []
        self._steps = 0

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    self._assign(name, self._value(value))
                case ast.For(ast.Name(name), values, body):
                    self._loop([name], self._value(values), body)
                case ast.Assign(_, value) | ast.Expr(value) | ast.Return(ast.expr() as value):
                    self._value(value)

    def _assign(self, name: str, value: Any) -> None:
        self._variables[name] = value
        self._assigned.append(name)

    def _loop(self, names: list[str], values: Any, body: Any) -> None:
        """Over unknown values the body is read once, and what it assigns is no longer known."""
        before = len(self._assigned)
        for value in values if isinstance(values, list) else [None]:
            self._spend(1 + len(names))
            self._variables |= dict.fromkeys(names) | dict.fromkeys(names[:1], value)
            self.run(body)
        if not isinstance(values, list):
            self._variables |= dict.fromkeys(self._assigned[before:])

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise _TooLongError

    def _concatenate(self, parts: list[Any], separator: str = "") -> str | None:
        self._spend(len(parts) // _ITEMS_A_STEP)
        if not all(isinstance(part, str) for part in parts):
            return None
        size = sum(map(len, parts)) + len(separator) * len(parts)
        if size > _MAX_TEXT_CHARS:
            return None
        self._spend(size // _CHARS_A_STEP)
        return separator.join(parts)

    def _value(self, node: ast.expr) -> Any:
        self._spend(1)
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self._variables.get(name)
            case ast.List(items):
                return [self._value(item) for item in items]
            case ast.Dict(keys, values):
                return {
                    self._value(k): self._value(v) for k, v in zip(keys, values, strict=True) if k
                }
            case ast.BinOp(left, _, right):
                return self._concatenate([self._value(left), self._value(right)])
            case ast.JoinedStr(parts):
                found = [self._value(part) for part in parts]
                return self._concatenate([str(x) if type(x) is int else x for x in found])
            case ast.Attribute(owner, name):
                return _member(self._value(owner), name)
            case ast.Subscript(owner, key):
                return _member(self._value(owner), self._value(key))
            case ast.Call(function, arguments):
                return self._call(function, arguments)
        return self._look_inside(node)

    def _look_inside(self, node: ast.expr) -> None:
        """A function is read once, where it is defined."""
        if isinstance(node, ast.Lambda):
            self._loop(_parameters(node), [None], node.body)
        elif isinstance(node, ast.Starred):
            self._value(node.value)

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> Any:
        match function, arguments:
            case ast.Attribute(owner, "map" | "forEach"), [ast.Lambda() as callback]:
                self._loop(_parameters(callback), self._value(owner), callback.body)
                return None
        subject = self._value(function.value if isinstance(function, ast.Attribute) else function)
        given = [self._value(argument) for argument in arguments]
        match function, subject, given:
            case ast.Attribute(ast.Name("tools"), tool), _, _:
                is_data = given and isinstance(given[0], str | dict)
                self.calls.append((tool, given[0] if is_data else ""))
            case ast.Attribute(ast.Name("JSON"), "stringify"), _, [str(text), *_]:
                return self._concatenate([orjson.dumps(text).decode()])
            case ast.Attribute(ast.Name(name), "push"), list(), _:
                self._spend(len(subject) // _ITEMS_A_STEP)
                self._assign(name, subject + given)
            case ast.Attribute(_, "join"), list(), [str(separator)]:
                return self._concatenate(subject, separator)
            case ast.Attribute(_, "trim"), str(), []:
                return self._concatenate([subject.strip()])
            case ast.Attribute(_, "replaceAll"), str(), [str(old), str(new)] if old:
                self._spend(len(subject) // _CHARS_A_STEP)
                return self._concatenate(subject.split(old), new)
        return None


def _parameters(function: ast.Lambda) -> list[str]:
    return [parameter.arg for parameter in function.args.args]


def _member(value: Any, name: Any) -> Any:
    if isinstance(value, dict) and isinstance(name, str):
        return value.get(name)
    if isinstance(value, list) and isinstance(name, int) and name < len(value):
        return value[name]
    return None
