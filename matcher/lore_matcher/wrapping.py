"""Finds text that a formatter has broken into lines differently, or punctuated its own way."""

from lore_matcher.edits import Piece
from lore_matcher.keys import flow, wording
from lore_matcher.model import Method
from lore_matcher.sheet import Claim, Sheet

_MIN_BYTES = 12
_MAX_TRIES = 20
_RESPELLED = 0.95  # the similarity of text that differs only in punctuation and case
_MAX_SEARCHED_BYTES = 200_000_000  # rows times leftover text


class _Leftovers:
    """The edits' unused lines as one text, newest first, with where each line starts and ends."""

    def __init__(self, sheet: Sheet, pieces: list[Piece]) -> None:
        self.starts: dict[int, tuple[Piece, int]] = {}
        self.ends: dict[int, int] = {}
        parts, size = [], 0
        for piece in pieces:
            expected = -1
            for position, key in sheet.unused(piece):
                if position != expected:
                    parts.append(b"\n")
                    size += 1
                expected = position + 1
                if text := wording(key):
                    self.starts[size] = (piece, position)
                    parts.append(text)
                    size += len(text)
                    self.ends[size] = expected
        self.text = b"".join(parts)


def claim_wrapped(sheet: Sheet) -> None:
    rows = sheet.open_rows()
    if not any(sheet.distinctive[row] for row in rows):
        return
    pieces = [
        piece
        for edit in reversed(sheet.recent_edits)
        if not sheet.is_stale(edit) or _could_be_rebased(sheet, edit.time)
        for piece in edit.pieces
        if len(sheet.used.get(piece, ())) < len(piece.keys)
    ]
    everything = b"\n".join(piece.wording for piece in pieces)
    if not everything or len(rows) * len(everything) > _MAX_SEARCHED_BYTES:
        return
    openings = {row: text for row in rows if (text := _opening(sheet, row)) and text in everything}
    texts = set(openings.values())
    leftovers = _Leftovers(sheet, [p for p in pieces if any(map(p.wording.__contains__, texts))])
    for row, opening in openings.items():
        offset = -1
        for _ in range(_MAX_TRIES if sheet.open[row] else 0):
            offset = leftovers.text.find(opening, offset + 1)
            if offset < 0 or (offset in leftovers.starts and _take(sheet, leftovers, row, offset)):
                break


def _could_be_rebased(sheet: Sheet, edited: float) -> bool:
    return sheet.is_rebased or edited > sheet.commit.author_time - 86400


def _opening(sheet: Sheet, row: int) -> bytes:
    """The least text that a claim from this row would hold. Empty if there is too little."""
    text = wording(sheet.keys[row])
    while 0 < len(text) < _MIN_BYTES:
        row += 1
        if row == len(sheet.keys) or not sheet.open[row]:
            return b""
        text += wording(sheet.keys[row])
    return text


def _take(sheet: Sheet, leftovers: _Leftovers, start: int, offset: int) -> bool:
    """Claim rows from `start` whose text begins and ends where lines of the edit do."""
    piece, position = leftovers.starts[offset]
    row, reach, end, text_end = start, offset, start, offset
    while row < len(sheet.keys) and sheet.may_take(piece.edit, row):
        text = wording(sheet.keys[row])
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
    claim = Claim(piece, start, end, position, Method.WRAPPED)
    written = b"".join(piece.keys[position : positions.stop])
    if flow(written).strip(b"{}") != flow(b"".join(sheet.keys[start:end])).strip(b"{}"):
        claim.method, claim.similarity = Method.FUZZY, _RESPELLED
    doubtful = sheet.is_stale(piece.edit) or claim.method is Method.FUZZY
    if doubtful and leftovers.text[offset:text_end] in sheet.old_wording:
        return False
    sheet.take(claim, positions)
    return True
