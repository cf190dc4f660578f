"""Tells an edit's own lines from idioms that someone else has used too."""

from collections.abc import Iterable
from itertools import chain
from typing import Protocol

from lore_matcher.edits import Candidate, EditHunk
from lore_matcher.file_match import FileMatch
from lore_matcher.keys import is_distinctive
from lore_matcher.model import CLOCK_SLACK, FLOOR_LINES

_LONG_AGO = 7 * 86400
_LONG_RUN = 15  # distinctive lines, which nobody repeats by chance
_MOST = 0.6  # of an edit's distinctive lines
_BLOCK_LINES = 6


class Span(Protocol):
    """Rows of a file."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def is_scrap(file: FileMatch, hunk: EditHunk, spans: Iterable[Span]) -> bool:
    """Whether the rows hold only bits of an edit from another time."""
    if _is_contemporary(file, hunk.edit):
        return False
    written = list(filter(is_distinctive, hunk.keys))
    runs = [list(filter(is_distinctive, file.keys[span.start : span.end])) for span in spans]
    found = list(chain.from_iterable(runs))
    longest = max(map(len, runs), default=0)
    if longest >= _LONG_RUN or len(found) >= _MOST * len(written):
        return False
    is_recent = 0 <= file.commit.author_time - hunk.edit.time < _LONG_AGO
    has_block = longest >= max(FLOOR_LINES, min(_BLOCK_LINES, len(written) / 5))
    if is_recent and has_block and _is_the_rest(file, written, found):
        return False
    return not _is_what_survived(file, hunk.edit, written, found)


def _is_contemporary(file: FileMatch, edit: Candidate) -> bool:
    """Made for this commit. The author date tells, since a rebase moves the commit date."""
    age = file.commit.author_time - edit.time
    if age < -CLOCK_SLACK:
        return False
    is_uncommitted = file.is_rebased or not file.is_stale(edit)
    return file.is_by_maker(edit) or (age < _LONG_AGO and is_uncommitted)


def _is_the_rest(file: FileMatch, written: list[bytes], found: list[bytes]) -> bool:
    """An edit can be committed in parts, as with `git add -p`."""
    waiting = set(written) - file.old_lines
    arrived = waiting.intersection(found)
    missing = len(waiting - arrived) / len(set(written))
    return len(arrived) >= FLOOR_LINES and missing <= 1 - _MOST


def _is_what_survived(
    file: FileMatch, edit: Candidate, written: list[bytes], found: list[bytes]
) -> bool:
    """A squash or an amended commit holds only what later edits left of an edit."""

    def surviving(keys: list[bytes]) -> int:
        return sum(file.replaced_at.get(key, 0) <= edit.time for key in keys)

    return surviving(found) > _MOST * surviving(written)
