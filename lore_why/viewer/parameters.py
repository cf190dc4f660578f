"""Reads a request's parameters, and says what is wrong with a bad one."""

from collections.abc import Mapping

from lore_why.browse.contributions import seconds
from lore_why.errors import LoreError
from lore_why.notes.dates import read_moment

_LARGEST = 10**9


class BadParameterError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "invalid")


class Parameters:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def optional(self, name: str) -> str | None:
        value = self._values.get(name)
        if value and "\0" in value:
            raise BadParameterError(f"{name} holds a NUL character; remove it.")
        return value

    def text(self, name: str) -> str:
        if value := self.optional(name):
            return value
        raise BadParameterError(f"This route needs the parameter {name}; add it.")

    def folder(self) -> str | None:
        folder = self.optional("folder")
        return folder and folder.strip("/")

    def number(self, name: str, default: int | None, least: int, most: int = _LARGEST) -> int:
        if default is not None and not self.optional(name):
            return default
        value = self.text(name)
        if value.isdecimal() and len(value) < 12 and least <= int(value) <= most:
            return int(value)
        raise BadParameterError(f"{name} must be a whole number from {least} to {most}.")

    def flag(self, name: str) -> bool:
        return self.optional(name) in ("1", "true")

    def limit(self, default: int, most: int) -> int:
        return self.number("limit", default, 1, most)

    def page(self, default: int, most: int) -> tuple[int, int]:
        return self.number("offset", 0, 0), self.limit(default, most)

    def until(self) -> int | None:
        text = self.optional("until")
        try:
            return seconds(read_moment(text, end_of_day=True)) if text else None
        except LoreError as error:
            raise BadParameterError(str(error)) from error
