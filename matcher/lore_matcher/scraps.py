"""Tells an edit's own lines from idioms that someone else has used too."""

from collections.abc import Iterable
from typing import Protocol

from lore_matcher.edits import EditHunk
from lore_matcher.file_match import FileMatch
from lore_matcher.keys import is_distinctive
from lore_matcher.model import CLOCK_SLACK, FLOOR_LINES

_LONG_AGO = 7 * 86400
_MANY_LINES = 15
_MOST = 0.6
_BLOCK_LINES = 6


class Span(Protocol):
    """Rows of a file."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def is_scrap(file: FileMatch, hunk: EditHunk, spans: Iterable[Span]) -> bool:
    """Whether the rows hold only bits of an edit from another time.

    That may be a later time: after a rebase, every edit on the branch precedes every commit's date.
    """
    edit, age = hunk.edit, file.commit.author_time - hunk.edit.time
    timely = age < _LONG_AGO and (file.is_rebased or not file.is_stale(edit))
    if age >= -CLOCK_SLACK and (timely or file.is_by_maker(edit)):
        return False
    runs = [list(filter(is_distinctive, file.keys[span.start : span.end])) for span in spans]
    written = list(filter(is_distinctive, hunk.keys))
    longest, found = max(map(len, runs), default=0), sum(map(len, runs))
    if longest >= _MANY_LINES or found >= _MOST * len(written):
        return False
    sizeable = longest >= max(FLOOR_LINES, min(_BLOCK_LINES, len(written) / 5))
    if 0 <= age < _LONG_AGO and sizeable and _is_the_rest(file, written, runs):
        return False
    # A squash or an amended commit holds only what later edits left of it.
    replaced = file.replaced_at
    standing = sum(replaced.get(key, 0) <= edit.time for key in written)
    return sum(replaced.get(key, 0) <= edit.time for run in runs for key in run) <= _MOST * standing


def _is_the_rest(file: FileMatch, written: list[bytes], runs: list[list[bytes]]) -> bool:
    """An edit can be committed in parts, as with `git add -p`."""
    waiting = set(written) - file.old_lines
    arrived = waiting.intersection(key for run in runs for key in run)
    missing = len(waiting - arrived) / len(set(written))
    return len(arrived) >= FLOOR_LINES and missing <= 1 - _MOST
