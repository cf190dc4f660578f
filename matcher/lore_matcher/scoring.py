"""Turns claims into attributions with a confidence."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, pairwise

from lore_matcher.edits import Piece
from lore_matcher.keys import is_blank
from lore_matcher.model import (
    ADDED,
    FLOOR_LINES,
    REMOVED,
    STRONG,
    WEAK,
    Attribution,
    Method,
)
from lore_matcher.runs import distinctive_keys
from lore_matcher.scraps import is_scrap
from lore_matcher.sheet import Claim, Sheet

OVERLAP_WEIGHT = 0.8
TIME_WEIGHT = 0.2
_HALF_LIFE = 3 * 86400
_STRAY_OVERLAP = 0.5  # of a line or two, out of an edit whose other lines are not here
_MOVED_OVERLAP = 0.9
_BEST_WEAK = STRONG - 0.01


def score(sheets: list[Sheet]) -> list[Attribution]:
    shared: dict[str, set[bytes]] = defaultdict(set)
    convincing = [_convincing_claims(sheet, shared) for sheet in sheets]
    return [
        attribution
        for sheet, sure in zip(sheets, convincing, strict=True)
        for attribution in _attributions(sheet, sure, shared)
    ]


def _convincing_claims(sheet: Sheet, shared: dict[str, set[bytes]]) -> set[Claim]:
    """Those that are no coincidence. Their evidence is added to `shared`."""
    by_piece: dict[Piece, list[Claim]] = defaultdict(list)
    for claim in sheet.claims:
        by_piece[claim.piece].append(claim)
    sure: set[Claim] = set()
    for piece, claims in by_piece.items():
        own = distinctive_keys(sheet, claims)
        place = set().union(*(sheet.same_place(piece, c.start, c.end) for c in claims))
        enough = place or len(own) >= FLOOR_LINES or 2 * len(own) >= piece.distinctive
        enough = enough and (place or not _is_skeleton(sheet, piece, claims, own))
        if enough and not is_scrap(
            sheet, piece, [c for c in claims if c.method is not Method.FUZZY]
        ):
            sure.update(claims)
            shared[piece.edit.session] |= own | place
    in_order = sorted(sheet.claims, key=lambda claim: claim.start)
    for claims in (in_order, in_order[::-1]):
        for neighbour, claim in pairwise(claims):
            if neighbour in sure and claim not in sure and _adjoin(sheet, neighbour, claim):
                sure.add(claim)
                shared[claim.piece.edit.session] |= distinctive_keys(sheet, [claim])
    return sure


def _is_skeleton(sheet: Sheet, piece: Piece, claims: list[Claim], own: set[bytes]) -> bool:
    """Lone lines with someone else's text between them, as the usual headings of a README are."""
    if len(own) < 2 or 2 * len(own) > piece.distinctive:
        return False
    if piece.edit.session in sheet.commit.made_by:
        return False
    rows = slice(min(claim.start for claim in claims), max(claim.end for claim in claims))
    strangers = sum(compress(sheet.distinctive[rows], sheet.open[rows]))
    return strangers >= len(own) - 1 and all(len(distinctive_keys(sheet, [c])) < 2 for c in claims)


def _adjoin(sheet: Sheet, one: Claim, other: Claim) -> bool:
    between = sheet.distinctive[min(one.end, other.end) : max(one.start, other.start)]
    same_session = one.piece.edit.session == other.piece.edit.session
    return same_session and len(between) <= FLOOR_LINES and not any(between)


def _confidence(sheet: Sheet, claim: Claim, sure: bool, shared: int) -> float:
    edit = claim.piece.edit
    anchored = edit.session in sheet.commit.made_by
    proves_something = any(sheet.distinctive[claim.start : claim.end])
    if not proves_something and not (sure and (anchored or shared)):
        return 0.0
    if anchored and sure and claim.similarity == 1:
        return 1.0
    overlap = claim.similarity * (_MOVED_OVERLAP if claim.method is Method.MOVED else 1)
    age = max(sheet.diff.previous_change - edit.time, 0)
    timing: float = 0.5 ** (age / _HALF_LIFE)
    confidence = OVERLAP_WEIGHT * overlap * (1 if sure else _STRAY_OVERLAP) + TIME_WEIGHT * timing
    return round(
        confidence if anchored or shared >= FLOOR_LINES else min(confidence, _BEST_WEAK), 2
    )


def _attributions(
    sheet: Sheet, sure: set[Claim], shared: dict[str, set[bytes]]
) -> Iterator[Attribution]:
    if not sheet.claims:
        return
    shown = zip(sheet.diff.numbers(ADDED), sheet.diff.marks, strict=True)
    numbers = [number for number, mark in shown if mark != REMOVED]
    previous = None
    for claim in sorted(sheet.claims, key=lambda claim: claim.start):
        edit = claim.piece.edit
        count = len(shared[edit.session])
        confidence = _confidence(sheet, claim, claim in sure, count)
        if confidence < WEAK:
            continue
        start, end = _with_blanks(sheet, claim)
        via = "sha" if edit.session in sheet.commit.made_by else "content"
        found = Attribution(
            sheet.diff.path, numbers[start], numbers[end - 1], edit.session, edit.id,
            confidence, via, claim.method.value, count,
        )  # fmt: skip
        if previous and _continues(previous, found):
            previous.last = found.last
            continue
        if previous:
            yield previous
        previous = found
    if previous:
        yield previous


def _continues(previous: Attribution, found: Attribution) -> bool:
    alike = (previous.edit_id, previous.confidence, previous.method)
    return previous.last + 1 == found.first and alike == (
        found.edit_id,
        found.confidence,
        found.method,
    )


def _with_blanks(sheet: Sheet, claim: Claim) -> tuple[int, int]:
    """Braces and blank lines go with their neighbours, unless a stranger's line adjoins them."""
    edit, size = claim.piece.edit, len(sheet.keys)
    start, end = claim.start, claim.end
    while start > 0 and sheet.may_take(edit, start - 1) and is_blank(sheet.keys[start - 1]):
        start -= 1
    while end < size and sheet.may_take(edit, end) and is_blank(sheet.keys[end]):
        end += 1
    if start > 0 and sheet.added[start - 1]:
        start = claim.start
    if end < size and sheet.open[end]:
        end = claim.end
    return start, end
