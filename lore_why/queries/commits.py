"""A commit as answers describe it."""

from dataclasses import dataclass

from lore_why.git.history import CommitInfo, read_commits
from lore_why.text import iso_time
from lore_why.trailers.reading import split_message
from lore_why.workspace import Workspace


@dataclass(slots=True)
class Commit:
    sha: str
    subject: str
    committed_by: str | None  # the session that ran `git commit`, which need not have written it
    author: str
    date: str
    body: str  # without the Lore trailers
    trailers: list[dict[str, str]]  # each with `key` and `value`


def commit_info(workspace: Workspace, sha: str) -> CommitInfo:
    query = """SELECT sha, parents, author, author_time, commit_time, subject, body
               FROM commits WHERE sha = ?"""
    if row := workspace.db.execute(query, (sha,)).fetchone():
        return CommitInfo(*row)
    info, redact = read_commits(workspace.repo, [sha])[0], workspace.redactor.text
    return info._replace(subject=redact(info.subject), body=redact(info.body))


def describe_commit(workspace: Workspace, sha: str) -> Commit:
    info = commit_info(workspace, sha)
    query = """SELECT session_id FROM anchors JOIN sessions ON id = session_id WHERE sha = ?
               ORDER BY shared_by != '', rank, session_id"""
    anchor = workspace.db.execute(query, (sha,)).fetchone()
    prose, trailers = split_message(f"subject\n\n{info.body}")
    return Commit(
        sha=sha,
        subject=info.subject,
        committed_by=anchor[0] if anchor else None,
        author=info.author,
        date=iso_time(info.author_time),
        body=prose.removeprefix("subject").strip(),
        trailers=[{"key": trailer.key, "value": trailer.value} for trailer in trailers],
    )
