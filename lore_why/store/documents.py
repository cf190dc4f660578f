"""What is shared of one session: JSON lines, the first of which names it.

The types are also the validation, since anyone who can push may have written a document.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from lore_matcher.model import Method
from lore_parsers.events import Role
from lore_parsers.paths import is_windows
from lore_why.errors import LoreError, NewerFormatError
from lore_why.text import printable

VERSION = 1
MAX_BYTES = 64 * 1024 * 1024
SEAM = "…"  # parts two runs of an edit's lines
_NEARBY_LINES = 6  # as many as `why` looks at

Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{8,40}\Z")]
Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40}(?:[0-9a-f]{24})?\Z")]
Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_.:-]{0,199}\Z")]
Label = Annotated[str, Meta(pattern=r"\A[^\n\t]{0,1000}\Z")]
Text = Annotated[str, Meta(max_length=100_000)]
Moment = Annotated[float, Meta(ge=0, le=2**34)]
Number = Annotated[int, Meta(ge=0, le=10**8)]


class BadDocumentError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "damaged")


class Heading(Struct, tag="session"):
    version: int
    id: Word
    agent: Word
    model: Label = ""
    title: Label = ""
    whole: bool = False


class SharedPassage(Struct, tag="passage", frozen=True):
    """A request or an excerpt, as `why` shows it."""

    id: Id
    turn: Number
    role: Literal["user", "assistant"]
    kind: Word
    text: Text


class SharedHunk(Struct, omit_defaults=True):
    """A hunk of an edit, copied from the commit that it went into."""

    added: list[str]
    removed: list[str] = []
    context: list[str] = []


class SharedRun(Struct, array_like=True, frozen=True):
    """Lines of a commit that the author's lore attributed to the edit."""

    sha: Sha
    first: Number
    last: Number
    confidence: Annotated[float, Meta(ge=0, le=1)]
    via: Literal["sha", "content"]
    method: Method
    shared: Number


class Account(Struct, omit_defaults=True):
    """What `why` says of some of an edit's lines. The first one serves for all the others."""

    prompt: Id
    excerpts: Annotated[list[Id], Meta(max_length=50)]
    lines: list[tuple[Number, Number]] = []  # first and last, from 0; see `all_lines`
    because: Id | None = None  # the excerpt that is the reason
    # If the lines are deliberate: why, how surely, and which of the above show it.
    ground: Label = ""
    weight: Annotated[float, Meta(ge=0, le=1)] = 0.0
    quotes: Annotated[list[Id], Meta(max_length=5)] = []


class SharedEdit(Struct, tag="edit"):
    id: Id
    turn: Number
    time: Moment
    path: Label
    tool: Label
    subagent: bool
    hunks: list[SharedHunk]
    runs: list[SharedRun]
    accounts: list[Account]

    def __post_init__(self) -> None:
        parts = self.path.replace("\\", "/").lower().split("/")
        if is_windows(self.path) or {"", ".", "..", ".git"}.intersection(parts):
            raise ValueError("not a path in a repository")


class SharedCommit(Struct, tag="commit", frozen=True):
    turn: Number
    started: Moment
    time: Moment
    sha: Sha | None  # none where git printed none
    subject: Text


class SharedStep(Struct, tag="step", frozen=True):
    """A message, command or edited file of a session that is shared whole."""

    turn: Number
    time: Moment
    role: Role | None  # none for a command
    subagent: bool
    text: Text
    output: Text = ""
    failed: bool = False


Part = SharedPassage | SharedEdit | SharedCommit | SharedStep


@dataclass(slots=True)
class SharedDocument:
    heading: Heading
    passages: dict[str, SharedPassage] = field(default_factory=dict)
    edits: list[SharedEdit] = field(default_factory=list)
    commits: list[SharedCommit] = field(default_factory=list)
    steps: list[SharedStep] = field(default_factory=list)
    skipped: int = 0  # records that were not valid

    def add(self, part: Part) -> None:
        if isinstance(part, SharedPassage):
            self.passages.setdefault(part.id, part)
        elif isinstance(part, SharedEdit):
            self.edits.append(part)
        elif isinstance(part, SharedCommit):
            self.commits.append(part)
        else:
            self.steps.append(part)

    def used_passages(self) -> list[SharedPassage]:
        names = dict.fromkeys(name for edit in self.edits for name in passage_ids(edit))
        return [self.passages[name] for name in names if name in self.passages]

    def encode(self) -> bytes:
        parts = [self.heading, *self.used_passages(), *self.edits, *self.commits, *self.steps]
        return msgspec.json.Encoder().encode_lines(parts)


def passage_ids(edit: SharedEdit) -> list[str]:
    return [name for x in edit.accounts for name in (x.prompt, *x.excerpts, x.because) if name]


def surroundings(lines: Sequence[str], at: int) -> list[str]:
    """The lines of the same run just above and below one, in order."""
    above = takewhile(SEAM.__ne__, reversed(lines[max(at - _NEARBY_LINES, 0) : at]))
    below = takewhile(SEAM.__ne__, lines[at + 1 : at + 1 + _NEARBY_LINES])
    return [*reversed(list(above)), *below]


def all_lines(hunks: Iterable[list[str]]) -> list[str]:
    """An edit's added lines, as accounts number them."""
    return [line for added in hunks for line in (SEAM, *added)][1:]


def digest(data: bytes, size: int = 6) -> str:
    return hashlib.blake2b(data, digest_size=size).hexdigest()


def decode(data: bytes) -> SharedDocument:
    return from_records(map(_record, filter(None, data.split(b"\n"))))


def from_records(records: Iterable[object]) -> SharedDocument:
    """A record that is not valid is counted and left out. Without a heading there is nothing."""
    remaining = iter(records)
    first = next(remaining, None)
    version = first.get("version") if isinstance(first, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise NewerFormatError("It", version)
    try:
        document = SharedDocument(msgspec.convert(first, Heading))
    except msgspec.ValidationError as error:
        raise BadDocumentError("It does not start by naming a session.") from error
    for record in remaining:
        try:
            document.add(msgspec.convert(record, Part))
        except msgspec.ValidationError:
            document.skipped += 1
    return document


def _record(line: bytes) -> object:
    try:
        return _printable(msgspec.json.decode(line))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, list):
        return [_printable(item) for item in value]
    if isinstance(value, dict):
        return {name: _printable(item) for name, item in value.items()}
    return value
