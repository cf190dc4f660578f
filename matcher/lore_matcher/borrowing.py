"""Finds blocks that a session only moved, or took out and put back, and so did not write."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from lore_matcher.cells import unfolded_edit
from lore_matcher.edits import Borrowed
from lore_matcher.file_match import FileMatch
from lore_matcher.keys import is_distinctive, keys_of
from lore_matcher.model import FLOOR_LINES, LOOKBACK
from lore_parsers.events import Edit, Hunk

_SAME_MOVE = 3600  # seconds between taking a block out and putting it in
_LEAST_LINES = 2 * FLOOR_LINES - 1  # distinctive, since tests and handlers share shorter idioms


def borrowed_lines(edits: Sequence[Edit]) -> dict[int, Borrowed]:
    """`edits` are one session's, in order. The result is by an edit's place among them."""
    edits = list(map(unfolded_edit, edits))
    taken = _taken_out(edits)
    found = {}
    for number, edit in enumerate(edits if taken else ()):
        stretches = [_stretches(hunk.added, edit.time, taken) for hunk in edit.hunks]
        if any(stretches):
            found[number] = stretches
    return found


def withhold_borrowed(file: FileMatch) -> None:
    """Leave a block that an edit only moved to its writer, if that was not committed before.

    A committed block is the mover's in this commit, and `origins` looks through to its writer.
    """
    for hunk in (hunk for shelf in file.shelves for hunk in shelf.borrowers):
        if not file.fresh_since - LOOKBACK <= hunk.edit.time <= file.commit.deadline:
            continue
        for start, end in hunk.borrowed:
            keys = set(filter(is_distinctive, hunk.keys[start:end]))
            if 2 * len(keys & file.commit.removed_keys) < len(keys):
                file.used.setdefault(hunk, set()).update(range(start, end))


def _taken_out(edits: Sequence[Edit]) -> dict[str, float]:
    """When the session removed each line that it had not itself added to that file."""
    own: dict[str, set[str]] = defaultdict(set)
    unread: dict[str, list[Hunk]] = defaultdict(list)  # most files never lose a block
    taken = {}
    for edit in edits:
        for hunk in edit.hunks:
            if len(hunk.removed) >= _LEAST_LINES:
                for earlier in unread.pop(edit.path, ()):
                    own[edit.path].update(map(str.strip, earlier.added))
                gone = set(map(str.strip, hunk.removed)).difference(map(str.strip, hunk.added))
                taken.update(dict.fromkeys(gone - own[edit.path], edit.time))
        unread[edit.path] += edit.hunks
    return taken


def _stretches(added: list[str], time: float, taken: dict[str, float]) -> list[tuple[int, int]]:
    if len(added) < _LEAST_LINES or len(taken.keys() & map(str.strip, added)) < _LEAST_LINES:
        return []
    keys, stretches, start = keys_of(added), [], 0
    foreign = (
        not is_distinctive(key) or abs(taken.get(line.strip(), float("inf")) - time) < _SAME_MOVE
        for line, key in zip(added, keys, strict=False)
    )
    for is_foreign, group in groupby(foreign):
        end = start + len(list(group))
        if is_foreign and sum(map(is_distinctive, set(keys[start:end]))) >= _LEAST_LINES:
            stretches.append((start, end))
        start = end
    return stretches
