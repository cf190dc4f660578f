"""Finds lines that were changed a little between the edit and the commit."""

from lore_matcher.edits import Piece
from lore_matcher.model import FLOOR_LINES, Method
from lore_matcher.sheet import Claim, Sheet

_MIN_SIMILARITY = 80
_NEARLY_EQUAL = 0.9  # less alike than this, a whole block may just follow the same pattern
_MAX_COMPARISONS = 400_000
_MAX_LINE_BYTES = 2000
_REACH = 3


def claim_touched_up(sheet: Sheet) -> None:
    """Likeness alone is cheap, so a line must also stand where the edit's line would."""
    rows = [r for r in sheet.open_rows() if sheet.distinctive[r] and _is_new(sheet, r)]
    if not rows:
        return
    placed = [claim.piece for claim in sheet.claims]
    timely = [p for e in sheet.recent_edits if not sheet.is_stale(e) for p in e.pieces]
    for pieces in ([*placed, *reversed(timely)], placed):
        spare = [(p, at) for p in dict.fromkeys(pieces) for at, key in sheet.unused(p) if key]
        if len(spare) * len(rows) <= _MAX_COMPARISONS:
            _take_supported(sheet, _likenesses(sheet, rows, spare))
            return


def _is_new(sheet: Sheet, row: int) -> bool:
    return len(sheet.keys[row]) <= _MAX_LINE_BYTES and sheet.keys[row] not in sheet.removed


def _likenesses(sheet: Sheet, rows: list[int], spare: list[tuple[Piece, int]]) -> list[Claim]:
    if not spare:
        return []
    from rapidfuzz import fuzz, process

    choices = [piece.keys[position] for piece, position in spare]
    found = []
    for row in rows:
        key = sheet.keys[row]
        alike = process.extract(
            key, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=4
        )
        if alike:
            # A line that is more like the one it replaces is a change to that one, and a line
            # that the edit removed was there before it.
            older = process.extractOne(key, sheet.replaced[row], scorer=fuzz.ratio)
            for _, score, index in alike:
                piece, position = spare[index]
                if (not older or score > older[1]) and key not in piece.removed:
                    found.append(Claim(piece, row, row + 1, position, Method.FUZZY, score / 100))
    return sorted(found, key=lambda claim: -claim.similarity)


def _take_supported(sheet: Sheet, likenesses: list[Claim]) -> None:
    diagonals = {
        (claim.piece, claim.position - claim.start, claim.start)
        for claim in likenesses
        if claim.similarity >= _NEARLY_EQUAL or claim.piece.edit.session in sheet.commit.made_by
    }
    for claim in likenesses:
        piece, row, position = claim.piece, claim.start, claim.position
        if not sheet.may_take(piece.edit, row) or position in sheet.used.get(piece, ()):
            continue
        near = range(row - _REACH, row + _REACH + 1)
        if (
            _has_neighbour(sheet, claim)
            or sum((piece, position - row, other) in diagonals for other in near) >= FLOOR_LINES
            or len(sheet.same_place(piece, row, row + 1)) >= 2
        ):
            sheet.take(claim, range(position, position + 1))


def _has_neighbour(sheet: Sheet, claim: Claim) -> bool:
    """A row close by is explained by a line close by in the same piece."""
    for row in range(max(claim.start - _REACH, 0), min(claim.end + _REACH, len(sheet.owners))):
        owner = sheet.owners[row]
        if owner and owner.piece is claim.piece:
            position = owner.position + row - owner.start
            same_side = (position < claim.position) == (row < claim.start)
            if same_side and abs(position - claim.position) <= _REACH:
                return True
    return False
