"""What lore needs from each agent's module."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from lore_parsers.events import Event

Record = dict[str, Any]


class UnreadableError(Exception):
    """A transcript or folder cannot be read now. The message gives the cause."""


@dataclass(slots=True, frozen=True)
class Source:
    """One transcript where its agent keeps it."""

    agent: str
    path: str  # the file, database or folder that holds it
    name: str  # unique for the agent, and the same after a move, a copy or compression
    stamp: str  # changes whenever the content does
    size: int  # roughly, in bytes


@dataclass(slots=True, frozen=True)
class Origin:
    session_id: str  # of the top-level session, also for a subagent's transcript
    directory: str  # where it started, as `paths.resolve` spells it


@dataclass(slots=True)
class Reading:
    """Records on their way from a source. `cursor` and `problems` are final once all are read."""

    records: Iterator[Record]
    resumed: bool = False  # they follow the cursor that was given, rather than start over
    cursor: str = ""
    problems: Counter[str] = field(default_factory=Counter)


class Agent(Protocol):
    """Implemented by a module. Methods that touch the disk raise UnreadableError or OSError."""

    def default_locations(self, env: Mapping[str, str], home: Path) -> list[Path]:
        """Where the agent keeps its data on this machine."""

    def discover(self, location: Path) -> Iterator[Source]:
        """List transcripts without reading them.

        `location` is a default one or any that the user names: a copied home, the agent's own
        folder or a part of that. Another agent's files are passed over.
        """

    def origin(self, source: Source) -> Origin | None:
        """Read just enough to place a transcript. None if it holds no conversation yet."""

    def read(self, source: Source, cursor: str) -> Reading:
        """The agent's own records without their known bulk, from `cursor` if that still fits."""

    def merge(self, kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
        """Join archived records with a reading that started over, losing nothing."""

    def parse(self, records: Iterable[Record], session_id: str) -> Iterator[Event]:
        """Turn one transcript's archived records into events. A bad record yields Skipped."""
