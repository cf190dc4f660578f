"""Finds text that a formatter has broken into lines differently."""

from lore_matcher.edits import Piece
from lore_matcher.keys import flow
from lore_matcher.model import Method
from lore_matcher.sheet import Claim, Sheet

_MIN_BYTES = 12
_MAX_TRIES = 20
_MAX_SEARCHED_BYTES = 200_000_000  # rows times leftover text


class _Leftovers:
    """The edits' unused lines as one text, newest first, with where each line starts and ends."""

    def __init__(self, sheet: Sheet) -> None:
        self.starts: dict[int, tuple[Piece, int]] = {}
        self.ends: dict[int, int] = {}
        parts, size = [], 0
        for edit in reversed(sheet.recent_edits):
            if sheet.is_stale(edit) and not _could_be_rebased(sheet, edit.time):
                continue
            for piece in edit.pieces:
                expected = -1
                for position, key in sheet.unused(piece):
                    if position != expected:
                        parts.append(b"\n")
                        size += 1
                    expected = position + 1
                    if text := flow(key):
                        self.starts[size] = (piece, position)
                        parts.append(text)
                        size += len(text)
                        self.ends[size] = expected
        self.text = b"".join(parts)


def _could_be_rebased(sheet: Sheet, edited: float) -> bool:
    return sheet.is_rebased or edited > sheet.commit.author_time - 86400


def claim_wrapped(sheet: Sheet) -> None:
    rows = sheet.open_rows()
    if not any(sheet.distinctive[row] for row in rows):
        return
    leftovers = _Leftovers(sheet)
    if len(rows) * len(leftovers.text) > _MAX_SEARCHED_BYTES:
        return
    for row in rows:
        first = flow(sheet.keys[row])
        if not first or not sheet.open[row]:
            continue
        offset = -1
        for _ in range(_MAX_TRIES):
            offset = leftovers.text.find(first, offset + 1)
            if offset < 0 or (offset in leftovers.starts and _take(sheet, leftovers, row, offset)):
                break


def _take(sheet: Sheet, leftovers: _Leftovers, start: int, offset: int) -> bool:
    """Claim rows from `start` whose text begins and ends where lines of the edit do."""
    piece, position = leftovers.starts[offset]
    row, reach, end, text_end = start, offset, start, offset
    while row < len(sheet.keys) and sheet.may_take(piece.edit, row):
        text = flow(sheet.keys[row])
        if not leftovers.text.startswith(text, reach):
            break
        row, reach = row + 1, reach + len(text)
        if reach in leftovers.ends:
            end, text_end = row, reach
    if text_end - offset < _MIN_BYTES:
        return False
    positions = range(position, leftovers.ends[text_end])
    if not sheet.used.get(piece, set()).isdisjoint(positions):
        return False
    if sheet.is_stale(piece.edit) and leftovers.text[offset:text_end] in sheet.old_flow:
        return False
    sheet.take(Claim(piece, start, end, position, Method.WRAPPED), positions)
    return True
