"""Keeps the index's commits equal to git's, and finds the sessions that made them."""

import hashlib
import json
import sqlite3

from lore_why.git.changes import incomplete_commits, read_changes
from lore_why.git.history import (
    CommitInfo,
    Refs,
    authors_of,
    mailmap_settings,
    reachable,
    read_commits,
)
from lore_why.git.stamps import mailmap_stamp, objects_stamp
from lore_why.scan.indexing import FOLLOW_UP_DUE
from lore_why.store.attributions import replace_runs
from lore_why.store.commits import (
    MAILMAP,
    add_commits,
    commit_states,
    commits_in_state,
    remove_commits,
    rename_authors,
    unsettle_commits,
    unsettle_followers,
    unsettle_forerunners,
)
from lore_why.store.line_map import remove_all_versions, remove_versions
from lore_why.store.makers import remove_makers, update_makers
from lore_why.store.tables import get_meta, set_meta, transaction
from lore_why.store.workspace import Workspace

_BATCH = 2000


def update_commits(workspace: Workspace, refs: Refs) -> int:
    """Returns how many are new."""
    db, boundary = workspace.db, workspace.repo.shallow_boundary()
    stamp = hashlib.blake2b(str((refs.tips, sorted(boundary))).encode()).hexdigest()
    if get_meta(db, "tips") == stamp:
        return 0
    now = reachable(workspace.repo, refs.tips)
    known = commit_states(db)
    # Deepening or cutting a shallow clone changes what a commit's parents are.
    kept = {sha for sha in now if sha in known and (known[sha] == "boundary") == (sha in boundary)}
    new = [sha for sha in reversed(now) if sha not in kept]
    with transaction(db):
        if not known.keys().isdisjoint(new):
            remove_all_versions(db)
        _remove(db, list(known.keys() - kept))
        for start in range(0, len(new), _BATCH):
            _add(workspace, new[start : start + _BATCH], boundary, followed=bool(kept))
        set_meta(db, "tips", stamp)
        set_meta(db, FOLLOW_UP_DUE, "yes")
    return len(new)


def follow_mailmap(workspace: Workspace) -> None:
    """Call it before commits are added, since those come with their present names."""
    db, repo = workspace.db, workspace.repo
    own = mailmap_stamp(repo)
    whole = hashlib.blake2b(own.encode() + mailmap_settings(repo)).hexdigest()
    if get_meta(db, "mailmaps") != whole:
        names = authors_of(repo, commit_states(db))
        with transaction(db):
            rename_authors(db, names)
            set_meta(db, MAILMAP, own)
            set_meta(db, "mailmaps", whole)


def retry_incomplete(workspace: Workspace) -> None:
    """A partial clone may have fetched the files that it lacked."""
    db, stamp = workspace.db, objects_stamp(workspace.repo)
    if get_meta(db, "objects") == stamp:
        return
    shas = commits_in_state(db, "incomplete")
    lacking = incomplete_commits(workspace.repo, shas) if shas else {}
    with transaction(db):
        unsettle_commits(db, (sha for sha in shas if sha not in lacking))
        set_meta(db, "objects", stamp)


def find_makers(db: sqlite3.Connection) -> None:
    with transaction(db):
        unsettle_commits(db, update_makers(db))


def _add(workspace: Workspace, shas: list[str], boundary: set[str], *, followed: bool) -> None:
    db, commits = workspace.db, read_commits(workspace.repo, shas)
    messages = workspace.redactor.json_lines(
        b"".join(
            json.dumps([c.subject, c.body], ensure_ascii=False).encode() + b"\n" for c in commits
        )
    )
    redacted = (
        CommitInfo(*commit[:5], *json.loads(message))
        for commit, message in zip(commits, messages.split(b"\n"), strict=False)
    )
    with_states = ((commit, _first_state(commit, boundary)) for commit in redacted)
    add_commits(db, with_states, read_changes(workspace.repo, shas))
    if followed:
        unsettle_followers(db, shas)
        unsettle_forerunners(db, shas)


def _first_state(commit: CommitInfo, boundary: set[str]) -> str:
    if commit.sha in boundary:
        return "boundary"
    return "merge" if " " in commit.parents else "pending"


def _remove(db: sqlite3.Connection, shas: list[str]) -> None:
    unsettle_followers(db, shas)
    unsettle_forerunners(db, shas)
    remove_commits(db, shas)
    remove_makers(db, shas)
    remove_versions(db, shas)
    for sha in shas:
        replace_runs(db, sha)
