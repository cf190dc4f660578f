"""The pieces that setup installs. Each turns a file's text into new text, and back again.

Empty text stands for no file. Text that a part cannot parse raises ValueError.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from lore_why.agents.configs.jsonc import JsonDocument

HOOK_COMMANDS = {
    "SessionStart": "lore-why brief --format hook-json",
    "UserPromptSubmit": "lore-why remind --hook",
    "PreToolUse": "lore-why guard --hook",
    "Stop": "lore-why hook stop",
    "PreCompact": "lore-why hook compact",
    "SessionEnd": "lore-why hook stop",  # an interrupted turn has no Stop
}
_HOOK_SECONDS = 15  # each hook gives up by itself well before
# Without lore, the shell's complaint is dropped and the hook succeeds.
_QUIETLY = " 2>/dev/null || true"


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
        return not self.jsonc and self._read(text).has_comments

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

    settings: dict[str, Any]

    def _add(self, document: JsonDocument) -> None:
        wanted = self.settings["hooks"]
        self._remove(document, keeping=wanted)
        for event, (group,) in wanted.items():
            if group not in _listed(document.get("hooks", event)):
                document.append(("hooks", event), group)

    def _remove(self, document: JsonDocument, keeping: dict[str, Any] | None = None) -> None:
        events = document.get("hooks")
        for event, groups in events.items() if isinstance(events, dict) else ():
            for place, group in reversed(list(enumerate(_listed(groups)))):
                if group in (keeping or {}).get(event, ()) and groups.index(group) == place:
                    continue
                hooks = _listed(group.get("hooks")) if isinstance(group, dict) else []
                ours = [number for number, hook in enumerate(hooks) if is_lore_hook(hook)]
                if ours and len(ours) == len(hooks):
                    document.remove(("hooks", event, place))
                    continue
                for number in reversed(ours):
                    document.remove(("hooks", event, place, "hooks", number))


def hook_settings(guarded_tools: str) -> dict[str, Any]:
    """A whole settings file that holds only lore's hooks."""
    hooks = {}
    for event, command in HOOK_COMMANDS.items():
        hook = {"type": "command", "command": command + _QUIETLY, "timeout": _HOOK_SECONDS}
        matcher = {"matcher": guarded_tools} if event == "PreToolUse" else {}
        hooks[event] = [{**matcher, "hooks": [hook]}]
    return {"hooks": hooks}


def is_lore_hook(hook: object) -> bool:
    """Whether some version of lore wrote this entry. One written by hand is its author's."""
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    return command.startswith("lore-why ") and command.endswith(_QUIETLY)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
