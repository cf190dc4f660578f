"""The tracked files that a wrong path may have meant."""

from difflib import get_close_matches
from posixpath import basename

from lore_why.queries.gate import tracked_paths
from lore_why.store.workspace import Workspace

_MOST = 3


def files_like(workspace: Workspace, path: str, rev: str | None) -> list[str]:
    """Those with its name or nearly, the likeliest first. None if the path is itself tracked."""
    paths = tracked_paths(workspace, workspace.repo.require_commit(rev) if rev else None)
    if path in paths:
        return []
    names = {basename(each).casefold() for each in paths}
    name = get_close_matches(basename(path).casefold(), names, 1, 0.8)
    named = [each for each in paths if basename(each).casefold() in name]
    return get_close_matches(path, named, _MOST, 0)
