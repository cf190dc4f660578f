"""`attributions`: runs of a commit's added lines, each with the edit that wrote it."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from sqlite3 import Connection
from typing import NamedTuple

from lore_matcher.model import STRONG, Attribution
from lore_why.store.tables import create_table

# Lines are numbered as of the commit, and runs never overlap.
RUN_COLUMNS = {
    "sha": str,
    "path": str,
    "first": int,
    "last": int,
    "session_id": str,
    "edit_id": str,
    "confidence": float,
    "via": str,
    "method": str,
    "shared": int,
}
as_row = attrgetter(*(field.name for field in fields(Attribution)))


class CommittedRun(NamedTuple):
    sha: str
    time: int  # of the commit
    run: Attribution


class Contribution(NamedTuple):
    """The lines of one file in one commit that are strongly attributed to one session."""

    session_id: str
    sha: str
    path: str
    lines: int


class CommitTally(NamedTuple):
    state: str
    added: int  # lines
    runs: int
    strong: int  # lines
    has_maker: bool


def tier(confidence: float) -> str:
    return "strong" if confidence >= STRONG else "weak"


def create(db: Connection) -> None:
    indexes = {"session": ["session_id"]}
    create_table(db, "attributions", RUN_COLUMNS, key=["sha", "path", "first"], indexes=indexes)


def replace_runs(db: Connection, sha: str, rows: Iterable[tuple[object, ...]] = ()) -> None:
    """Each row is an Attribution `as_row`, which is quicker to send from a worker."""
    db.execute("DELETE FROM attributions WHERE sha = ?", (sha,))
    statement = "INSERT INTO attributions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    db.executemany(statement, ((sha, *row) for row in rows))


def stored_runs(db: Connection, sha: str, path: str | None = None) -> list[Attribution]:
    query = """SELECT * FROM attributions WHERE sha = ?1 AND (?2 IS NULL OR path = ?2)
               ORDER BY path, first"""
    return [Attribution(*row[1:]) for row in db.execute(query, (sha, path))]


def all_runs(db: Connection, least: float = 0) -> Iterator[CommittedRun]:
    """Those with at least that confidence, the oldest commit first."""
    query = """SELECT commit_time, attributions.* FROM attributions
               JOIN sessions ON id = session_id JOIN commits USING (sha)
               WHERE confidence >= ? ORDER BY commit_time, sha, path, first"""
    for time, sha, *run in db.execute(query, (least,)):
        yield CommittedRun(sha, time, Attribution(*run))


def run_count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM attributions").fetchone()[0])


def contributions(db: Connection) -> list[Contribution]:
    query = f"""SELECT session_id, sha, path, sum(last - first + 1) FROM attributions
                WHERE confidence >= {STRONG} GROUP BY sha, path, session_id"""
    return [Contribution(*row) for row in db.execute(query)]


def lines_by_edit(db: Connection) -> Iterable[tuple[str, str, int]]:
    """An edit, a commit, and how many of its lines are strongly attributed to the edit."""
    query = f"""SELECT edit_id, sha, sum(last - first + 1) FROM attributions
                WHERE confidence >= {STRONG} GROUP BY sha, edit_id"""
    return db.execute(query)


def commit_tallies(db: Connection) -> dict[str, CommitTally]:
    query = f"""
        SELECT commits.sha, state, added, count(first),
            CAST(total((confidence >= {STRONG}) * (last - first + 1)) AS INTEGER),
            EXISTS (SELECT 1 FROM makers WHERE sha = commits.sha)
        FROM commits LEFT JOIN attributions USING (sha) GROUP BY commits.sha"""
    return {sha: CommitTally(*tally) for sha, *tally in db.execute(query)}


def commit_times(db: Connection) -> list[tuple[int, int]]:
    """Of all but merges, each with 1 if it has a strong attribution and otherwise 0."""
    query = f"""SELECT commit_time, EXISTS (
                    SELECT 1 FROM attributions WHERE sha = commits.sha AND confidence >= {STRONG}
                ) FROM commits WHERE state != 'merge'"""
    return [(time, traced) for time, traced in db.execute(query)]


def edits_behind(db: Connection, session_id: str, paths: Collection[str]) -> list[str]:
    """Those of a session that wrote committed lines of these files."""
    query = f"""SELECT DISTINCT edit_id FROM attributions WHERE session_id = ?
                AND confidence >= {STRONG} AND path IN (SELECT value FROM json_each(?))"""
    return [edit_id for (edit_id,) in db.execute(query, (session_id, json.dumps([*paths])))]
