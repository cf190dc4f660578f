"""A commit as answers describe it."""

from dataclasses import dataclass
from sqlite3 import Connection

from lore_matcher.model import CLOCK_SLACK, LOOKBACK
from lore_why.git.history import CommitInfo, commits_changing, read_commits
from lore_why.language.trailers import split_message
from lore_why.store.attributions import stored_runs
from lore_why.store.commits import stored_commit
from lore_why.store.makers import makers_of
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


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
