"""Explains lines by a search and replace (`sed`, or an edit of part of a line)."""

from lore_matcher.edits import Candidate, EditHunk
from lore_matcher.file_match import Claim, FileMatch
from lore_matcher.keys import is_blank
from lore_matcher.model import Method

_MAX_COMPARISONS = 2_000_000
_MIN_PATTERN_BYTES = 4

_Swap = tuple[Candidate, list[bytes], list[bytes]]


def claim_substituted(file: FileMatch) -> None:
    edits = [e for e in file.recent_edits if not file.is_stale(e) or file.is_by_maker(e)]
    swaps = [(edit, old, new) for edit in edits for old, new in edit.swaps if old]
    rows = [row for row in file.open_rows() if not is_blank(file.keys[row])] if swaps else []
    if not rows:
        return
    # The old line was either committed before, or written by an edit since.
    written = {key: e.time for e in edits for p in e.hunks for _, key in file.unused(p)}
    sources = {**written, **dict.fromkeys(sorted(file.removed), 0.0)}
    if len(swaps) * (len(sources) + len(rows)) > _MAX_COMPARISONS:
        return
    results = _results(swaps, sources)
    for row in rows:
        found = results.get(file.keys[row]) or _by_pattern(file, swaps, row)
        if found and file.may_take(found[0], row):
            hunk = EditHunk(found[0], [file.keys[row]], [found[1]], [])
            file.take(Claim(hunk, row, row + 1, 0, Method.SUBSTITUTED), range(1))


def _results(
    swaps: list[_Swap], sources: dict[bytes, float]
) -> dict[bytes, tuple[Candidate, bytes]]:
    """What the literal swaps, one after another, make of each line: {result: (edit, source)}."""
    literal = [
        (edit, old[0], b"".join(new)) for edit, old, new in swaps if len(old) == 1 and len(new) <= 1
    ]
    results = {}
    for source, since in sources.items():
        line = source
        for edit, old, new in literal:
            if old in line and edit.time >= since and old != new:
                results[line.replace(old, new, 1)] = (edit, source)
                line = line.replace(old, new)
                results[line] = (edit, source)
    return results


def _by_pattern(file: FileMatch, swaps: list[_Swap], row: int) -> tuple[Candidate, bytes] | None:
    """With wildcards only the literal parts can be checked, in the old line and the new."""
    key = file.keys[row]
    for edit, old, new in reversed(swaps):
        if sum(map(len, new)) >= _MIN_PATTERN_BYTES and _holds(key, new):
            for source in file.replaced[row]:
                if _holds(source, old) and not _holds(source, new) and _fits(source, key, old, new):
                    return edit, source
    return None


def _fits(source: bytes, key: bytes, old: list[bytes], new: list[bytes]) -> bool:
    """What precedes the match is untouched, or the new text is the line's own start."""
    return key.startswith((source[: source.index(old[0])] + new[0], new[0])) or len(old) > 1


def _holds(line: bytes, literals: list[bytes]) -> bool:
    offset = 0
    for literal in literals:
        offset = line.find(literal, offset)
        if offset < 0:
            return False
        offset += len(literal)
    return True
