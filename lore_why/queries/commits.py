"""A commit as answers describe it."""

import re
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from lore_matcher.model import CLOCK_SLACK, LOOKBACK
from lore_why.git.history import CommitInfo, commits_changing, read_commits
from lore_why.language.trailers import split_message
from lore_why.store.attributions import stored_runs
from lore_why.store.commits import blobs_of_change, commits_starting, commits_titled, stored_commit
from lore_why.store.makers import makers_of
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_ID = r"\b[0-9a-f]{7,64}\b"
_UNDONE_SUBJECT = r'(?m)^(?:\* )?(Revert|Reapply) "(.+)"'  # a squash lists its commits' subjects


class Mentions(NamedTuple):
    """The commits that a message names."""

    by_id: tuple[str, ...]
    by_subject: tuple[str, ...]  # since a rebase leaves a stale id, and a forge may leave none


@dataclass(slots=True)
class CommitTrailer:
    key: str
    value: str


@dataclass
class Commit:
    sha: str
    subject: str
    committed_by: str | None  # the session that ran `git commit`, which need not have written it
    author: str
    date: str
    body: str  # without the Lore trailers
    trailers: list[CommitTrailer]


def commit_info(workspace: Workspace, sha: str) -> CommitInfo:
    if stored := stored_commit(workspace.db, sha):
        return stored
    info, redact = read_commits(workspace.repo, [sha])[0], workspace.redactor.text
    return info._replace(subject=redact(info.subject), body=redact(info.body))


def is_merge(workspace: Workspace, sha: str) -> bool:
    return len(commit_info(workspace, sha).parents.split()) > 1


def describe_commit(workspace: Workspace, sha: str) -> Commit:
    info = commit_info(workspace, sha)
    prose, trailers = split_message(f"subject\n\n{info.body}")
    return Commit(
        sha=sha,
        subject=info.subject,
        committed_by=next(iter(makers_of(workspace.db, sha)), None),
        author=info.author,
        date=iso_time(info.author_time),
        body=prose.removeprefix("subject").strip(),
        trailers=[CommitTrailer(*trailer) for trailer in trailers],
    )


def perhaps_undone(workspace: Workspace, sha: str, path: str) -> Mentions | None:
    """None for a commit that can be no revert in this file. An empty `sha` is the worktree."""
    db = workspace.db
    if not sha:
        named = commits_starting(db, x) if (x := workspace.repo.being_reverted()) else []
        return Mentions(tuple(named), ()) if named else None
    commit = commit_info(workspace, sha)
    message = f"{commit.subject}\n{commit.body}"
    ids = dict.fromkeys(x for name in re.findall(_ID, message) for x in commits_starting(db, name))
    subjects = (
        subject if verb == "Revert" else f'Revert "{subject}"'
        for verb, subject in (re.findall(_UNDONE_SUBJECT, message) if ' "' in message else ())
    )
    titled = dict.fromkeys(x for subject in subjects for x in commits_titled(db, subject))
    is_said = bool(titled) or (bool(ids) and "revert" in message.lower())
    if len(commit.parents.split()) == 1 and (
        is_said or any(blobs_of_change(db, other, path) for other in ids)
    ):
        return Mentions(tuple(ids), tuple(titled))
    return None


def sessions_behind(db: Connection, sha: str) -> set[str]:
    """Those that made a commit or wrote some of its lines."""
    return {*makers_of(db, sha), *(run.session_id for run in stored_runs(db, sha, None))}


def earliest_work(workspace: Workspace, commit: CommitInfo, path: str) -> float:
    """What a session did to the file before then went into an earlier commit, or into none."""
    earlier = commits_changing(workspace.repo, path, f"{commit.sha}^", 1)
    changed = commit_info(workspace, earlier[0]).author_time if earlier else 0
    return max(commit.author_time - LOOKBACK, min(changed, commit.author_time))


def latest_work(commit: CommitInfo) -> float:
    """Nothing that a session did after then can be in the commit."""
    return max(commit.author_time, commit.commit_time) + CLOCK_SLACK
