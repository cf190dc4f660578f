"""Runs the matcher over the commits that are new, or that newer knowledge has unsettled."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from lore_matcher.match import PartPlace, match_commit, match_parts
from lore_matcher.model import ADDED, CLOCK_SLACK, Attribution, Commit, FileDiff
from lore_why.git.diffs import commit_diffs, range_patches
from lore_why.git.history import CommitInfo
from lore_why.git.objects import Blobs
from lore_why.git.worktree import nested_repository
from lore_why.scan.indexing import HORIZON
from lore_why.scan.library import IndexLibrary
from lore_why.scan.slow_clocks import Retyping, on_the_makers_clock
from lore_why.scan.workers import is_worker, run_jobs, worker_count
from lore_why.store.attributions import as_row, replace_runs
from lore_why.store.commits import (
    commit_state,
    deferred_by_credited_authors,
    deferred_commits,
    far_from_edits,
    first_appearance,
    pending_before,
    pending_commits,
    settle_commit,
    unsettle_since,
)
from lore_why.store.corrections import Corrections
from lore_why.store.edits import first_edit_time
from lore_why.store.makers import makers_of
from lore_why.store.sessions import has_shared_sessions
from lore_why.store.tables import get_meta, set_meta, transaction
from lore_why.store.workspace import Workspace

# When more commits than this are far from every edit, each waits until it is asked about.
MANY = 500
_HEAVY_COMMITS = 100
_MIN_JOB_COMMITS = 50
_MAX_JOB_COMMITS = 1000


class Matcher:
    """Gives the pure matcher what it needs from the index and from git."""

    def __init__(self, workspace: Workspace, blobs: Blobs) -> None:
        self._workspace, self._blobs = workspace, blobs
        self._rejected = Corrections.load(workspace.private_folder).rejected_by_path()
        self.library = IndexLibrary(workspace.db)
        self._precedence = None
        if has_shared_sessions(workspace.db):
            from lore_why.scan.precedence import Precedence

            self._precedence = Precedence(workspace.db)

    def match(self, info: CommitInfo, files: list[FileDiff]) -> list[Attribution]:
        """An empty `info.sha` stands for changes that are not committed yet."""
        commit, whole = self._commit(info, files), _Files(self._workspace, self._blobs, info.sha)
        hindsight = Retyping(self._workspace.db, self._blobs, info)
        found = match_commit(commit, self.library, whole, hindsight)
        if self._precedence:
            return self._precedence.settle(info.sha, commit, whole, found)
        return found

    def match_resolution(self, merge: CommitInfo, path: str) -> list[Attribution]:
        """Git blames a merge only for lines that neither side had."""
        patches = range_patches(self._workspace.repo, f"{merge.sha}^", merge.sha, path)
        return self.match(merge, [patch.for_matching() for patch in patches])

    def match_parts(self, info: CommitInfo, files: list[FileDiff]) -> dict[PartPlace, Attribution]:
        whole = _Files(self._workspace, self._blobs, info.sha)
        return match_parts(self._commit(info, files), self.library, whole)

    def _commit(self, info: CommitInfo, files: list[FileDiff]) -> Commit:
        info = on_the_makers_clock(self._workspace.db, info)
        files = [self._prepared(diff, info) if ADDED in diff.marks else diff for diff in files]
        made_by = frozenset(makers_of(self._workspace.db, info.sha))
        self.library.trim()
        return Commit(info.author_time, info.commit_time, files, made_by, self._rejected)

    def _prepared(self, diff: FileDiff, info: CommitInfo) -> FileDiff:
        # Redaction goes by line, so it only helps to match an edit that it has changed. A file
        # that has no edits may have been written under any name.
        library, text = self.library, diff.text
        held_secret = map(library.is_redacted, {diff.path, diff.old_path})
        if not library.has_edits(diff.path) or any(held_secret):
            text = self._workspace.redactor.plain(text)
        db = self._workspace.db
        previous = first_appearance(db, diff.old_blob, info) if diff.old_blob else 0.0
        return replace(diff, text=text, previous_change=previous)


@dataclass(slots=True)
class _Files:
    workspace: Workspace
    blobs: Blobs
    sha: str

    def before(self, path: str) -> bytes:
        return self.blobs.read(f"{self.sha}^:{path}" if self.sha else f"HEAD:{path}") or b""

    def after(self, path: str) -> bytes:
        root = self.workspace.root
        if self.sha:
            committed = self.blobs.read(f"{self.sha}:{path}")
            # No commit has the files of a submodule or a nested clone, yet they have not moved.
            if committed or not nested_repository(self.workspace.repo, path):
                return committed or b""
        try:
            return (root / path).read_bytes() if (root / path).is_file() else b""
        except OSError:
            return b""


@dataclass(slots=True)
class _Job:
    root: Path
    commits: list[CommitInfo]


_Matched = tuple[str, str, int, list[tuple[object, ...]]]  # sha, state, added lines, attributions


def match_pending(workspace: Workspace, limit: int | None) -> int:
    """Returns how many commits were matched. With a limit, older ones stay pending."""
    has_deferred = _set_aside(workspace.db, may_defer=limit is None)
    commits = sorted(pending_commits(workspace.db, limit), key=lambda commit: commit.author_time)
    done = _match(workspace, commits, "pending", parallel=True)
    if has_deferred:
        done += match_deferred(workspace, deferred_by_credited_authors(workspace.db), parallel=True)
    return done


def match_deferred(workspace: Workspace, among: Iterable[str] | None, *, parallel: bool) -> int:
    """Needs no lock. If `parallel`, `workspace.db` may be a new connection after it."""
    return _match(workspace, deferred_commits(workspace.db, among), "deferred", parallel=parallel)


def _match(workspace: Workspace, commits: list[CommitInfo], was: str, *, parallel: bool) -> int:
    heavy = parallel and workspace.parallel and len(commits) > _HEAVY_COMMITS
    jobs = [_Job(workspace.root, part) for part in _shares(commits, worker_count() if heavy else 1)]
    done = 0
    for results in run_jobs(workspace, _match_job, jobs, heavy=heavy):
        with transaction(db := workspace.db):
            for sha, state, added, attributions in results:
                if commit_state(db, sha) == was:  # or a scan has learnt more meanwhile
                    replace_runs(db, sha, attributions)
                    settle_commit(db, sha, state, added)
        workspace.progress("Matching commits", done := done + len(results), len(commits))
    return done


def _shares(commits: list[CommitInfo], workers: int) -> Iterator[list[CommitInfo]]:
    """Few, since each starts git with a cold cache, and ever smaller, so that workers end together.

    The oldest commits have the fewest edits to compare with, so they come last.
    """
    end = len(commits)
    while end:
        size = max(end * 2 // (3 * workers), _MIN_JOB_COMMITS) if workers > 1 else end
        start = max(end - min(size, _MAX_JOB_COMMITS), 0)
        yield commits[start:end]
        end = start


def _set_aside(db: sqlite3.Connection, *, may_defer: bool) -> bool:
    """Settles the commits that need no matching, or not now. Returns whether any is deferred."""
    with transaction(db):
        if horizon := get_meta(db, HORIZON):
            unsettle_since(db, float(horizon))
            set_meta(db, HORIZON, "")
        if not pending_commits(db, 1):
            return False
        _settle_unread(db, pending_before(db, first_edit := first_edit_time(db)), "older")
        has_many = may_defer and len(pending_commits(db, MANY + 1)) > MANY
        far = far_from_edits(db, first_edit) if has_many else []
        _settle_unread(db, far if len(far) > MANY else [], "deferred")
    return len(far) > MANY


def _settle_unread(db: sqlite3.Connection, shas: list[str], state: str) -> None:
    for sha in shas:
        replace_runs(db, sha)
        settle_commit(db, sha, state)


def _match_job(job: _Job) -> list[_Matched]:
    with ExitStack() as stack:
        opened = _open_once(job.root) if is_worker() else _open(job.root, stack)
        return list(_match_all(*opened, job.commits))


def _open(root: Path, stack: ExitStack) -> tuple[Workspace, Matcher]:
    workspace = stack.enter_context(Workspace(root))
    return workspace, Matcher(workspace, stack.enter_context(Blobs(workspace.repo)))


@cache
def _open_once(root: Path) -> tuple[Workspace, Matcher]:
    """A worker lives for one scan, and keeps the edits that it has indexed from job to job."""
    return _open(root, ExitStack())


def _match_all(
    workspace: Workspace, matcher: Matcher, commits: list[CommitInfo]
) -> Iterator[_Matched]:
    shas = [commit.sha for commit in commits]
    diffs = commit_diffs(workspace.repo, shas, matcher.library.has_edits)
    first_edit = first_edit_time(workspace.db)
    for diff, info in zip(diffs, commits, strict=True):
        rows = list(map(as_row, matcher.match(info, diff.files)))
        if not rows and max(info.author_time, info.commit_time) + CLOCK_SLACK < first_edit:
            yield info.sha, "older", 0, rows  # its clock was not slow after all
        else:
            yield info.sha, "matched" if diff.complete else "incomplete", diff.added, rows
