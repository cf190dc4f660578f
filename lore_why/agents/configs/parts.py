"""The pieces that setup installs. Each turns a file's text into new text, and back again.

Empty text stands for no file. Text that a part cannot parse raises ValueError.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from lore_why.agents.configs.hook_commands import is_lore_hook
from lore_why.agents.configs.jsonc import JsonDocument


@dataclass(frozen=True)
class Part(ABC):
    role: str  # hooks, mcp, skills, guidance or settings
    path: Path

    @abstractmethod
    def add(self, text: str) -> str: ...

    @abstractmethod
    def remove(self, text: str) -> str: ...

    def is_theirs(self, text: str) -> bool:
        """Whether someone's own version is in the way, which then stays."""
        return False

    def is_ignored(self, text: str) -> bool:
        """Whether the agent will pass over this text, though lore can edit it."""
        return False


@dataclass(frozen=True)
class WholeFile(Part):
    """Its last line holds a checksum, which tells lore's own file from one that was edited."""

    content: str

    def add(self, text: str) -> str:
        return text if self.is_theirs(text) else self.content and self._signed(self.content)

    def remove(self, text: str) -> str:
        return text if self.is_theirs(text) else ""

    def is_theirs(self, text: str) -> bool:
        body = text[: text.rstrip("\n").rfind("\n") + 1]
        return text not in ("", self.content, self._signed(body))

    def _signed(self, body: str) -> str:
        mark = f"lore-why setup {crc32(body.encode('utf-8', 'replace')):08x}"
        comments = {".md": f"<!-- {mark} -->\n", ".js": f"// {mark}\n", ".ts": f"// {mark}\n"}
        return body + comments[self.path.suffix] if self.path.suffix in comments else self.content


@dataclass(frozen=True)
class MarkedLines(Part):
    """Marked lines in a file of the user's."""

    content: str
    begin: str = "<!-- lore-why:begin -->"
    end: str = "<!-- lore-why:end -->"

    def add(self, text: str) -> str:
        block = f"{self.begin}\n{self.content}{self.end}\n"
        if span := self._span(text):
            return text[: span[0]] + block + self.remove(text[span[1] :])
        return f"{text}\n{block}" if text else block

    def remove(self, text: str) -> str:
        while span := self._span(text):
            before, after = text[: span[0]], text[span[1] :]
            joined = after and not before.endswith("\n\n")
            text = (before if joined else before.removesuffix("\n")) + after
        return text

    def _span(self, text: str) -> tuple[int, int] | None:
        either = f"{re.escape(self.begin)}|{re.escape(self.end)}"
        marks = list(re.finditer(rf"(?m)^[ \t]*({either})[ \t\r]*$\n?", text))
        if [mark[1] for mark in marks] != [self.begin, self.end] * (len(marks) // 2):
            raise ValueError(f"its {self.begin} and {self.end} lines do not pair up")
        return (marks[0].start(), marks[1].end()) if marks else None


@dataclass(frozen=True)
class _JsonPart(Part):
    _: KW_ONLY
    jsonc: bool = False  # the agent allows comments and trailing commas
    allows_comments: bool = False  # but no trailing commas
    schema: str = ""  # a `$schema` that the agent adds by itself, and that is not worth a file

    def add(self, text: str) -> str:
        document = self._read(text)
        self._add(document)
        return document.text

    def remove(self, text: str) -> str:
        document = self._read(text)
        before = document.text
        self._remove(document)
        if document.text == before:
            return text
        rest = re.sub(rf'"\$schema": "{re.escape(self.schema)}",?', "", document.text)
        return "" if "".join(rest.split()) == "{}" else document.text

    def is_ignored(self, text: str) -> bool:
        return not (self.jsonc or self.allows_comments) and self._read(text).has_comments

    def _read(self, text: str) -> JsonDocument:
        return JsonDocument(text, trailing_commas=self.jsonc)

    @abstractmethod
    def _add(self, document: JsonDocument) -> None: ...

    @abstractmethod
    def _remove(self, document: JsonDocument) -> None: ...


@dataclass(frozen=True)
class JsonMember(_JsonPart):
    keys: tuple[str, ...]
    value: object

    def is_theirs(self, text: str) -> bool:
        document = self._read(text)
        return document.has(*self.keys) and document.get(*self.keys) != self.value

    def _add(self, document: JsonDocument) -> None:
        if not document.has(*self.keys):
            document.put(self.keys, self.value)

    def _remove(self, document: JsonDocument) -> None:
        if document.get(*self.keys) == self.value:
            document.remove(self.keys)


@dataclass(frozen=True)
class JsonItem(_JsonPart):
    keys: tuple[str, ...]
    value: str

    def _add(self, document: JsonDocument) -> None:
        if self.value not in _listed(document.get(*self.keys)):
            document.append(self.keys, self.value)

    def _remove(self, document: JsonDocument) -> None:
        if self.value in (items := _listed(document.get(*self.keys))):
            document.remove((*self.keys, items.index(self.value)))


@dataclass(frozen=True)
class JsonHooks(_JsonPart):
    """Lore's go last, and stay put while they are current: trust can go by position."""

    events: dict[str, list[dict[str, Any]]]
    keys: tuple[str, ...] = ("hooks",)  # of the object that holds the events
    is_versioned: bool = False  # the agent reads the file only if it has a `version`

    def _add(self, document: JsonDocument) -> None:
        if self.is_versioned and not document.has("version"):
            document.put(("version",), 1)
        for event, entries in self.events.items():
            for entry in entries:
                if entry not in _listed(document.get(*self.keys, event)):
                    document.append((*self.keys, event), entry)
        self._cut(document, keeping=self.events)  # last, or an emptied `hooks` would lose its place

    def _remove(self, document: JsonDocument) -> None:
        before = document.text
        self._cut(document, keeping={})
        if self.is_versioned and document.text != before and document.get() == {"version": 1}:
            document.remove(("version",))

    def _cut(self, document: JsonDocument, keeping: dict[str, Any]) -> None:
        """An entry is a hook, or a group of them."""
        events = document.get(*self.keys)
        for event, entries in events.items() if isinstance(events, dict) else ():
            for place, entry in reversed(list(enumerate(_listed(entries)))):
                if entry in keeping.get(event, ()) and entries.index(entry) == place:
                    continue
                hooks = _listed(entry.get("hooks", [entry])) if isinstance(entry, dict) else []
                ours = [number for number, hook in enumerate(hooks) if is_lore_hook(hook)]
                if ours and len(ours) == len(hooks):
                    document.remove((*self.keys, event, place))
                    continue
                for number in reversed(ours):
                    document.remove((*self.keys, event, place, "hooks", number))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
