"""Where a parser stands in a rollout: the time, turn and folder, and whose history this is."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lore_parsers.codex.dialects import RolloutHeader
from lore_parsers.events import Event

_UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
_SHORTEST_RANDOM_ID = 16
_RANDOM_ID = re.compile(r"[\w-]*\d[\w-]*")
_COPY_PAUSE_SECONDS = 1.0


def is_unique(identifier: str) -> bool:
    """Not blanked by a redactor, nor counted up by a migration or a local model."""
    return (
        len(identifier) >= _SHORTEST_RANDOM_ID
        and _RANDOM_ID.fullmatch(identifier) is not None
        and "REDACTED" not in identifier
    )


def _created(identifier: str) -> float:
    """The time inside a thread's or turn's id, or zero."""
    found = _UUID7.match(identifier)
    return int(found[1] + found[2], 16) / 1000 if found else 0.0


@dataclass(slots=True)
class Position:
    header: RolloutHeader = field(default_factory=RolloutHeader)
    thread: str = ""  # set in a subagent
    directory: str = ""
    turn: str = ""
    author: str = ""  # the thread that first held these records
    copying: bool = False
    _written: float = 0.0
    _counts: Counter[str] = field(default_factory=Counter)

    @property
    def time(self) -> float:
        """A copy is stamped anew, so the start of its turn is nearer the truth."""
        return (self.copying and _created(self.turn)) or self._written

    def advance(self, written: float) -> None:
        # History is copied in one burst. Where turns have no ids, only a pause shows its end.
        paused = self._written and written - self._written > _COPY_PAUSE_SECONDS
        if self.copying and paused and not (_created(self.turn) and _created(self.header.thread)):
            self.end_copy()
        self._written = written

    def enter_turn(self, turn: str) -> None:
        self.turn = turn
        if self.copying and _created(turn) >= _created(self.header.thread) > 0:
            self.end_copy()

    def end_copy(self) -> None:
        self.copying, self.author = False, self.header.thread

    def key(self, identifier: str, content: str) -> str:
        """The record's own id if it has one, or else one that a copy of the turn would get too."""
        if is_unique(identifier):
            return identifier
        scope = self.turn if is_unique(self.turn) else self.author
        if not is_unique(scope):
            return ""
        digest = hashlib.sha256(f"{scope}\0{content}".encode(errors="replace")).hexdigest()[:24]
        self._counts[digest] += 1
        return f"{digest}-{self._counts[digest]}"

    def stamp(self, events: Iterable[Event], key: str = "") -> Iterator[Event]:
        for event in events:
            event.time = event.time or self.time
            event.key, event.thread, event.replayed = key, self.thread, self.copying
            yield event
