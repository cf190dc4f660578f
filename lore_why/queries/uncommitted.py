"""Matches lines that the index has no answer for: they are uncommitted, or on no branch."""

import time

from lore_matcher.match import PartPlace
from lore_matcher.model import Attribution, FileDiff
from lore_why.git.diffs import uncommitted_diff
from lore_why.git.history import CommitInfo
from lore_why.git.objects import Blobs
from lore_why.scan.matching import Matcher
from lore_why.store.workspace import Workspace


def staged_attributions(workspace: Workspace) -> list[Attribution]:
    """Runs of staged lines, weak ones included. Scan first."""
    return match_now(workspace, uncommitted_diff(workspace.repo, staged=True))


def match_now(
    workspace: Workspace, files: list[FileDiff], commit: CommitInfo | None = None
) -> list[Attribution]:
    with Blobs(workspace.repo) as blobs:
        return Matcher(workspace, blobs).match(commit or _next_commit(), files)


def match_parts(
    workspace: Workspace, files: list[FileDiff], commit: CommitInfo | None
) -> dict[PartPlace, Attribution]:
    with Blobs(workspace.repo) as blobs:
        return Matcher(workspace, blobs).match_parts(commit or _next_commit(), files)


def match_resolution(workspace: Workspace, merge: CommitInfo, path: str) -> list[Attribution]:
    with Blobs(workspace.repo) as blobs:
        return Matcher(workspace, blobs).match_resolution(merge, path)


def _next_commit() -> CommitInfo:
    now = int(time.time())
    return CommitInfo("", "", "", now, now, "", "")
