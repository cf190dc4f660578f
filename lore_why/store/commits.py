"""`commits`: those on any branch, tag or worktree, redacted. `changes`: the files of each."""

import json
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from lore_matcher.model import CLOCK_SLACK, LOOKBACK, SLOWEST_CLOCK, STRONG, Method
from lore_why.git.changes import BlobChange
from lore_why.git.history import CommitInfo
from lore_why.store.tables import create_table

MAILMAP = "mailmap"  # in `meta`: the stamp of the one that named the authors
# A commit's state is one of these, or "boundary". A scan matches neither that nor a merge.
_MATCHABLE = "state IN ('pending', 'matched', 'older', 'deferred', 'incomplete', 'merge')"
_UNSETTLE = """UPDATE commits SET state = iif(state = 'merge', state, 'pending'),
               unsettled = unsettled + 1 WHERE"""
_LATEST = f"max(author_time, commit_time) + {CLOCK_SLACK}"
# No session made it, and one edited its files soon after its date, though not before :moment.
_MAY_BE_SLOW = f"""sha NOT IN (SELECT sha FROM makers) AND EXISTS (
    SELECT 1 FROM changes CROSS JOIN edits USING (path) WHERE changes.sha = commits.sha
    AND time BETWEEN max({_LATEST}, :moment) AND {_LATEST} + {SLOWEST_CLOCK})"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_BARE = "sha, parents, '', author_time, commit_time, '', ''"
_INFO = ", ".join(CommitInfo._fields)


class Headline(NamedTuple):
    sha: str
    time: int
    subject: str
    author: str
    added: int  # lines
    authored: int


def create(db: Connection) -> None:
    create_table(
        db,
        "commits",
        # `added` counts lines, once it is matched; `unsettled`, the times that it was due again.
        {**CommitInfo.__annotations__, "state": str, "added": int, "unsettled": int},
        unique=["sha"],
        indexes={"time": ["commit_time"], "subject": ["subject"], "state": ["state"]},
    )
    # A merge's are those that differ from all its parents. Renames are not paired.
    create_table(
        db,
        "changes",
        dict.fromkeys(["sha", "path", "old_blob", "new_blob"], str),
        key=["sha", "path"],
        indexes={"path": ["path"], "new_blob": ["new_blob", "path"], "old_blob": ["old_blob"]},
    )


def add_commits(
    db: Connection, commits: Iterable[tuple[CommitInfo, str]], changes: Iterable[BlobChange]
) -> None:
    """Each comes with its state."""
    rows = ((*commit, state) for commit, state in commits)
    db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, 0)", rows)
    db.executemany("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", changes)


def remove_commits(db: Connection, shas: list[str]) -> None:
    db.executemany("DELETE FROM commits WHERE sha = ?", zip(shas))
    db.executemany("DELETE FROM changes WHERE sha = ?", zip(shas))


def settle_commit(db: Connection, sha: str, state: str, added: int = 0) -> None:
    db.execute("UPDATE commits SET state = ?, added = ? WHERE sha = ?", (state, added, sha))


def unsettle_commits(db: Connection, shas: Iterable[str]) -> None:
    db.executemany(f"{_UNSETTLE} sha = ? AND {_MATCHABLE}", zip(shas))


def unsettle_since(db: Connection, moment: float) -> None:
    """Those that an edit from then on may have written, even if their clock was slow."""
    was_slow = f"SELECT 1 FROM attributions WHERE sha = commits.sha AND method = '{Method.LATE}'"
    made_since = f"""
        SELECT makers.sha FROM commits_made AS made CROSS JOIN makers
        ON makers.sha >= made.sha AND makers.sha < made.sha || 'g'
        WHERE made.sha != '' AND time + {CLOCK_SLACK} >= :moment"""
    statement = f"""
        {_UNSETTLE} {_MATCHABLE} AND ({_LATEST} >= :moment OR sha IN ({made_since})
        OR {_LATEST} + {SLOWEST_CLOCK} >= :moment AND (EXISTS ({was_slow}) OR {_MAY_BE_SLOW}))"""
    db.execute(statement, {"moment": moment})


def unsettle_changes_to(db: Connection, paths: Iterable[str]) -> None:
    changing = "SELECT sha FROM changes WHERE path = ?"
    db.executemany(f"{_UNSETTLE} {_MATCHABLE} AND sha IN ({changing})", zip(paths))


def unsettle_followers(db: Connection, shas: list[str]) -> None:
    """A commit dates the versions that it brings, for the commits that change them next."""
    followers = """
        SELECT later.sha FROM json_each(?) CROSS JOIN changes AS these ON these.sha = value
        CROSS JOIN changes AS later ON later.old_blob = these.new_blob WHERE these.new_blob != ''"""
    db.execute(f"{_UNSETTLE} +{_MATCHABLE} AND sha IN ({followers})", (json.dumps(shas),))


def unsettle_forerunners(db: Connection, shas: list[str]) -> None:
    """A commit may show that an edit was made for it, and not for one on a slow clock."""
    forerunners = f"""
        SELECT other.sha FROM json_each(:shas) CROSS JOIN commits AS own ON own.sha = value
        CROSS JOIN commits AS other ON other.commit_time
            BETWEEN own.commit_time - {2 * SLOWEST_CLOCK + CLOCK_SLACK} AND own.commit_time
        WHERE EXISTS (SELECT 1 FROM changes CROSS JOIN changes AS theirs USING (path)
                      WHERE changes.sha = own.sha AND theirs.sha = other.sha)"""
    statement = f"{_UNSETTLE} +{_MATCHABLE} AND sha IN ({forerunners}) AND {_MAY_BE_SLOW}"
    db.execute(statement, {"shas": json.dumps(shas), "moment": 0})


def rename_authors(db: Connection, names: Mapping[str, str]) -> None:
    """By commit."""
    db.executemany("UPDATE commits SET author = ?2 WHERE sha = ?1 AND author != ?2", names.items())


def stored_commit(db: Connection, sha: str) -> CommitInfo | None:
    row = db.execute(f"SELECT {_INFO} FROM commits WHERE sha = ?", (sha,)).fetchone()
    return CommitInfo(*row) if row else None


def commit_state(db: Connection, sha: str) -> str:
    """A commit that the index does not have yet is pending too."""
    row = db.execute("SELECT state FROM commits WHERE sha = ?", (sha,)).fetchone()
    return str(row[0]) if row else "pending"


def times_unsettled(db: Connection, sha: str) -> int:
    """Grows whenever something changes that could give the commit other attributions."""
    query = "SELECT total(unsettled) FROM commits WHERE sha = ?"
    return int(db.execute(query, (sha,)).fetchone()[0])


def commit_states(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT sha, state FROM commits"))


def commits_in_state(db: Connection, state: str) -> list[str]:
    return [sha for (sha,) in db.execute("SELECT sha FROM commits WHERE state = ?", (state,))]


def commit_count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM commits").fetchone()[0])


def commits_stamp(db: Connection) -> tuple[int, ...]:
    """Changes whenever a commit comes, goes or is matched."""
    query = """SELECT count(*), max(rowid), (SELECT count(*) FROM commits WHERE state = 'pending')
               FROM commits"""
    return tuple(db.execute(query).fetchone())


def headlines(db: Connection) -> list[Headline]:
    """The newest first, without merges."""
    query = """SELECT sha, commit_time, subject, author, added, author_time FROM commits
               WHERE state != 'merge' ORDER BY commit_time DESC, rowid"""
    return [Headline(*row) for row in db.execute(query)]


def subjects(db: Connection, shas: list[str]) -> dict[str, str]:
    """The oldest commit first."""
    query = """SELECT sha, subject FROM commits WHERE sha IN (SELECT value FROM json_each(?))
               ORDER BY commit_time, rowid"""
    return dict(db.execute(query, (json.dumps(shas),)))


def dated_subjects(db: Connection) -> Iterable[tuple[str, int, int, str]]:
    """Of every commit: its subject, the author's time, the committer's, and its state."""
    return db.execute("SELECT subject, author_time, commit_time, state FROM commits")


def pending_commits(db: Connection, limit: int | None) -> list[CommitInfo]:
    """The newest first, without their words."""
    query = f"""SELECT {_BARE} FROM commits WHERE state = 'pending'
                ORDER BY commit_time DESC, rowid DESC LIMIT coalesce(?, -1)"""
    return [CommitInfo(*row) for row in db.execute(query, (limit,))]


def deferred_commits(db: Connection, among: Iterable[str] | None) -> list[CommitInfo]:
    """The oldest first, without their words."""
    wanted = "state = 'deferred'" if among is None else f"+state = 'deferred' AND sha {_AMONG}"
    query = f"SELECT {_BARE} FROM commits WHERE {wanted} ORDER BY author_time"
    values = [] if among is None else [json.dumps(list(among))]
    return [CommitInfo(*row) for row in db.execute(query, values)]


def far_from_edits(db: Connection, first_edit: float) -> list[str]:
    """The pending commits that no session made, and none of whose files one had lately edited."""
    previous_change = """SELECT min(min(other.author_time, other.commit_time))
                         FROM changes AS earlier JOIN commits AS other USING (sha)
                         WHERE earlier.new_blob = nullif(changes.old_blob, '')"""
    query = f"""
        SELECT sha FROM commits WHERE state = 'pending' AND sha NOT IN (SELECT sha FROM makers)
        AND {_LATEST} >= ? AND NOT EXISTS (
            SELECT 1 FROM changes CROSS JOIN edits USING (path) WHERE changes.sha = commits.sha
            AND time <= {_LATEST}
            AND time >= min(author_time - {LOOKBACK}, coalesce(({previous_change}), 0)))"""
    return [sha for (sha,) in db.execute(query, (first_edit,))]


def deferred_by_credited_authors(db: Connection) -> list[str]:
    """By people whose other commits sessions made or wrote, at a time when one was at work."""
    query = f"""
        SELECT sha FROM commits WHERE state = 'deferred' AND author IN (
            SELECT author FROM commits WHERE sha IN (SELECT sha FROM makers)
            OR sha IN (SELECT sha FROM attributions WHERE confidence >= {STRONG}))
        AND EXISTS (SELECT 1 FROM edits WHERE anywhere IN (0, 1) AND path IS NOT NULL
                    AND time BETWEEN author_time - {LOOKBACK} AND author_time + {CLOCK_SLACK})"""
    return [sha for (sha,) in db.execute(query)]


def pending_before(db: Connection, moment: float) -> list[str]:
    """Without those whose clock may have been slow."""
    query = f"""SELECT sha FROM commits WHERE state = 'pending' AND {_LATEST} < :moment
                AND sha NOT IN (SELECT sha FROM makers) AND NOT ({_MAY_BE_SLOW})"""
    return [sha for (sha,) in db.execute(query, {"moment": moment})]


def commits_that_only_add(db: Connection, shas: list[str]) -> set[str]:
    """Those that neither change a file nor remove one."""
    query = """SELECT sha FROM changes WHERE sha IN (SELECT value FROM json_each(?))
               GROUP BY sha HAVING length(max(old_blob)) = 0"""
    return {sha for (sha,) in db.execute(query, (json.dumps(shas),))}


def commits_bringing(db: Connection, path: str, blob: str) -> list[str]:
    """Those that gave a file this content."""
    query = "SELECT sha FROM changes WHERE new_blob = ? AND path = ?"
    return [sha for (sha,) in db.execute(query, (blob, path))] if blob else []


def blobs_of_change(db: Connection, sha: str, path: str) -> tuple[str, str] | None:
    """Before and after."""
    query = "SELECT old_blob, new_blob FROM changes WHERE sha = ? AND path = ?"
    row = db.execute(query, (sha, path)).fetchone()
    return (row[0], row[1]) if row else None


def changes_during(
    db: Connection, path: str, start: float, end: float
) -> list[tuple[int, BlobChange]]:
    """Each after the time of its commit."""
    query = """SELECT commit_time, changes.* FROM changes JOIN commits USING (sha)
               WHERE path = ? AND commit_time BETWEEN ? AND ?"""
    return [(time, BlobChange(*rest)) for time, *rest in db.execute(query, (path, start, end))]


def removed_files(db: Connection, sha: str) -> dict[str, list[str]]:
    """By the blob that they had."""
    query = "SELECT old_blob, path FROM changes WHERE sha = ? AND +new_blob = ''"
    paths: dict[str, list[str]] = {}
    for blob, path in db.execute(query, (sha,)):
        paths.setdefault(blob, []).append(path)
    return paths


def commits_starting(db: Connection, start: str) -> list[str]:
    query = "SELECT sha FROM commits WHERE sha >= ?1 AND sha < ?1 || 'g'"
    return [sha for (sha,) in db.execute(query, (start,))]


def commits_titled(db: Connection, subject: str) -> list[str]:
    """The newest first. A forge may have added the number of a pull request."""
    query = """SELECT sha FROM commits WHERE subject = ?1
               OR subject BETWEEN ?1 || ' (#' AND ?1 || ' ($' ORDER BY commit_time DESC, sha"""
    return [sha for (sha,) in db.execute(query, (subject,))]


def first_appearance(db: Connection, blob: str, before: CommitInfo) -> float:
    """When another commit first brought this version of a file. Zero if none did."""
    query = """SELECT min(min(author_time, commit_time)) FROM changes JOIN commits USING (sha)
               WHERE new_blob = ? AND sha != ? AND commit_time <= ?"""
    return db.execute(query, (blob, before.sha, before.commit_time)).fetchone()[0] or 0.0


def changed_paths(db: Connection, sha: str) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM changes WHERE sha = ?", (sha,))]


def all_paths(db: Connection) -> set[str]:
    return {path for (path,) in db.execute("SELECT DISTINCT path FROM changes")}


def was_ever_file(db: Connection, path: str) -> bool:
    return db.execute("SELECT 1 FROM changes WHERE path = ?", (path,)).fetchone() is not None


def was_ever_folder(db: Connection, path: str) -> bool:
    query = "SELECT 1 FROM changes WHERE path > ?1 || '/' AND path < ?1 || '0'"
    return db.execute(query, (path,)).fetchone() is not None


def last_holding(db: Connection, path: str) -> str | None:
    """The latest commit, on any branch, that left the file with some content."""
    query = """SELECT sha FROM changes JOIN commits USING (sha) WHERE path = ? AND new_blob != ''
               ORDER BY commit_time DESC, commits.rowid LIMIT 1"""
    return next((sha for (sha,) in db.execute(query, (path,))), None)
