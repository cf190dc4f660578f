"""The search tables, brought up to date by whoever asks. A scan does not pay for them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from lore_why.git.stamps import head_stamp
from lore_why.notes.query import fingerprint
from lore_why.notes.tables import NoteTables
from lore_why.queries.freshness import ensure_scanned, is_matched, lag, refresh
from lore_why.store.tables import builder, ensure_tables, get_meta
from lore_why.store.workspace import Workspace

_VERSION = 8
_PATIENCE_MS = 1500
_BUSY = "Another lore is writing to the index, so the newest changes may be missing."
_TABLES = """
CREATE TABLE search_state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- What has been read: a session, a commit, or a note of one worktree.
CREATE TABLE search_sources (
    type TEXT, source TEXT, stamp TEXT NOT NULL, PRIMARY KEY (type, source)
) WITHOUT ROWID;
-- What can be a result: a turn, a commit or a note.
CREATE TABLE search_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL, source TEXT NOT NULL,
    turn INTEGER NOT NULL, time REAL NOT NULL, title TEXT NOT NULL
);
CREATE INDEX search_documents_by_source ON search_documents (type, source, turn);
CREATE TABLE search_passages (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL,
    digest INTEGER,                     -- names its vector; NULL if it gets none
    role TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX search_passages_by_document ON search_passages (document, digest);
-- Each document's terms under its id, with its keywords on a second line of the title, and one
-- line of the body for each passage.
CREATE VIRTUAL TABLE search_terms USING fts5 (title, body, tokenize = 'ascii');
CREATE VIRTUAL TABLE search_vocabulary USING fts5vocab (search_terms, 'row');
-- A spelling of each stem, for the model to read.
CREATE TABLE search_words (term TEXT PRIMARY KEY, word TEXT NOT NULL) WITHOUT ROWID;
-- A sample of the lines that a document wrote, each file's lines, and the share of each sample
-- that a worktree's HEAD has. See `census`.
CREATE TABLE search_written (document INTEGER PRIMARY KEY, lines BLOB NOT NULL);
CREATE TABLE search_blobs (blob TEXT PRIMARY KEY, lines BLOB NOT NULL);
CREATE TABLE search_survival (
    tree TEXT, document INTEGER, share REAL NOT NULL, PRIMARY KEY (tree, document)
) WITHOUT ROWID;
"""


def state(db: sqlite3.Connection, key: str) -> str:
    row = db.execute("SELECT value FROM search_state WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def set_state(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO search_state VALUES (?, ?)", (key, value))


def note_source(tree: str, note_id: str, origin: str) -> str:
    return f"{tree}\n{note_id}\n{origin}"


def bring_up_to_date(workspace: Workspace, warnings: list[str]) -> None:
    ensure_scanned(workspace)
    tree = NoteTables(workspace).tree
    ensure_tables(workspace.db, "search_", _VERSION, _create)
    _follow_head(workspace, tree, warnings)
    db = workspace.db
    sessions = "SELECT group_concat(id || stamp) FROM sessions"
    commits = db.execute("SELECT count(*), max(rowid) FROM commits").fetchone()
    stamps = {
        "conversation": _digest(db.execute(sessions).fetchone()[0] or ""),
        "commit": f"{get_meta(db, 'tips')} {commits[0]} {commits[1]}",
        f"note:{tree}": fingerprint(workspace),
    }
    for key, stamp in stamps.items():
        if state(db, key) != stamp:
            from lore_why.search.indexing import update

            with unless_busy(db, warnings):
                update(workspace, key.partition(":")[0])
                set_state(db, key, stamp)


def _follow_head(workspace: Workspace, tree: str, warnings: list[str]) -> None:
    """Scan if HEAD is newer than the index, unless a scan is running already."""
    stamp = head_stamp(workspace.repo)
    if state(workspace.db, f"head:{tree}") == stamp:
        return
    from lore_why.store.lock import BusyError

    head = workspace.repo.commit_id()
    if head and not is_matched(workspace, head):
        try:
            refresh(workspace, wait=0)
        except BusyError:
            warnings.append(_BUSY)
            return
        ensure_tables(workspace.db, "search_", _VERSION, _create)  # a scan can empty the index
    if behind := lag(workspace):
        warnings += behind
        return
    with unless_busy(workspace.db, warnings):
        set_state(workspace.db, f"head:{tree}", stamp)


@contextmanager
def unless_busy(db: sqlite3.Connection, warnings: list[str]) -> Iterator[None]:
    """Give up the block's writes, with a warning, rather than wait long for another process."""
    (patience,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute(f"PRAGMA busy_timeout = {0 if _BUSY in warnings else _PATIENCE_MS}")
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        if _BUSY not in warnings:
            warnings.append(_BUSY)
    finally:
        db.execute(f"PRAGMA busy_timeout = {patience}")


def _digest(text: str) -> str:
    from hashlib import blake2b

    return blake2b(text.encode(), digest_size=16).hexdigest()


def _create(db: sqlite3.Connection) -> None:
    builder(db).executescript(_TABLES)
