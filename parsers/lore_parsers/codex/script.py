"""Finds the tool calls in a code-mode script, by reading it and never by running it."""

from collections.abc import Iterator
from typing import Any

from lore_parsers.codex.literals import Scope, Tokens, concatenate, member

_MAX_STEPS = 200_000

ToolCall = tuple[str, Any]


def tool_calls(source: str) -> list[ToolCall]:
    """Each `tools.name(argument)` in order. An argument that is computed is empty."""
    tokens = Tokens(source)
    return list(_Script(tokens).calls(0, len(tokens), {}))


class _Script:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._steps = 0

    def calls(self, index: int, end: int, scope: Scope) -> Iterator[ToolCall]:
        tokens = self._tokens
        while index < end and self._steps < _MAX_STEPS:
            self._steps += 1
            name, following = tokens[index], tokens[index + 1]
            if (name in ("for", "[") or following == ".") and (loop := self._loop(index, scope)):
                pattern, values, body, index = loop
                for value in values if isinstance(values, list) else [None]:
                    scope |= self._bind(pattern, value)
                    yield from self.calls(body, index, scope)
                if not isinstance(values, list):
                    self._forget_assigned(body, index, scope)
                continue
            if name == "tools" and following == "." and tokens[index + 3] == "(":
                argument = tokens.value(index + 4, scope)
                yield tokens[index + 2], argument if isinstance(argument, str | dict) else ""
            elif following == "=" and tokens[index - 1] != ".":
                scope[name] = tokens.value(index + 2, scope)
            elif following == "+=":
                scope[name] = concatenate([scope.get(name), tokens.value(index + 2, scope)])
            elif isinstance(scope.get(name), list) and tokens.match(index + 1, ".", "push", "("):
                pushed = [tokens.value(start, scope) for start in tokens.items(index + 3)]
                scope[name] = scope[name] + pushed
            index += 1

    def _loop(self, index: int, scope: Scope) -> tuple[int, Any, int, int] | None:
        """For `for (… of …)` and `….map(…)`: the variable, its values, the body's start and end."""
        tokens = self._tokens
        if tokens.match(index, "for", "(") and tokens[tokens.after(index + 3)] == "of":
            body = end = tokens.after(index + 1)
            while tokens[body] != "{" and tokens[end] not in (";", "}", ""):
                end = tokens.after(end)
            self._steps += end - body
            values = tokens.value(tokens.after(index + 3) + 1, scope)
            return index + 3, values, body, max(end, tokens.after(body))
        dot = tokens.after(index)
        if tokens.match(dot, ".", "map", "(") or tokens.match(dot, ".", "forEach", "("):
            start = dot + 3 + (tokens[dot + 3] == "async")
            if tokens[tokens.after(start)] == "=>":
                values = scope.get(tokens[index])
                if tokens[index] == "[":
                    values = [tokens.value(item, scope) for item in tokens.items(index)]
                pattern = start + (tokens[start] == "(")
                return pattern, values, tokens.after(start) + 1, tokens.after(dot + 2)
        return None

    def _bind(self, pattern: int, value: Any) -> Scope:
        tokens = self._tokens
        names = [tokens[start] for start in tokens.items(pattern)]
        if tokens[pattern] == "[":
            return {name: member(value, number) for number, name in enumerate(names)}
        if tokens[pattern] == "{":
            return {name: member(value, name) for name in names}
        return {tokens[pattern]: value}

    def _forget_assigned(self, start: int, end: int, scope: Scope) -> None:
        """What a loop over unknown values changed is no longer known."""
        tokens = self._tokens
        for index in range(start, end):
            if tokens[index + 1] in ("=", "+=") or tokens.match(index + 1, ".", "push"):
                scope.pop(tokens[index], None)
