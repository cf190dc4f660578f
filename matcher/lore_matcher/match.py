"""Attributes a commit's added lines to edits."""

from lore_matcher.edits import Files, Library, Shelf
from lore_matcher.elsewhere import LOOKBACK, claim_moved, withhold_borrowed
from lore_matcher.model import ADDED, Attribution, Commit, FileDiff
from lore_matcher.runs import claim_exact
from lore_matcher.scoring import score
from lore_matcher.sheet import Sheet, Used
from lore_matcher.substitutions import claim_substituted
from lore_matcher.touchups import claim_touched_up
from lore_matcher.wrapping import claim_wrapped
from lore_parsers.paths import relative


def match_commit(commit: Commit, library: Library, files: Files) -> list[Attribution]:
    """Each way of matching sees only the lines that the surer ways before it left over."""
    earliest = min(commit.author_time, commit.commit_time) - LOOKBACK
    scripted = library.scripted(earliest, commit.deadline)

    def shelves(diff: FileDiff) -> list[Shelf]:
        since = diff.previous_change
        covering = [e for e in scripted if e.time >= since and _is_below(diff.path, e.path)]
        own = list(map(library.at, dict.fromkeys([diff.path, diff.old_path])))
        return [*own, Shelf(covering)] if covering else own

    used: Used = {}
    sheets = [Sheet(d, commit, shelves(d), files, used) for d in commit.files if ADDED in d.marks]
    edited = [sheet for sheet in sheets if sheet.recent_edits]
    withhold_borrowed(commit, edited)
    for claim in (claim_exact, claim_substituted, claim_wrapped):
        for sheet in edited:
            claim(sheet)
    claim_moved(commit, sheets, library, files)
    for sheet in sheets:
        claim_touched_up(sheet)
    return score(sheets)


def _is_below(path: str, folder: str) -> bool:
    return not folder or relative(path, folder) is not None
