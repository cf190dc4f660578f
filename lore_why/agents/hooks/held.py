"""Guard's words for an agent whose model hears hooks only after a tool has run.

They cannot be worked out then, since an edit has already taken away the lines that it changed. If
the call fails, and so has no hook after it, they go with the next one's result.
"""

from __future__ import annotations

import json
import os

from lore_why.agents.hooks.already_said import file_of_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.agents.hooks.call import HookCall


def hold(call: HookCall, text: str) -> None:
    if path := _path(call):
        with open(path, "ab", buffering=0) as file:
            file.write(json.dumps([call.position, text]).encode() + b"\n")


def release(call: HookCall) -> str:
    """Of several hooks that run at once, only one gets the words."""
    if not (path := _path(call)):
        return ""
    try:
        os.rename(path, taken := f"{path}-{os.getpid()}")
    except OSError:
        return ""
    words = _read(taken)
    os.remove(taken)
    return "\n\n".join(text for _, text in words)


def positions_held(call: HookCall) -> set[str]:
    """The `HookCall.position` of each call whose words are still waiting."""
    return {position for position, _ in _read(_path(call))}


def _path(call: HookCall) -> str:
    context = None if call.dialect.hears_before_tool else file_of_context(call)
    return f"{context}.held" if context else ""


def _read(path: str) -> list[list[str]]:
    try:
        with open(path, "rb") as file:
            return [json.loads(line) for line in file if line.endswith(b"]\n")]
    except (OSError, ValueError):
        return []
