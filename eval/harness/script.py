"""What the scripted model does, one step for each request, and what it was sent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Say:
    """Text, which ends the turn. Reporting many `input_tokens` makes the agent compact."""

    text: str
    input_tokens: int = 100


@dataclass(frozen=True)
class Read:
    path: str  # from the folder in which the agent starts, as are the paths below


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Edit:
    """`old` must be whole lines, since Codex gets a patch."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Mcp:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    server: str = "lore"


@dataclass(frozen=True)
class Call:
    """A tool under the agent's own name for it. Text as `arguments` is for Codex's custom tools."""

    name: str
    arguments: dict[str, Any] | str


@dataclass(frozen=True)
class Batch:
    """Several tool calls in one reply."""

    steps: "list[Step]"


Step = Say | Read | Write | Edit | Shell | Mcp | Call | Batch


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    step: Step | None  # the reply; None for a request on the side, such as one for a title

    @property
    def text(self) -> str:
        """Every string in the request: system prompt, messages, tool results and tools."""
        return "\n".join(_strings(self.body))

    def mentions(self, words: str) -> bool:
        return words in self.text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
