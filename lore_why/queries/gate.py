"""Which files a server may read out to its clients."""

from lore_why.errors import LoreError
from lore_why.git.worktree import unignored_files
from lore_why.queries.freshness import ensure_current, is_matched
from lore_why.store.commits import stored_commit
from lore_why.store.workspace import Workspace


def require_source(workspace: Workspace, path: str, rev: str | None = None) -> str:
    """Git's own files and those that it ignores have no history, and often hold secrets."""
    names = (name.lower().partition(":")[0].rstrip(". ") for name in path.split("/"))
    if any(name in (".git", "git~1") for name in names):  # as Windows reads names, too
        raise LoreError(f"{path} is one of git's own files; name a file of the project.", "refused")
    if workspace.policy.excludes(path):
        raise LoreError(f"{path} is in exclude.paths, so it is not shown.", "excluded")
    if rev:
        known_commit(workspace, rev)
    elif path and not workspace.repo.bare and (workspace.root / path).is_file():  # noqa: SIM102
        if not unignored_files(workspace.repo, path):
            raise LoreError(
                f"{path} is ignored by git, or in another repository; name a file of the project.",
                "untracked",
            )
    return path


def known_commit(workspace: Workspace, revision: str) -> str:
    """A stash can hold untracked files, and other refs hold transcripts, so neither will do."""
    sha = workspace.repo.require_commit(revision)
    if not is_matched(workspace, sha):
        ensure_current(workspace)
    if not stored_commit(workspace.db, sha):
        raise LoreError(
            f"{revision} is on no branch that lore has scanned; run `lore scan`.", "not-found"
        )
    return sha
