"""Attributes a commit's added lines to edits."""

from dataclasses import replace

from lore_matcher.borrowing import withhold_borrowed
from lore_matcher.edits import Files, Library, Shelf
from lore_matcher.file_match import FileMatch, Used
from lore_matcher.fuzzy import claim_fuzzy
from lore_matcher.late import Hindsight, match_late
from lore_matcher.model import ADDED, LOOKBACK, Attribution, Commit, FileDiff, is_notebook
from lore_matcher.moves import claim_moved
from lore_matcher.notebooks import Unfolded
from lore_matcher.runs import claim_exact
from lore_matcher.scoring import score
from lore_matcher.substitutions import claim_substituted
from lore_matcher.wrapping import claim_wrapped
from lore_parsers.events import OBSERVED
from lore_parsers.paths import relative

PartPlace = tuple[str, int, int]  # a notebook, one of its lines, and a part of that


def match_commit(
    commit: Commit, library: Library, blobs: Files, hindsight: Hindsight | None = None
) -> list[Attribution]:
    """Only with `hindsight` are edits that are dated after the commit considered."""
    unfolded, notebooks = _unfolded(commit)
    runs = _match(unfolded, library, blobs, hindsight)
    found = [run for run in runs if run.path not in notebooks]
    for path, notebook in notebooks.items():
        found += notebook.folded(run for run in runs if run.path == path)
    return found


def match_parts(commit: Commit, library: Library, blobs: Files) -> dict[PartPlace, Attribution]:
    """A line of a notebook may hold a whole cell, whose own lines have different writers."""
    unfolded, notebooks = _unfolded(commit)
    return {
        (run.path, part.line, part.number): replace(run, first=part.line, last=part.line)
        for run in _match(unfolded, library, blobs, None)
        if run.path in notebooks
        for part in notebooks[run.path].new[run.first : run.last + 1]
    }


def _unfolded(commit: Commit) -> tuple[Commit, dict[str, Unfolded]]:
    notebooks = {diff.path: Unfolded(diff) for diff in commit.files if is_notebook(diff.path)}
    if not notebooks:
        return commit, {}
    files = [notebooks[x.path].diff if x.path in notebooks else x for x in commit.files]
    rejected = {
        path: notebooks[path].rejected(lines) if path in notebooks else lines
        for path, lines in commit.rejected.items()
    }
    return replace(commit, files=files, rejected=rejected), notebooks


def _match(
    commit: Commit, library: Library, blobs: Files, hindsight: Hindsight | None
) -> list[Attribution]:
    """Each way of matching sees only the lines that the surer ways before it left over."""
    earliest = min(commit.author_time, commit.commit_time) - LOOKBACK
    scripted = library.scripted(earliest, commit.deadline)

    def shelves(diff: FileDiff) -> list[Shelf]:
        since = diff.previous_change
        covering = [e for e in scripted if e.time >= since and _is_below(diff.path, e.path)]
        own = list(map(library.at, dict.fromkeys([diff.path, diff.old_path])))
        return [*own, Shelf(covering)] if covering else own

    used: Used = {}
    files = [
        FileMatch(d, commit, shelves(d), blobs, used) for d in commit.files if ADDED in d.marks
    ]
    edited = [file for file in files if file.recent_edits]
    for step in (withhold_borrowed, claim_exact, claim_substituted, claim_wrapped):
        for file in edited:
            step(file)
    claim_moved(commit, files, library, blobs)
    for file in files:
        if any(edit.tool == OBSERVED for edit in file.recent_edits):
            claim_exact(file, observed=True)
        claim_fuzzy(file)
    found = score(files)
    if hindsight and not commit.made_by:  # a maker's own clock has dated it
        found += (run for file in files for run in match_late(file, hindsight))
    return found


def _is_below(path: str, folder: str) -> bool:
    return not folder or relative(path, folder) is not None
