"""One setting in a TOML file.

Whole lines are added and cut where that works: an editing library takes the comment above the next
table for part of the last one. Each attempt is parsed, to be sure that nothing else has changed.
"""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lore_why.agents.configs.parts import Part


@dataclass(frozen=True)
class TomlMember(Part):
    table: str
    key: str
    value: object
    replaces: bool = False

    def is_theirs(self, text: str) -> bool:
        return not self.replaces and self._split(text)[0] not in (None, self.value)

    def add(self, text: str) -> str:
        if self.is_theirs(text) or self._split(text)[0] == self.value:
            return text
        return self._first_safe(text, self._additions(text), self.value)

    def remove(self, text: str) -> str:
        if self._split(text)[0] != self.value:
            return text
        return self._first_safe(text, self._removals(text), None)

    def _additions(self, text: str) -> Iterator[str]:
        import tomlkit

        yield f"{text}\n{self._lines()}" if text else self._lines()
        document: Any = tomlkit.parse(text)
        document[self.table][self.key] = self.value
        yield tomlkit.dumps(document)

    def _removals(self, text: str) -> Iterator[str]:
        import tomlkit

        lines = self._lines()
        for cut in (f"\n{lines}", lines, lines.partition("\n")[2]):
            yield text.replace(cut, "", 1)
        document: Any = tomlkit.parse(text)
        del document[self.table][self.key]
        yield tomlkit.dumps(document)

    def _lines(self) -> str:
        import tomlkit

        return tomlkit.dumps({self.table: {self.key: self.value}})

    def _first_safe(self, old: str, attempts: Iterator[str], value: object) -> str:
        wanted = value, self._split(old)[1]
        for new in attempts:
            with suppress(ValueError):
                if self._split(new) == wanted:
                    return new
        raise ValueError(f"lore cannot safely change {self.table} in the way it is written")

    def _split(self, text: str) -> tuple[object, dict[str, Any]]:
        """This setting's value, and all the rest."""
        settings = tomllib.loads(text)
        if not isinstance(table := settings.setdefault(self.table, {}), dict):
            raise ValueError(f"{self.table} is not a table")
        return table.pop(self.key, None), settings
