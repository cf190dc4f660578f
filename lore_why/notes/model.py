"""What project memory is made of. Every moment is spelled as `text.iso_time` spells it."""

from dataclasses import dataclass, field

KINDS = ("decision", "constraint", "rejected-approach")
STATUSES = ("draft", "active", "superseded", "archived")
SOURCES = ("human", "agent", "distilled", "trailer")


@dataclass(frozen=True)
class Note:
    id: str
    kind: str
    title: str
    body: str
    status: str
    anchors: list[str]
    source: str
    session_id: str | None = None
    message: str | None = None  # names the message of that session which supports the note
    quote: str | None = None
    valid_from: str | None = None  # when it became true
    valid_until: str | None = None
    recorded_at: str | None = None  # when it was written down
    updated_at: str | None = None
    supersedes: list[str] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    backlinks: list[str] = field(default_factory=list)
    private: bool = False
    reviewed: bool = True
    file: str | None = None  # from the root; absolute for a private note
    commit: str | None = None  # of a trailer, as are the next two
    trailer: str | None = None  # Constraint, Directive or Rejected
    lore_ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Entity:
    name: str
    description: str
    anchors: list[str]
    file: str


@dataclass(frozen=True)
class Symbol:
    name: str  # with dots between scopes in every language: Cart.total
    kind: str
    first: int  # lines count from 1 and include decorators
    last: int


@dataclass(frozen=True)
class Problem:
    """A file that cannot be read. It is left as it is, and stops nothing else."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class Rewrite:
    """The change of one anchor."""

    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Saved:
    """The outcome of a write. The warnings are for whoever asked for it."""

    note: Note
    duplicate: bool = False  # nothing was written: `note` is the one that says it already
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Stats:
    notes: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    by_source: dict[str, int]
    unreviewed: int
    anchors: dict[str, int]  # by form; the files of a trailer's commit are not counted
    links: int
    entities: int
    problems: int
