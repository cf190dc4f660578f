"""What lore needs from each agent's module."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from lore_parsers.events import Event

Record = dict[str, Any]
# Raise it when a reading keeps more, so that the transcripts which still exist are read again.
READING_VERSION = 3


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
    changed: float = 0.0  # when, in seconds since the epoch


@dataclass(slots=True, frozen=True)
class Origin:
    session_id: str  # of the top-level session, also for a subagent's transcript
    directory: str  # where it started, as `paths.resolve` spells it


@dataclass(slots=True, weakref_slot=True)
class Reading:
    """Records on their way from a source. `cursor` and `problems` are final once all are read."""

    records: Iterator[Record]
    resumed: bool = False  # they follow the cursor that was given, rather than start over
    cursor: str = ""
    problems: Counter[str] = field(default_factory=Counter)


@dataclass(slots=True, frozen=True, kw_only=True)
class CallLayout:
    """Where an agent's records hold tool calls and results, so that files can be kept out of them.

    Keys count at any depth. Those that tools commonly use (`path`, `command`, `input`, `stdout`)
    count for every agent. What has no default must be stated, even if it is empty.
    """

    arguments: tuple[str, ...]  # keys of what a call was given
    call_ids: tuple[str, ...]  # keys of a call's own id
    result_ids: tuple[str, ...]  # keys by which a result, if it lies apart, names its call
    outputs: tuple[str, ...]  # keys of what a tool printed
    status_lines: tuple[str, ...]  # patterns for the lines of an output that tell how a call ended
    paths: tuple[str, ...] = ()  # keys that name the file whose content lies beside them
    by_path: tuple[str, ...] = ()  # keys of objects that map paths to content
    needed: tuple[str, ...] = ()  # keys of text that the parser needs and that is no file's content
    result_types: tuple[str, ...] = ()  # the `type` or `role` of objects that are all output

    # A result's details lie beside its `message.content` block, under this key.
    details: str = ""
    search_details: tuple[str, ...] = ()  # keys that only the details of a search have

    # A command may run on as a job, whose output later calls collect.
    job_started: str = ""  # a pattern whose group is the job's id
    job_ids: tuple[str, ...] = ()  # the arguments that name it

    # Files also arrive as a message's text. The group of a pattern is the path, or the command.
    attachments: tuple[str, ...] = ()  # patterns for a heading that the content follows
    announcements: tuple[str, ...] = ()  # patterns for a text whose sequel holds the content
    typed_command: str = ""  # a pattern for the user's own command; its output follows
    sequels: tuple[str, ...] = ()  # how a sequel opens

    # Leaves out what restates another agent's session, where no call can be told from its result.
    without_imports: Callable[[Iterable[Record]], Iterator[Record]] = iter


class Agent(Protocol):
    """Implemented by a module. Methods that touch the disk raise UnreadableError or OSError."""

    CALL_LAYOUT: CallLayout

    def discover(self, location: Path) -> Iterator[Source]:
        """List transcripts without reading them.

        `location` is a default one or any that the user names: a copied home, the agent's own
        folder or a part of that. Another agent's files are passed over.
        """

    def last_used(self, location: Path) -> float:
        """When anything like a conversation was last stored there, in whatever format, or zero."""

    def origin(self, source: Source) -> Origin | None:
        """Read just enough to place a transcript. None if it holds no conversation yet."""

    def read(self, source: Source, cursor: str) -> Reading:
        """The agent's own records without their known bulk, from `cursor` if that still fits."""

    def merge(self, kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
        """Join archived records with a reading that started over, losing nothing."""

    def parse(self, records: Iterable[Record], session_id: str) -> Iterator[Event]:
        """Turn one transcript's archived records into events. A bad record yields Skipped."""

    def resume_command(self, session_id: str) -> list[str]:
        """The words that reopen a session, if run in its folder. Empty if no command does."""
