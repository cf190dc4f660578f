"""Finds text that a formatter has broken into lines differently, or punctuated its own way."""

from lore_matcher.edits import EditHunk
from lore_matcher.file_match import Claim, FileMatch
from lore_matcher.keys import unpunctuated, unwrapped
from lore_matcher.model import Method

_MIN_BYTES = 12
_MAX_TRIES = 20
_RESPELLED = 0.95  # the similarity of text that differs only in punctuation and case
_MAX_SEARCHED_BYTES = 200_000_000  # rows times leftover text


class _Leftovers:
    """The edits' unused lines as one text, newest first, with where each line starts and ends."""

    def __init__(self, file: FileMatch, hunks: list[EditHunk]) -> None:
        self.starts: dict[int, tuple[EditHunk, int]] = {}
        self.ends: dict[int, int] = {}
        parts, size = [], 0
        for hunk in hunks:
            expected = -1
            for position, key in file.unused(hunk):
                if position != expected:
                    parts.append(b"\n")
                    size += 1
                expected = position + 1
                if text := unpunctuated(key):
                    self.starts[size] = (hunk, position)
                    parts.append(text)
                    size += len(text)
                    self.ends[size] = expected
        self.text = b"".join(parts)


def claim_wrapped(file: FileMatch) -> None:
    rows = file.open_rows()
    if not any(file.distinctive[row] for row in rows):
        return
    hunks = [
        hunk
        for edit in reversed(file.recent_edits)
        if not file.is_stale(edit) or _could_be_rebased(file, edit.time)
        for hunk in edit.hunks
        if len(file.used.get(hunk, ())) < len(hunk.keys) and not hunk.observed
    ]
    everything = b"\n".join(hunk.unpunctuated for hunk in hunks)
    if not everything or len(rows) * len(everything) > _MAX_SEARCHED_BYTES:
        return
    openings = {row: text for row in rows if (text := _opening(file, row)) and text in everything}
    texts = set(openings.values())
    leftovers = _Leftovers(file, [p for p in hunks if any(map(p.unpunctuated.__contains__, texts))])
    for row, opening in openings.items():
        offset = -1
        for _ in range(_MAX_TRIES if file.open[row] else 0):
            offset = leftovers.text.find(opening, offset + 1)
            if offset < 0 or (offset in leftovers.starts and _take(file, leftovers, row, offset)):
                break


def _could_be_rebased(file: FileMatch, edited: float) -> bool:
    return file.is_rebased or edited > file.commit.author_time - 86400


def _opening(file: FileMatch, row: int) -> bytes:
    """The least text that a claim from this row would hold. Empty if there is too little."""
    text = unpunctuated(file.keys[row])
    while 0 < len(text) < _MIN_BYTES:
        row += 1
        if row == len(file.keys) or not file.open[row]:
            return b""
        text += unpunctuated(file.keys[row])
    return text


def _take(file: FileMatch, leftovers: _Leftovers, start: int, offset: int) -> bool:
    """Claim rows from `start` whose text begins and ends where lines of the edit do."""
    hunk, position = leftovers.starts[offset]
    row, reach, end, text_end = start, offset, start, offset
    while row < len(file.keys) and file.may_take(hunk.edit, row):
        text = unpunctuated(file.keys[row])
        if not leftovers.text.startswith(text, reach):
            break
        row, reach = row + 1, reach + len(text)
        if reach in leftovers.ends:
            end, text_end = row, reach
    if text_end - offset < _MIN_BYTES:
        return False
    positions = range(position, leftovers.ends[text_end])
    if not file.used.get(hunk, set()).isdisjoint(positions):
        return False
    claim = Claim(hunk, start, end, position, Method.WRAPPED)
    written = b"".join(hunk.keys[position : positions.stop])
    if unwrapped(written).strip(b"{}") != unwrapped(b"".join(file.keys[start:end])).strip(b"{}"):
        claim.method, claim.similarity = Method.FUZZY, _RESPELLED
    doubtful = file.is_stale(hunk.edit) or claim.method is Method.FUZZY
    if doubtful and leftovers.text[offset:text_end] in file.old_unpunctuated:
        return False
    file.take(claim, positions)
    return True
