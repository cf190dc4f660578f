"""What of the repository's files may be shown.

Every front end shows text redacted. A server's client need not be the user, so a server asks first.
"""

import os

from lore_why.errors import LoreError
from lore_why.git.trees import files_at
from lore_why.git.worktree import tracked_files, unignored_files
from lore_why.queries.freshness import ensure_compared, ensure_current, is_matched
from lore_why.queries.tracing import SourceFile
from lore_why.store.commits import stored_commit
from lore_why.store.workspace import Workspace


def shown_lines(workspace: Workspace, file: SourceFile) -> list[str]:
    """Redacted as a whole: a line from inside a private key looks like nothing."""
    return workspace.redactor.text("\n".join(file.lines)).split("\n") if file.lines else []


def require_shown(
    workspace: Workspace, path: str, rev: str | None = None, *, tracked_only: bool = False
) -> str | None:
    """Refuses a file that a server must not read out. Returns the full id of `rev`.

    Git's own files and those that it ignores have no history, and often hold secrets. An agent
    asks about files that it has not added yet, which a page that lists files has no need of.
    """
    names = (name.lower().partition(":")[0].rstrip(". ") for name in path.split("/"))
    if any(name in (".git", "git~1") for name in names):  # as Windows reads names, too
        raise LoreError(
            f"{path} is one of git's own files; name a file of the project.", "untracked"
        )
    sha = known_commit(workspace, rev) if rev else None
    if tracked_only and not _is_tracked(workspace, path, sha):
        raise LoreError(f"git tracks no file {path}; check the path.", "untracked")
    if workspace.policy.excludes(path):
        raise LoreError(f"{path} is in exclude.paths, so it is not shown.", "excluded")
    if not (sha or tracked_only) and _is_ignored(workspace, path):
        cause = "is ignored by git, or in another repository"
        raise LoreError(f"{path} {cause}; name a file of the project.", "untracked")
    return sha


def known_commit(workspace: Workspace, revision: str) -> str:
    """A stash can hold untracked files, and other refs hold transcripts, so neither will do."""
    sha = workspace.repo.require_commit(revision)
    if not is_matched(workspace, sha):
        ensure_current(workspace)
    ensure_compared(workspace, [sha])
    if not stored_commit(workspace.db, sha):
        raise LoreError(
            f"{revision} is on no branch that lore has scanned; run `lore scan`.", "not-found"
        )
    return sha


def _is_tracked(workspace: Workspace, path: str, sha: str | None) -> bool:
    # A tracked file's folder may since have been replaced by a link to anywhere.
    folder = (workspace.root / path).parent
    return path in tracked_paths(workspace, sha) and (
        bool(sha) or os.path.realpath(folder) == str(folder)
    )


def _is_ignored(workspace: Workspace, path: str) -> bool:
    if not path or workspace.repo.bare or not (workspace.root / path).is_file():
        return False
    return not unignored_files(workspace.repo, path)


def tracked_paths(workspace: Workspace, revision: str | None = None) -> list[str]:
    """Those of a commit, or those that are tracked now."""
    repo = workspace.repo
    revision = revision or (repo.commit_id() if repo.bare else None)
    return list(files_at(repo, revision)) if revision else tracked_files(repo)
