"""Lets git work on an answer while the modules that explain it are still loading."""

from contextlib import AbstractContextManager

from lore_why.git.blame import expecting_blame
from lore_why.store.workspace import Workspace


def expecting_why(
    workspace: Workspace, path: str, first: int, last: int
) -> AbstractContextManager[None]:
    """For lines of the worktree. A question about anything else is only not sped up."""
    return expecting_blame(workspace.repo, path, first, last)
