"""Turns claims into attributions with a confidence."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, pairwise
from operator import attrgetter

from lore_matcher.edits import EditHunk
from lore_matcher.file_match import Claim, FileMatch
from lore_matcher.keys import is_blank
from lore_matcher.model import FLOOR_LINES, STRONG, WEAK, Attribution, Method
from lore_matcher.runs import distinctive_keys
from lore_matcher.scraps import is_scrap

OVERLAP_WEIGHT = 0.8
TIME_WEIGHT = 0.2
_HALF_LIFE = 3 * 86400
_SCRAP_OVERLAP = 0.5  # of a line or two, out of an edit whose other lines are not here
_MOVED_OVERLAP = 0.9
_BEST_WEAK = STRONG - 0.01
# Some tools record no context. That a line took the place of the same old one then stands for it.
_IN_PLACE = b"\0"
_evidence = attrgetter("edit_id", "confidence", "method")


def score(files: list[FileMatch]) -> list[Attribution]:
    shared: dict[str, set[bytes]] = defaultdict(set)
    convincing = [_convincing_claims(file, shared) for file in files]
    return [
        attribution
        for file, sure in zip(files, convincing, strict=True)
        for attribution in _attributions(file, sure, shared)
    ]


def _convincing_claims(file: FileMatch, shared: dict[str, set[bytes]]) -> set[Claim]:
    """Those that are no coincidence. Their evidence is added to `shared`."""
    by_hunk: dict[EditHunk, list[Claim]] = defaultdict(list)
    for claim in file.claims:
        by_hunk[claim.hunk].append(claim)
    sure: set[Claim] = set()
    for hunk, claims in by_hunk.items():
        own = distinctive_keys(file, claims)
        place = set().union(*(file.same_place(hunk, c.start, c.end) for c in claims))
        sizeable = len(own) >= FLOOR_LINES or 2 * len(own) >= hunk.distinctive
        enough = place or (sizeable and not _is_skeleton(file, hunk, claims, own))
        if enough and not is_scrap(file, hunk, [c for c in claims if c.method is not Method.FUZZY]):
            sure.update(claims)
            shared[hunk.edit.session] |= own | place
            if own and place and not hunk.context and all(c.method is Method.EXACT for c in claims):
                shared[hunk.edit.session].add(_IN_PLACE)
    in_order = sorted(file.claims, key=lambda claim: claim.start)
    for claims in (in_order, in_order[::-1]):
        for neighbour, claim in pairwise(claims):
            if neighbour in sure and claim not in sure and _adjoin(file, neighbour, claim):
                sure.add(claim)
                shared[claim.hunk.edit.session] |= distinctive_keys(file, [claim])
    return sure


def _is_skeleton(file: FileMatch, hunk: EditHunk, claims: list[Claim], own: set[bytes]) -> bool:
    """Lone lines with someone else's text between them, as the usual headings of a README are."""
    if len(own) < 2 or 2 * len(own) > hunk.distinctive:
        return False
    if file.is_by_maker(hunk.edit):
        return False
    rows = slice(min(claim.start for claim in claims), max(claim.end for claim in claims))
    strangers = sum(compress(file.distinctive[rows], file.open[rows]))
    return strangers >= len(own) - 1 and all(len(distinctive_keys(file, [c])) < 2 for c in claims)


def _adjoin(file: FileMatch, one: Claim, other: Claim) -> bool:
    between = file.distinctive[min(one.end, other.end) : max(one.start, other.start)]
    same_session = one.hunk.edit.session == other.hunk.edit.session
    return same_session and len(between) <= FLOOR_LINES and not any(between)


def _confidence(file: FileMatch, claim: Claim, sure: bool, shared: int) -> float:
    edit = claim.hunk.edit
    by_maker = file.is_by_maker(edit)
    proves_something = any(file.distinctive[claim.start : claim.end])
    if not proves_something and not (sure and (by_maker or shared)):
        return 0.0
    if by_maker and sure and claim.similarity == 1:
        return 1.0
    overlap = claim.similarity * (_MOVED_OVERLAP if claim.method is Method.MOVED else 1)
    age = max(file.diff.previous_change - edit.time, 0)
    timing: float = 0.5 ** (age / _HALF_LIFE)
    confidence = OVERLAP_WEIGHT * overlap * (1 if sure else _SCRAP_OVERLAP) + TIME_WEIGHT * timing
    if shared < FLOOR_LINES and not by_maker:
        confidence = min(confidence, _BEST_WEAK)
    return round(confidence, 2)


def _attributions(
    file: FileMatch, sure: set[Claim], shared: dict[str, set[bytes]]
) -> Iterator[Attribution]:
    previous = None
    for claim in sorted(file.claims, key=lambda claim: claim.start):
        edit = claim.hunk.edit
        confidence = _confidence(file, claim, claim in sure, len(shared[edit.session]))
        count = len(shared[edit.session]) - (_IN_PLACE in shared[edit.session])
        if confidence < WEAK:
            continue
        start, end = _with_blanks(file, claim)
        via = "sha" if file.is_by_maker(edit) else "content"
        found = Attribution(
            file.diff.path, file.numbers[start], file.numbers[end - 1], edit.session, edit.id,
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
    return previous.last + 1 == found.first and _evidence(previous) == _evidence(found)


def _with_blanks(file: FileMatch, claim: Claim) -> tuple[int, int]:
    """Braces and blank lines go with their neighbours, unless a stranger's line adjoins them."""
    edit, size = claim.hunk.edit, len(file.keys)
    start, end = claim.start, claim.end
    while start > 0 and file.may_take(edit, start - 1) and is_blank(file.keys[start - 1]):
        start -= 1
    while end < size and file.may_take(edit, end) and is_blank(file.keys[end]):
        end += 1
    if start > 0 and file.added[start - 1]:
        start = claim.start
    if end < size and file.open[end]:
        end = claim.end
    return start, end
