"""Why a line has no attribution."""

from functools import cache, cached_property

from lore_why.queries.freshness import can_scan
from lore_why.store.commits import commit_state, stored_commit
from lore_why.store.edits import was_edited
from lore_why.store.sessions import first_start, session_count
from lore_why.store.workspace import Workspace

BLIND_SPOTS = {
    "weak": "A weak match is hidden; --include-weak shows it.",
    "shallow": "The clone is shallow and the line is older than it; run `git fetch --unshallow`.",
    "merge": "The line first appears in a merge commit, and no session's edit has it.",
    "incomplete": "This clone lacks some of the commit's files, so it cannot be compared in full.",
    "not-scanned": "The line is newer than the index, and the archive is read-only here.",
    "excluded": "The file is in exclude.paths, so lore keeps no edit to it.",
    "filtered": "A git filter, such as Git LFS or nbstripout, keeps this line out of commits.",
    "no-sessions": "No agent's transcript was found here; see `lore status`, or `lore share pull`.",
    "older": "The commit is older than every transcript.",
    "file-not-edited": "No session edited this file before the line was written.",
    "no-match": "Sessions edited this file, but none of their edits has this line.",
    "not-removed": "No session's edit or command removes this line.",
}


def without_sessions(workspace: Workspace) -> list[str]:
    """A warning for an answer that is empty because this clone knows no conversation."""
    return [] if session_count(workspace.db) else [BLIND_SPOTS["no-sessions"]]


class BlindSpots:
    """For one question, which may be about every line of a tree."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.of = cache(self._cause)

    def _cause(self, sha: str, path: str) -> str:
        workspace, db = self._workspace, self._workspace.db
        state, commit = commit_state(db, sha), stored_commit(db, sha)
        committed = commit.commit_time if commit else float("inf")
        if state in ("boundary", "merge", "incomplete"):
            return "shallow" if state == "boundary" else state
        if state == "pending" and not can_scan(workspace):
            return "not-scanned"
        if workspace.policy.excludes(path):
            return "excluded"
        if self._first_start is None:
            return "no-sessions"
        if committed < self._first_start:
            return "older"
        return "no-match" if was_edited(db, path, committed + 1) else "file-not-edited"

    @cached_property
    def _first_start(self) -> float | None:
        db = self._workspace.db
        return first_start(db) if session_count(db) else None
