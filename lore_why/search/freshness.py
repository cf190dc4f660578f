"""Whoever asks brings the search tables up to date, so that a scan does not pay for them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b

from lore_why.git.stamps import head_stamp
from lore_why.notes.query import fingerprint
from lore_why.notes.tables import NoteTables
from lore_why.queries.documents import read_documents
from lore_why.queries.freshness import ensure_scanned, is_matched, lag, refresh
from lore_why.search.tables import ensure_search_tables
from lore_why.store.commits import commits_stamp
from lore_why.store.sessions import sessions_stamp
from lore_why.store.tables import get_meta, set_meta, waiting_at_most
from lore_why.store.workspace import Workspace

_PATIENCE_MS = 1500
_BUSY = "Another lore is writing to the index, so the newest changes may be missing."


def bring_up_to_date(workspace: Workspace, warnings: list[str]) -> None:
    ensure_scanned(workspace)
    tree = NoteTables(workspace).tree
    ensure_search_tables(workspace.db)
    _follow_head(workspace, tree, warnings)
    db = workspace.db
    stamps = {
        "conversation": blake2b(sessions_stamp(db).encode(), digest_size=16).hexdigest(),
        "commit": f"{get_meta(db, 'tips')} {commits_stamp(db)}",
        f"note:{tree}": fingerprint(workspace),
        f"document:{tree}": read_documents(workspace),
    }
    for key, stamp in stamps.items():
        if get_meta(db, f"search_{key}") != stamp:
            from lore_why.search.indexing import update

            with unless_busy(db, warnings):
                update(workspace, key.partition(":")[0], tree)
                set_meta(db, f"search_{key}", stamp)


def history_stamp(db: sqlite3.Connection) -> str:
    """Changes when sessions or commits are read into the search tables."""
    return f"{get_meta(db, 'search_conversation')} {get_meta(db, 'search_commit')}"


def _follow_head(workspace: Workspace, tree: str, warnings: list[str]) -> None:
    """Scan if HEAD is newer than the index, unless a scan is running already."""
    stamp = head_stamp(workspace.repo)
    if get_meta(workspace.db, f"search_head:{tree}") == stamp:
        return
    from lore_why.store.lock import BusyError

    head = workspace.repo.commit_id()
    if head and not is_matched(workspace, head):
        try:
            refresh(workspace, wait=0)
        except BusyError:
            warnings.append(_BUSY)
            return
        ensure_search_tables(workspace.db)  # a scan can empty the index
    if behind := lag(workspace):
        warnings += behind
        return
    with unless_busy(workspace.db, warnings):
        set_meta(workspace.db, f"search_head:{tree}", stamp)


@contextmanager
def unless_busy(db: sqlite3.Connection, warnings: list[str]) -> Iterator[None]:
    """Give up the block's writes, with a warning, rather than wait long for another process."""
    try:
        with waiting_at_most(db, 0 if _BUSY in warnings else _PATIENCE_MS):
            yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        if _BUSY not in warnings:
            warnings.append(_BUSY)
