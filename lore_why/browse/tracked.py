"""The files that git tracks, now or at an earlier moment."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from posixpath import basename

from lore_why.browse.caching import cached_per_scan
from lore_why.browse.paging import Paged, page_of
from lore_why.errors import LoreError
from lore_why.git.history import commit_before, commits_changing
from lore_why.git.trees import files_at
from lore_why.queries.gate import tracked_paths
from lore_why.store.attributions import contributions
from lore_why.store.commits import last_holding
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_MOST_SUGGESTED = 3
_REMOVALS_PASSED = 10  # several branches, and their merges, may each have removed a file


@dataclass(slots=True)
class Listed:
    path: str
    folder: bool
    written: int  # lines that sessions ever wrote there


def revision_at(workspace: Workspace, until: int | None) -> str | None:
    """What HEAD's own line of history had reached by then."""
    head = workspace.repo.commit_id()
    if until is None or head is None:
        return head
    return commit_before(workspace.repo, head, until)


def last_change(workspace: Workspace, path: str, until: int) -> str:
    """The commit that made a file what it was at that moment."""
    revision = revision_at(workspace, until)
    if not revision or path not in tracked_paths(workspace, revision):
        raise LoreError(f"There was no {path} at {iso_time(until)}.", "absent")
    return next(iter(commits_changing(workspace.repo, path, revision, 1)), revision)


def last_version(workspace: Workspace, path: str, until: int | None) -> str | None:
    """For a file that is gone by then, or only on another branch: a commit that still has it."""
    revision = revision_at(workspace, until)
    if not revision or path in tracked_paths(workspace, None if until is None else revision):
        return None
    latest = commits_changing(workspace.repo, path, revision, _REMOVALS_PASSED)
    elsewhere = last_holding(workspace.db, path) if until is None else None
    return next((sha for sha in latest if path in files_at(workspace.repo, sha, path)), elsewhere)


def list_files(
    workspace: Workspace, folder: str | None, words: str, until: int | None, offset: int, limit: int
) -> Paged[Listed]:
    """One folder's entries by name, or else all files: any of that name, then the most written."""
    revision = None if until is None else revision_at(workspace, until)
    paths = tracked_paths(workspace, revision) if revision or until is None else []
    written = _lines_written(workspace)
    wanted = words.casefold().split()
    paths = [path for path in paths if all(word in path.casefold() for word in wanted)]
    if folder is None:
        files = (Listed(path, False, written[path]) for path in paths)
        named = {x for x in paths if f"/{x.casefold()}".endswith(f"/{words.casefold().strip()}")}
        ranked = sorted(files, key=lambda file: (file.path not in named, -file.written))
        return page_of(ranked, offset, limit)
    prefix, entries = f"{folder}/".lstrip("/"), dict[str, Listed]()
    for path in paths:
        if path.startswith(prefix):
            name, below, _ = path.removeprefix(prefix).partition("/")
            entries.setdefault(name, Listed(prefix + name, bool(below), 0)).written += written[path]
    ordered = sorted(entries.values(), key=lambda entry: (not entry.folder, entry.path.casefold()))
    return page_of(ordered, offset, limit)


def files_like(workspace: Workspace, path: str, rev: str | None) -> list[str]:
    """What a wrong path may have meant, the likeliest first. None if it is itself tracked."""
    paths = tracked_paths(workspace, workspace.repo.require_commit(rev) if rev else None)
    if path in paths:
        return []
    names = {basename(each).casefold() for each in paths}
    name = get_close_matches(basename(path).casefold(), names, 1, 0.8)
    named = [each for each in paths if basename(each).casefold() in name]
    return get_close_matches(path, named, _MOST_SUGGESTED, 0)


@cached_per_scan(1)
def _lines_written(workspace: Workspace) -> Counter[str]:
    written = Counter[str]()
    for each in contributions(workspace.db):
        written[each.path] += each.lines
    return written
