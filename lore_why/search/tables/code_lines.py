"""Lines of code, as checksums, and how many of them are left.

`search_written`: a sample of the lines that a document wrote.
`search_blobs`: the lines of each version of a file.
`search_survival`: the share of each sample that a worktree's HEAD has.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from sqlite3 import Connection

from lore_matcher.model import STRONG
from lore_why.store.tables import create_table

_AMONG = "IN (SELECT value FROM json_each(:among))"


def create(db: Connection) -> None:
    create_table(db, "search_written", {"document": int, "lines": bytes}, key=["document"])
    create_table(db, "search_blobs", {"blob": str, "lines": bytes}, unique=["blob"])
    columns = {"tree": str, "document": int, "share": float}
    create_table(db, "search_survival", columns, key=["tree", "document"])


def add_samples(db: Connection, samples: Mapping[int, bytes]) -> None:
    db.executemany("INSERT OR REPLACE INTO search_written VALUES (?, ?)", samples.items())


def remove_samples(db: Connection, documents: list[int]) -> None:
    db.executemany("DELETE FROM search_written WHERE document = ?", zip(documents))


def unsampled_commits(db: Connection, newest: int) -> dict[str, int]:
    """Their documents, by sha."""
    query = """SELECT source, id FROM search_documents WHERE type = 'commit'
               AND source IN (SELECT sha FROM commits ORDER BY commit_time DESC LIMIT ?)
               AND id NOT IN (SELECT document FROM search_written)"""
    return dict(db.execute(query, (newest,)))


def uncounted_samples(db: Connection, tree: str, *, all_commits: bool) -> dict[int, bytes]:
    """Without work that was never committed, which is not gone: it may be under way.

    Unless `all_commits`, only commits whose files the index knows count.
    """
    query = f"""
        SELECT document, lines FROM search_written JOIN search_documents ON id = document
        WHERE length(lines)
        AND document NOT IN (SELECT document FROM search_survival WHERE tree = ?1)
        AND iif(type = 'commit', ?2 OR EXISTS (SELECT 1 FROM changes WHERE sha = source), EXISTS (
            SELECT 1 FROM attributions JOIN edits ON edits.id = edit_id
            JOIN steps ON steps.session_id = edits.session_id AND steps.seq = edits.seq
            WHERE attributions.session_id = source AND confidence >= {STRONG}
            AND steps.turn = search_documents.turn))"""
    return dict(db.execute(query, (tree, all_commits)))


def known_blobs(db: Connection) -> set[str]:
    return {blob for (blob,) in db.execute("SELECT blob FROM search_blobs")}


def add_blobs(db: Connection, lines: Mapping[str, bytes]) -> None:
    db.executemany("INSERT OR REPLACE INTO search_blobs VALUES (?, ?)", lines.items())


def lines_of_blobs(db: Connection, blobs: Collection[str]) -> Iterator[bytes]:
    query = f"SELECT lines FROM search_blobs WHERE blob {_AMONG}"
    return (lines for (lines,) in db.execute(query, {"among": json.dumps(list(blobs))}))


def trim_blobs(db: Connection, keep: Collection[str]) -> None:
    """Other worktrees and branches share most files, so some room is left for theirs."""
    if db.execute("SELECT count(*) FROM search_blobs").fetchone()[0] > 2 * len(keep) + 1000:
        statement = f"DELETE FROM search_blobs WHERE blob NOT {_AMONG}"
        db.execute(statement, {"among": json.dumps(list(keep))})


def add_shares(db: Connection, tree: str, shares: Mapping[int, float]) -> None:
    rows = ((tree, document, share) for document, share in shares.items())
    db.executemany("INSERT INTO search_survival VALUES (?, ?, ?)", rows)


def remove_stale_shares(db: Connection, tree: str, *, head_moved: bool) -> None:
    statement = """DELETE FROM search_survival WHERE tree = ?1
                   AND (?2 OR document NOT IN (SELECT document FROM search_written))"""
    db.execute(statement, (tree, head_moved))


def shares_of(db: Connection, tree: str, documents: list[int]) -> dict[int, float]:
    query = f"SELECT document, share FROM search_survival WHERE tree = :tree AND document {_AMONG}"
    return dict(db.execute(query, {"tree": tree, "among": json.dumps(documents)}))


def mean_share(db: Connection, tree: str, kind: str, source: str | None) -> float | None:
    """Over the documents of a session or a commit."""
    query = """SELECT avg(share) FROM search_documents CROSS JOIN search_survival
               ON tree = ? AND document = id WHERE type = ? AND source = ?"""
    share: float | None = db.execute(query, (tree, kind, source)).fetchone()[0]
    return share
