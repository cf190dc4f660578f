"""What a session has been told, so that each thing is said once until the next compaction.

One file for each context. Parallel tool calls run hooks at once, so lines are only appended, and
of several that claim the same key the first in the file wins.
"""

from __future__ import annotations

import os
import time

from lore_why.config import user_state_folder
from lore_why.files import private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from lore_why.agents.hooks.call import HookCall

_FOLDER = "sessions-v1"
_COMPACTED = "compacted"
_KEPT_DAYS = 60


class AlreadySaid:
    """Without a session id or a writable state folder it remembers nothing."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._path = file_of_context(call)

    def current(self) -> dict[str, str]:
        """The keys since the last compaction, each with its first claimant."""
        claims: dict[str, str] = {}
        for key, claimant in self._lines():
            if key == _COMPACTED:
                claims.clear()
            else:
                claims.setdefault(key, claimant)
        return claims

    def ever(self) -> list[str]:
        """Every key, the latest first."""
        return list(dict.fromkeys(key for key, _ in reversed(self._lines())))

    def claim(self, keys: Iterable[str]) -> set[str] | None:
        """The keys that no other hook had claimed, or None if claims cannot be kept."""
        if not self._path:
            return None
        me = f"{os.urandom(4).hex()} {self._call.position}"
        try:
            private_folder(self._path.parent)
            with self._path.open("ab", buffering=0) as file:
                file.write("".join(f"{key}\t{me}\n" for key in keys).encode("utf-8", "replace"))
        except OSError as error:
            from lore_why.agents.hooks.failures import record

            record(self._call.hook, self._call.directory, error)
            return None
        return {key for key, claimant in self.current().items() if claimant == me}

    def start_over(self) -> None:
        self.claim([_COMPACTED])

    def _lines(self) -> list[tuple[str, str]]:
        try:
            text = self._path.read_bytes().decode("utf-8", "replace") if self._path else ""
        except OSError:
            return []
        return [line.rpartition("\t")[::2] for line in text.split("\n") if line]


def file_of_context(call: HookCall) -> Path | None:
    """A subagent has a context of its own."""
    session = call.text("session_id")
    name = f"{session[:80]}.{call.text('agent_id')[-40:]}"
    safe = "".join(x if x.isascii() and x.isalnum() else "-" for x in name)
    return user_state_folder() / _FOLDER / safe if session else None


def position_of(claimant: str) -> str:
    """The `HookCall.position` of the call that made a claim."""
    return claimant.partition(" ")[2]


def forget_old_sessions() -> None:
    oldest = time.time() - _KEPT_DAYS * 86400
    for path in (user_state_folder() / _FOLDER).glob("*"):
        try:
            if path.stat().st_mtime < oldest:
                path.unlink()
        except FileNotFoundError:  # another scan was quicker
            continue
