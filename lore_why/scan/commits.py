"""Keeps the index's commits equal to git's, and finds the sessions that made them."""

import hashlib
import json
import sqlite3

from lore_why.git.gaps import incomplete_commits, objects_stamp
from lore_why.git.history import CommitInfo, Refs, reachable, read_changes, read_commits
from lore_why.scan.checkouts import OTHER
from lore_why.scan.intake import UNPLACED
from lore_why.store.index import get_meta, set_meta, transaction
from lore_why.workspace import Workspace

_BATCH = 2000
_DAY = 86400
# Git cuts times down to the second, and a transcript's rows are stamped a little late.
_MOMENT = 2
MATCHABLE = "state IN ('pending', 'matched', 'older', 'incomplete')"


def update_commits(workspace: Workspace, refs: Refs) -> int:
    """Returns how many are new."""
    db, boundary = workspace.db, workspace.repo.shallow_boundary()
    stamp = hashlib.blake2b(str((refs.tips, sorted(boundary))).encode()).hexdigest()
    if get_meta(db, "tips") == stamp:
        return 0
    now = reachable(workspace.repo, refs.tips)
    known = dict(db.execute("SELECT sha, state FROM commits").fetchall())
    # Deepening or cutting a shallow clone changes what a commit's parents are.
    kept = {sha for sha in now if sha in known and (known[sha] == "boundary") == (sha in boundary)}
    new = [sha for sha in reversed(now) if sha not in kept]
    with transaction(db):
        _remove(db, list(known.keys() - kept))
        for start in range(0, len(new), _BATCH):
            _add(workspace, new[start : start + _BATCH], boundary, followed=bool(kept))
        set_meta(db, "tips", stamp)
        set_meta(db, UNPLACED, "yes")
    return len(new)


def retry_incomplete(workspace: Workspace) -> None:
    """A partial clone may have fetched the files that it lacked."""
    db, stamp = workspace.db, objects_stamp(workspace.repo)
    if get_meta(db, "objects") == stamp:
        return
    shas = [sha for (sha,) in db.execute("SELECT sha FROM commits WHERE state = 'incomplete'")]
    lacking = incomplete_commits(workspace.repo, shas) if shas else {}
    with transaction(db):
        whole = [(sha,) for sha in shas if sha not in lacking]
        db.executemany("UPDATE commits SET state = 'pending' WHERE sha = ?", whole)
        set_meta(db, "objects", stamp)


def update_anchors(db: sqlite3.Connection) -> None:
    """Rank 0 is the commit's id in a session's output; 1 and 2 its subject at the same moment."""
    during = f"BETWEEN started - {_MOMENT} AND time + {_MOMENT}"
    query = f"""
        WITH made AS (
            SELECT commits_made.* FROM commits_made CROSS JOIN steps USING (session_id, seq)
            LEFT JOIN folders USING (directory) WHERE NOT replayed AND verdict IS NOT '{OTHER}')
        SELECT sha, session_id, min(rank) FROM (
            SELECT commits.sha, session_id, 0 AS rank FROM made CROSS JOIN commits
            ON commits.sha >= made.sha AND commits.sha < made.sha || 'g' WHERE made.sha != ''
            AND (abs(commit_time - time) < {_DAY} OR commits.subject = made.subject)
          UNION ALL
            SELECT commits.sha, session_id, 2 - (commit_time {during})
            FROM made CROSS JOIN commits USING (subject)
            WHERE commit_time {during} OR author_time {during})
        GROUP BY sha, session_id"""
    with transaction(db):
        now = set(map(tuple, db.execute(query)))
        before = set(map(tuple, db.execute("SELECT sha, session_id, rank FROM anchors")))
        db.executemany(
            "DELETE FROM anchors WHERE sha = ? AND session_id = ? AND rank = ?", before - now
        )
        db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", now - before)
        changed = [(anchor[0],) for anchor in before ^ now]
        db.executemany(
            f"UPDATE commits SET state = 'pending' WHERE sha = ? AND {MATCHABLE}", changed
        )


def _add(workspace: Workspace, shas: list[str], boundary: set[str], *, followed: bool) -> None:
    db, commits = workspace.db, read_commits(workspace.repo, shas)
    messages = workspace.redactor.json_lines(
        b"".join(
            json.dumps([c.subject, c.body], ensure_ascii=False).encode() + b"\n" for c in commits
        )
    )
    rows = (
        (*commit[:5], *json.loads(message), _first_state(commit, boundary))
        for commit, message in zip(commits, messages.split(b"\n"), strict=False)
    )
    db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)", rows)
    changes = read_changes(workspace.repo, shas)
    db.executemany("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", changes)
    if followed:
        _unsettle_followers(db, shas)


def _first_state(commit: CommitInfo, boundary: set[str]) -> str:
    if commit.sha in boundary:
        return "boundary"
    return "merge" if " " in commit.parents else "pending"


def _remove(db: sqlite3.Connection, shas: list[str]) -> None:
    _unsettle_followers(db, shas)
    for table in ("commits", "changes", "anchors", "attributions"):
        db.executemany(f"DELETE FROM {table} WHERE sha = ?", ((sha,) for sha in shas))


def _unsettle_followers(db: sqlite3.Connection, shas: list[str]) -> None:
    """A commit dates the versions that it brings, for the commits that change them next."""
    db.execute(
        f"""UPDATE commits SET state = 'pending' WHERE +{MATCHABLE} AND sha IN (
                SELECT later.sha FROM json_each(?) CROSS JOIN changes AS these ON these.sha = value
                CROSS JOIN changes AS later ON later.old_blob = these.new_blob
                WHERE these.new_blob != '')""",
        (json.dumps(shas),),
    )
