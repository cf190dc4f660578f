"""`commits_made`: each `git commit` that a session ran. `makers`: the commits that those became."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.clues import OTHER
from lore_why.store.tables import create_table

_DAY = 86400
# Git cuts times down to the second, and a transcript's rows are stamped a little late.
MOMENT = 2


class CommitMadeRow(NamedTuple):
    seq: int
    sha: str  # as far as git printed it
    subject: str
    directory: str
    started: float
    time: float


class MadeCommit(NamedTuple):
    turn: int
    started: float
    time: float
    printed: str
    sha: str
    subject: str


def create(db: Connection) -> None:
    columns = {"session_id": str, **CommitMadeRow.__annotations__}
    create_table(db, "commits_made", columns, key=["session_id", "seq"])
    columns = {"sha": str, "session_id": str, "rank": int}  # the lowest is the best evidence
    create_table(db, "makers", columns, key=["sha", "session_id"])


def add_commits_made(db: Connection, session_id: str, made: Iterable[CommitMadeRow]) -> None:
    rows = ((session_id, *each) for each in made)
    db.executemany("INSERT INTO commits_made VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def remove_commits_made(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM commits_made WHERE session_id = ?", (session_id,))


def remove_makers(db: Connection, shas: list[str]) -> None:
    db.executemany("DELETE FROM makers WHERE sha = ?", zip(shas))


def update_makers(db: Connection) -> set[str]:
    """Returns the commits whose makers changed.

    Rank 0 is the commit's id in a session's output; 1 and 2 its subject at the same moment.
    """
    during = f"BETWEEN started - {MOMENT} AND time + {MOMENT}"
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
    now = set(map(tuple, db.execute(query)))
    before = set(map(tuple, db.execute("SELECT sha, session_id, rank FROM makers")))
    db.executemany("DELETE FROM makers WHERE sha = ? AND session_id = ? AND rank = ?", before - now)
    db.executemany("INSERT INTO makers VALUES (?, ?, ?)", now - before)
    return {sha for sha, _, _ in before ^ now}


def makers_of(db: Connection, sha: str) -> list[str]:
    """The likeliest first, and the user's own sessions before a teammate's."""
    query = """SELECT session_id FROM makers JOIN sessions ON id = session_id WHERE sha = ?
               ORDER BY shared_by != '', rank, session_id"""
    return [name for (name,) in db.execute(query, (sha,))]


def printed_during(db: Connection, sha: str) -> tuple[float, float] | None:
    """When the first command began and ended that made the commit and printed its id."""
    query = """SELECT started, time FROM makers JOIN commits_made AS made USING (session_id)
               WHERE makers.sha = ? AND rank = 0 AND made.sha != ''
               AND substr(makers.sha, 1, length(made.sha)) = made.sha ORDER BY time"""
    row = db.execute(query, (sha,)).fetchone()
    return (row[0], row[1]) if row else None


def commits_made_by(db: Connection, session_id: str) -> list[MadeCommit]:
    """One `git commit` may have become several commits, through a rebase."""
    query = """
        SELECT turn, started, made.time, made.sha, commits.sha, commits.subject
        FROM commits_made AS made JOIN steps USING (session_id, seq)
        JOIN makers USING (session_id) JOIN commits ON commits.sha = makers.sha
        WHERE session_id = ? AND NOT replayed AND (commits.subject = made.subject
            OR (made.sha != '' AND substr(commits.sha, 1, length(made.sha)) = made.sha))
        ORDER BY seq, commits.sha"""
    return [MadeCommit(*row) for row in db.execute(query, (session_id,))]
