"""Scans on a query's behalf when the index cannot answer yet."""

import errno
import os
import time
from collections.abc import Collection
from contextlib import suppress
from sqlite3 import Connection

from lore_why.git.stamps import mailmap_stamp
from lore_why.store.attributions import run_count
from lore_why.store.commits import (
    MAILMAP,
    commit_state,
    commits_in_state,
    commits_stamp,
    deferred_commits,
    pending_commits,
    stored_commit,
)
from lore_why.store.policy import DECIDED
from lore_why.store.sessions import sessions_stamp
from lore_why.store.sources import transcripts_active_around
from lore_why.store.tables import get_meta
from lore_why.store.workspace import Workspace


def ensure_scanned(workspace: Workspace) -> None:
    """Scan if none has come to its end in this index, or a privacy rule or `.mailmap` is new."""
    db = workspace.db
    if (
        not get_meta(db, "scanned")
        or get_meta(db, DECIDED) != workspace.policy.stamp
        or get_meta(db, MAILMAP) != mailmap_stamp(workspace.repo)
    ):
        refresh(workspace)


def ensure_current(workspace: Workspace) -> None:
    """Scan also if HEAD is newer than the index."""
    head = workspace.repo.commit_id()
    if head and not is_matched(workspace, head):
        refresh(workspace)
    else:
        ensure_scanned(workspace)


def ensure_complete(workspace: Workspace, head: str | None) -> None:
    """For a question about all commits, some of which `scan --max-commits` may have left."""
    if pending_commits(workspace.db, 1):
        refresh(workspace)
    else:
        ensure_matched(workspace, [head] if head else [])


def ensure_matched(workspace: Workspace, shas: list[str]) -> bool:
    """Scan if that could tell more about these commits. Returns whether it could."""
    if not all(is_matched(workspace, sha) for sha in shas) or _has_new_depth(workspace):
        refresh(workspace)
        return True
    ensure_scanned(workspace)
    return catch_up(workspace, shas)


def ensure_compared(workspace: Workspace, shas: Collection[str] | None = None) -> None:
    """Match those that the scan deferred. Only for all commits may that reopen `workspace.db`."""
    if deferred_commits(workspace.db, shas):
        from lore_why.scan.matching import match_deferred

        match_deferred(workspace, shas, parallel=shas is None)


def _has_new_depth(workspace: Workspace) -> bool:
    """Deepening or cutting a shallow clone changes the past of commits that the index has."""
    known = {x for x in workspace.repo.shallow_boundary() if stored_commit(workspace.db, x)}
    return known != set(commits_in_state(workspace.db, "boundary"))


def catch_up(workspace: Workspace, shas: list[str]) -> bool:
    """Scan if a session that was at work around these commits has gone on since the last scan.

    An agent's closing summary, and often the record of its `git commit`, come after the commit.
    """
    looked = float(get_meta(workspace.db, "looked") or "inf")
    paths = transcripts_active_around(workspace.db, shas)
    if not any(_written_since(path + suffix, looked) for path in paths for suffix in ("", "-wal")):
        return False
    from lore_why.store.lock import BusyError

    with suppress(BusyError):  # the answer at hand is good enough not to wait for a better one
        refresh(workspace, wait=0)
    return True


def _written_since(path: str, moment: float) -> bool:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return False
    # A reader of a SQLite database leaves an empty log beside it.
    return status.st_size > 0 and moment <= status.st_mtime <= time.time()


def findings_stamp(db: Connection) -> int:
    """Changes when a scan has found something new, and not with every scan."""
    marks = (get_meta(db, key) for key in ("index", DECIDED, MAILMAP))
    return hash((*marks, sessions_stamp(db), commits_stamp(db), run_count(db)))


def is_matched(workspace: Workspace, sha: str) -> bool:
    return commit_state(workspace.db, sha) != "pending"


def refresh(workspace: Workspace, wait: float | None = None) -> None:
    """Where the archive is read-only, someone else scans, and the index answers as it is."""
    from lore_why.scan.run import scan
    from lore_why.store.lock import WAIT_SECONDS

    try:
        scan(workspace, wait=WAIT_SECONDS if wait is None else wait)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EROFS):
            raise


def can_scan(workspace: Workspace) -> bool:
    folder = workspace.private_folder
    return os.access(folder if folder.exists() else folder.parent, os.W_OK)


def lag(workspace: Workspace) -> list[str]:
    """A warning if the index is behind and only someone else can scan, as in a container."""
    if can_scan(workspace):
        return []
    advice = "the archive is read-only here, so run `lore scan` where it is writable"
    if not get_meta(workspace.db, "scanned"):
        return [f"The index has no conversations yet; {advice}."]
    head = workspace.repo.commit_id()
    if head and not is_matched(workspace, head):
        return [f"The index is older than HEAD and may lack new conversations; {advice}."]
    return []
