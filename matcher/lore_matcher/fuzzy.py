"""Finds lines that were changed a little between the edit and the commit."""

from lore_matcher.edits import EditHunk
from lore_matcher.file_match import Claim, FileMatch
from lore_matcher.model import FLOOR_LINES, Method

_MIN_SIMILARITY = 80
_NEARLY_EQUAL = 0.9  # less alike than this, a whole block may just follow the same pattern
_MAX_COMPARISONS = 400_000
_MAX_LINE_BYTES = 2000
_REACH = 3


def claim_fuzzy(file: FileMatch) -> None:
    """Likeness alone is cheap, so a line must also stand where the edit's line would."""
    rows = [row for row in file.open_distinctive() if _is_new(file, row)]
    if not rows:
        return
    placed = [claim.hunk for claim in file.claims]
    timely = [p for e in file.recent_edits if not file.is_stale(e) for p in e.hunks]
    for hunks in ([*placed, *reversed(timely)], placed):
        spare = [(p, at) for p in dict.fromkeys(hunks) for at, key in file.unused(p) if key]
        if len(spare) * len(rows) <= _MAX_COMPARISONS:
            _take_supported(file, _likenesses(file, rows, spare))
            return


def _is_new(file: FileMatch, row: int) -> bool:
    return len(file.keys[row]) <= _MAX_LINE_BYTES and file.keys[row] not in file.removed


def _likenesses(file: FileMatch, rows: list[int], spare: list[tuple[EditHunk, int]]) -> list[Claim]:
    if not spare:
        return []
    from rapidfuzz import fuzz, process

    choices = [hunk.keys[position] for hunk, position in spare]
    found = []
    for row in rows:
        key = file.keys[row]
        alike = process.extract(
            key, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=4
        )
        if alike:
            # A line that is more like the one it replaces is a change to that one, and a line
            # that the edit removed was there before it.
            older = process.extractOne(key, file.replaced[row], scorer=fuzz.ratio)
            for _, score, index in alike:
                hunk, position = spare[index]
                if (not older or score > older[1]) and key not in hunk.removed:
                    found.append(Claim(hunk, row, row + 1, position, Method.FUZZY, score / 100))
    return sorted(found, key=lambda claim: -claim.similarity)


def _take_supported(file: FileMatch, likenesses: list[Claim]) -> None:
    diagonals = {
        (claim.hunk, claim.position - claim.start, claim.start)
        for claim in likenesses
        if claim.similarity >= _NEARLY_EQUAL or file.is_by_maker(claim.hunk.edit)
    }
    for claim in likenesses:
        hunk, row, position = claim.hunk, claim.start, claim.position
        if not file.may_take(hunk.edit, row) or position in file.used.get(hunk, ()):
            continue
        near = range(row - _REACH, row + _REACH + 1)
        if (
            _has_neighbour(file, claim)
            or sum((hunk, position - row, other) in diagonals for other in near) >= FLOOR_LINES
            or len(file.same_place(hunk, row, row + 1)) >= 2
        ):
            file.take(claim, range(position, position + 1))


def _has_neighbour(file: FileMatch, claim: Claim) -> bool:
    """A row close by is explained by a line close by in the same hunk."""
    for row in range(max(claim.start - _REACH, 0), min(claim.end + _REACH, len(file.owners))):
        owner = file.owners[row]
        if owner and owner.hunk is claim.hunk:
            position = owner.position + row - owner.start
            same_side = (position < claim.position) == (row < claim.start)
            if same_side and abs(position - claim.position) <= _REACH:
                return True
    return False
