"""The parts of a review. Added lines are numbered as of `head`, deleted ones as of `merge_base`."""

from dataclasses import dataclass

from lore_why.notes.model import Note
from lore_why.queries.commits import Commit
from lore_why.queries.credit import Request
from lore_why.queries.deliberate.marks import Deliberate


@dataclass(slots=True)
class FileLines:
    path: str
    lines: list[list[int]]  # each the first and the last

    @property
    def size(self) -> int:
        return sum(last - first + 1 for first, last in self.lines)


@dataclass(frozen=True, slots=True)
class HeadLine:
    """Where a pull request's diff shows something."""

    path: str
    line: int  # zero if the file has no line there, as when it is deleted


@dataclass(slots=True, kw_only=True)
class Undone(Deliberate):
    at: HeadLine


@dataclass(slots=True)
class ReviewedCommit(Commit):
    requests: list[Request]


@dataclass(slots=True)
class PlacedRequest(Request):
    """A request, with those of its lines that the change adds or deletes."""

    address: str  # what `lore show` takes
    shared_by: str | None
    files: list[FileLines]


@dataclass(slots=True)
class Deletion:
    """Deleted lines with one reason: a request or, where none is known, their commit."""

    commit: Commit
    request: PlacedRequest | None
    lines: int
    files: list[FileLines]


@dataclass(frozen=True, kw_only=True)
class TouchedNote(Note):
    """As the base has it, if it does."""

    touched: list[str]  # the changed files and symbols that it binds
    change: str | None  # what the range does to the note: added, edited, retired or deleted
    same_file_only: bool  # a trailer whose commit wrote other lines of a changed file
    at: list[HeadLine]  # the first line of each file where the change touches it


@dataclass(slots=True)
class Totals:
    files: int
    added: int
    deleted: int
    explained: int
    carried: int  # older lines that were only moved, reformatted or restored
    unexplained: int


@dataclass(slots=True)
class Review:
    base: str
    head: str
    merge_base: str
    totals: Totals
    commits: list[ReviewedCommit]  # oldest first
    notes: list[TouchedNote]
    requests: list[PlacedRequest]
    unexplained: list[FileLines]
    deleted: list[Deletion]
    warnings: list[str]
    deliberate: list[Undone]  # those that the change removes or rewrites
