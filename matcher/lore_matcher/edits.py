"""Edits in the form that matching needs, indexed by line."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat
from typing import Protocol

from lore_matcher.cells import unfolded_edit
from lore_matcher.keys import is_distinctive, keys_of, unpunctuated
from lore_parsers.events import OBSERVED, Edit, Hunk

# Of a line that many edits hold, only the latest are tried. This keeps matching linear.
_MAX_HOLDERS = 12
_SINGLE_BYTES = frozenset([b"", *(bytes([byte]) for byte in range(256))])

# Per hunk: the stretches of its added lines, as (start, end), that were someone else's.
Borrowed = list[list[tuple[int, int]]]


class Candidate:
    """One successful edit in this repository."""

    __slots__ = (
        "_gone", "anywhere", "hunks", "id", "overwrite", "path", "session", "swaps", "time", "tool"
    )  # fmt: skip

    def __init__(
        self, edit_id: str, session: str, edit: Edit, borrowed: Borrowed | None = None
    ) -> None:
        """`edit.path` is spelled from the repository's root."""
        edit = unfolded_edit(edit)
        self.id, self.session, self.time, self.path = edit_id, session, edit.time, edit.path
        self.overwrite, self.anywhere, self.tool = edit.overwrite, edit.anywhere, edit.tool
        self.hunks = [
            EditHunk(self, *_sides(h), loans, len(h.before))
            for h, loans in zip(edit.hunks, borrowed or repeat(()), strict=False)
            if h.added
        ]
        self.swaps = [(_joined(each.old), _joined(each.new)) for each in edit.substitutions]
        self._gone = [hunk.removed for hunk in edit.hunks if not hunk.added]

    @property
    def taken_out(self) -> set[bytes]:
        """Also the lines that it put back."""
        return set().union(*map(keys_of, self._gone), *(hunk.removed for hunk in self.hunks))


def _sides(hunk: Hunk) -> tuple[list[bytes], list[bytes], list[bytes]]:
    return keys_of(hunk.added), keys_of(hunk.removed), keys_of(hunk.before + hunk.after)


def _joined(literals: list[str]) -> list[bytes]:
    return [key for key in keys_of(literals) if key]


@dataclass(eq=False)
class EditHunk:
    """The keys of one hunk of an edit."""

    edit: Candidate = field(repr=False)
    keys: list[bytes]
    removed: list[bytes]
    context: list[bytes]
    borrowed: Sequence[tuple[int, int]] = ()  # stretches of `keys` that the edit only moved
    above: int = 0  # how many lines of `context` come before it

    @property
    def observed(self) -> bool:
        """Its lines appeared while a command ran, so whoever typed them comes first."""
        return self.edit.tool == OBSERVED

    @cached_property
    def distinctive(self) -> int:
        return sum(map(is_distinctive, set(self.keys)))

    @cached_property
    def replaced(self) -> set[bytes]:
        return set(self.removed).difference(self.keys)

    @cached_property
    def unpunctuated(self) -> bytes:
        return unpunctuated(b"".join(self.keys))


class Shelf:
    """Some edits in order of time, and where each line occurs in them."""

    def __init__(self, edits: Iterable[Candidate]) -> None:
        self.edits = sorted(edits, key=lambda edit: (edit.time, edit.id))
        self.size = 0
        self.borrowers = [hunk for edit in self.edits for hunk in edit.hunks if hunk.borrowed]
        self.occurrences = occurrences = defaultdict[bytes, list[tuple[EditHunk, int]]](list)
        for edit in self.edits:
            for hunk in edit.hunks:
                self.size += len(hunk.keys)
                for key, found in zip(hunk.keys, zip(repeat(hunk), count()), strict=False):
                    occurrences[key].append(found)
        for key in occurrences.keys() & _SINGLE_BYTES:
            del occurrences[key]  # a brace or a blank line would match everywhere

    def holders(self, key: bytes, deadline: float) -> list[tuple[EditHunk, int]]:
        occurrences = self.occurrences.get(key)
        if not occurrences:
            return []
        end = len(occurrences)
        if occurrences[-1][0].edit.time > deadline:
            end = bisect_right(occurrences, deadline, key=lambda found: found[0].edit.time)
        return occurrences[max(end - _MAX_HOLDERS, 0) : end]

    def latest(self, deadline: float, limit: int) -> list[Candidate]:
        end = bisect_right(self.edits, deadline, key=lambda edit: edit.time)
        return self.edits[max(end - limit, 0) : end]

    def earliest(self, start: float, end: float, limit: int) -> list[Candidate]:
        first = bisect_right(self.edits, start, key=lambda edit: edit.time)
        return [edit for edit in self.edits[first : first + limit] if edit.time <= end]


class Library(Protocol):
    """Where the caller keeps edits, so that the matcher need not hold them all."""

    def at(self, path: str) -> Shelf:
        """Edits to one file."""

    def scripted(self, start: float, end: float) -> list[Candidate]:
        """Edits in a period whose files a script chose."""

    def during(self, start: float, end: float) -> list[Shelf]:
        """At least the edits to any file in a period."""


class Files(Protocol):
    """Whole files around the commit being matched, empty where there is none."""

    def before(self, path: str) -> bytes: ...

    def after(self, path: str) -> bytes: ...
