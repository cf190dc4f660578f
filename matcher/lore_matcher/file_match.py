"""The state of matching one file of one commit: which added lines are explained, and by what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count

from lore_matcher.cells import unfolded_text
from lore_matcher.edits import Candidate, EditHunk, Files, Shelf
from lore_matcher.keys import is_distinctive, line_keys, rejection_key, unpunctuated
from lore_matcher.model import ADDED, REMOVED, Commit, FileDiff, Method

_LEGACY_ENCODINGS = ("cp1252", "gb18030", "cp932", "cp1251", "cp949", "cp950", "euc_jp", "koi8_r")
_RECENT_EDITS = 60
_NEARBY_LINES = 3
# Git cuts its times down to the second.
_ROUNDING = 1.0
_STRETCH = re.compile(rb"(?=.)(@*)( *)(-*)(\+*)")  # of a diff's marks, up to the end of a change

# The positions in each hunk that already explain a line of the commit.
Used = dict[EditHunk, set[int]]


@dataclass(slots=True, eq=False)
class Claim:
    """Rows `start` to `end` of a file, explained by an edit's hunk from `position` on."""

    hunk: EditHunk
    start: int
    end: int
    position: int
    method: Method
    similarity: float = 1.0


class FileMatch:
    """Its rows are the new file's lines that the diff shows: added ones and their context."""

    def __init__(
        self, diff: FileDiff, commit: Commit, shelves: list[Shelf], blobs: Files, used: Used
    ) -> None:
        self.diff, self.commit, self.shelves, self.used = diff, commit, shelves, used
        self._blobs = blobs
        self.rejected = commit.rejected.get(diff.path)
        self.fresh_since = diff.previous_change + _ROUNDING
        self.keys: list[bytes] = []
        self.open: list[bool] = []  # added, and not yet explained
        self.distinctive: list[bool] = []  # and added
        self.replaced: list[list[bytes]] = []  # what the change that holds the row removed
        self.removed: set[bytes] = set()
        keys = _decoded_keys(diff.text, shelves)
        for stretch in _STRETCH.finditer(diff.marks):
            gap, context, removed, added = (keys[slice(*stretch.span(n))] for n in range(1, 5))
            self.removed.update(removed)
            self.keys += [b""] * len(gap) + context + added
            unchanged = [False] * (len(gap) + len(context))
            self.open += unchanged + [True] * len(added)
            self.distinctive += unchanged + list(map(is_distinctive, added))
            self.replaced += [[]] * len(unchanged) + [removed] * len(added)
        self.added = self.open.copy()
        self.owners: list[Claim | None] = [None] * len(self.keys)
        self.claims: list[Claim] = []

    def take(self, claim: Claim, positions: range) -> None:
        size = claim.end - claim.start
        self.open[claim.start : claim.end] = [False] * size
        self.owners[claim.start : claim.end] = [claim] * size
        self.used.setdefault(claim.hunk, set()).update(positions)
        self.claims.append(claim)

    def may_take(self, edit: Candidate, row: int) -> bool:
        if not self.rejected:
            return self.open[row]
        return self.open[row] and (edit.session, rejection_key(self.keys[row])) not in self.rejected

    def open_rows(self) -> list[int]:
        return list(compress(count(), self.open))

    def open_distinctive(self) -> list[int]:
        return [row for row in self.open_rows() if self.distinctive[row]]

    def unused(self, hunk: EditHunk) -> Iterator[tuple[int, bytes]]:
        used = self.used.get(hunk, ())
        if len(used) < len(hunk.keys):
            yield from ((at, key) for at, key in enumerate(hunk.keys) if at not in used)

    @property
    def is_rebased(self) -> bool:
        """The commit was written before the change that it now follows."""
        return self.commit.author_time < self.diff.previous_change

    def is_by_maker(self, edit: Candidate) -> bool:
        return edit.session in self.commit.made_by

    def is_stale(self, edit: Candidate) -> bool:
        """Older than the file's previous change, so it may have been committed already."""
        return edit.time < self.fresh_since

    def timeliness(self, edit: Candidate) -> int:
        """3 before the author date, 2 before the commit date, 1 in the slack after, 0 if stale."""
        if self.is_stale(edit):
            return 0
        moment = edit.time - _ROUNDING
        if moment <= self.commit.author_time:
            return 3
        return 2 if moment <= self.commit.commit_time else 1

    def same_removed(self, hunk: EditHunk, start: int) -> set[bytes]:
        """Lines that the edit removed, and that the commit removed in the same place."""
        return set(hunk.removed).intersection(self.replaced[start]) if hunk.removed else set()

    def same_place(self, hunk: EditHunk, start: int, end: int) -> set[bytes]:
        """Distinctive removed and surrounding lines that the edit and these rows both have."""
        around = self.keys[max(start - _NEARBY_LINES, 0) : start]
        around += self.keys[end : end + _NEARBY_LINES]
        common = self.same_removed(hunk, start).union(set(hunk.context).intersection(around))
        return set(filter(is_distinctive, common))

    @cached_property
    def numbers(self) -> list[int]:
        """Each row's line in the new file."""
        shown = zip(self.diff.numbers(ADDED), self.diff.marks, strict=True)
        return [number for number, mark in shown if mark != REMOVED]

    @cached_property
    def recent_edits(self) -> list[Candidate]:
        """The edits worth the slower comparisons, oldest first."""
        deadline = self.commit.deadline
        edits = [edit for shelf in self.shelves for edit in shelf.latest(deadline, _RECENT_EDITS)]
        return sorted(edits, key=lambda edit: (edit.time, edit.id))

    @cached_property
    def replaced_at(self) -> dict[bytes, float]:
        """When a recent edit last took each line out."""
        hunks = (hunk for edit in self.recent_edits for hunk in edit.hunks)
        return {key: hunk.edit.time for hunk in hunks for key in hunk.replaced}

    @cached_property
    def _old_keys(self) -> list[bytes]:
        path = self.diff.old_path
        return _decoded_keys(unfolded_text(path, self._blobs.before(path)), self.shelves)

    @cached_property
    def old_lines(self) -> set[bytes]:
        return set(self._old_keys)

    @cached_property
    def old_unpunctuated(self) -> bytes:
        return unpunctuated(b"".join(self._old_keys))


def _decoded_keys(text: bytes, shelves: list[Shelf]) -> list[bytes]:
    """Transcripts are Unicode, so a legacy file is read in the encoding that fits them best."""
    try:
        if not text.isascii():
            text.decode()
    except UnicodeDecodeError:
        readings = [text, *(text.decode(name, "replace").encode() for name in _LEGACY_ENCODINGS)]
        options = [keys for keys in map(line_keys, readings) if len(keys) == text.count(b"\n") + 1]
        return max(options, key=lambda keys: sum(k in s.occurrences for s in shelves for k in keys))
    return line_keys(text)
