"""Writes sessions to the index, and notes how far back that unsettles the attributions."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import groupby

from lore_parsers.paths import is_windows
from lore_why.scan.checkouts import Checkouts
from lore_why.scan.clues import Clue
from lore_why.scan.rows import SessionRows
from lore_why.store.index import get_meta, set_meta, transaction

# The time of the oldest edit that has changed since commits were last matched.
HORIZON = "horizon"


def replace_session(db: sqlite3.Connection, rows: SessionRows, checkouts: Checkouts) -> None:
    times = [step.time for step in rows.steps if step.time and not step.marked] or [0.0]
    turns = max((step.turn for step in rows.steps), default=0)
    with transaction(db):
        contested = _contested(db, rows.id)
        before = _live_edits(db, rows.id)
        _delete_rows(db, rows.id)
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(rows.id, rows.agent, rows.title, rows.model, min(times), max(times), turns),
                *(rows.directory, rows.branch, rows.continues, rows.shared_by),
                *(json.dumps(rows.problems, sort_keys=True), rows.stamp),
            ),
        )
        db.executemany(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
            ((rows.id, *step) for step in rows.steps),
        )
        paths = {place: checkouts.locate(place) for place in {e.location for e in rows.edits}}
        db.executemany(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
            (
                (e.id, rows.id, e.seq, e.time, e.location, paths[e.location], *e[4:])
                for e in rows.edits
            ),
        )
        db.executemany(
            "INSERT INTO commits_made VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((rows.id, *made) for made in rows.commits),
        )
        add_clues(db, rows.id, rows.clues)
        if rows.shared:
            from lore_why.share.tables import store_document

            store_document(db, rows.id, rows.shared)
        _settle_replays(db, contested | _contested(db, rows.id), rows.id)
        unsettle(db, (time for _, time in before ^ _live_edits(db, rows.id)))


def remove_session(db: sqlite3.Connection, session_id: str) -> None:
    with transaction(db):
        contested = _contested(db, session_id)
        unsettle(db, (time for _, time in _live_edits(db, session_id)))
        _delete_rows(db, session_id)
        _settle_replays(db, contested, session_id)


def add_clues(db: sqlite3.Connection, session_id: str, clues: Iterable[Clue]) -> None:
    rows = ((session_id, *clue) for clue in clues)
    db.executemany("INSERT OR IGNORE INTO clues VALUES (?, ?, ?, ?, ?)", rows)


def relocate_edits(db: sqlite3.Connection, checkouts: Checkouts, *, news: bool) -> None:
    """Spell every edit's path anew if a checkout has been found since.

    On Windows, `news` (sessions or commits) may also show git's own spelling of a path.
    """
    roots = json.dumps(sorted(checkouts.roots.items()))
    if get_meta(db, "roots") == roots and not (news and any(map(is_windows, checkouts.roots))):
        return
    with transaction(db):
        edits = db.execute("SELECT id, time, location, path FROM edits").fetchall()
        paths = {place: checkouts.locate(place) for place in {edit["location"] for edit in edits}}
        paths |= _in_gits_case(db, {k: path for k, path in paths.items() if path and is_windows(k)})
        moved = [edit for edit in edits if paths[edit["location"]] != edit["path"]]
        updates = ((paths[edit["location"]], edit["id"]) for edit in moved)
        db.executemany("UPDATE edits SET path = ? WHERE id = ?", updates)
        unsettle(db, (edit["time"] for edit in moved))
        set_meta(db, "roots", roots)


def _in_gits_case(db: sqlite3.Connection, paths: dict[str, str]) -> dict[str, str]:
    """Windows opens `src/cart.py` for `Src/Cart.py`, and the transcript has it as it was typed."""
    query = "SELECT DISTINCT path FROM changes"
    known = {path for (path,) in db.execute(query)} if paths else set()
    spellings = {path.lower(): path for path in sorted(known)}
    return {k: spellings.get(path.lower(), path) for k, path in paths.items() if path not in known}


def unsettle(db: sqlite3.Connection, times: Iterable[float]) -> None:
    oldest = min(times, default=None)
    if oldest is not None:
        set_meta(db, HORIZON, repr(min(oldest, float(get_meta(db, HORIZON) or "inf"))))


def _delete_rows(db: sqlite3.Connection, session_id: str) -> None:
    db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))
    for table in ("steps", "edits", "commits_made", "clues"):
        db.execute(f"DELETE FROM {table} WHERE session_id = ?", (session_id,))


def _live_edits(db: sqlite3.Connection, session_id: str) -> set[tuple[str, float]]:
    query = """SELECT id || coalesce(borrowed, ''), time FROM edits
               WHERE session_id = ? AND path IS NOT NULL AND NOT replayed"""
    return {(edit_id, time) for edit_id, time in db.execute(query, (session_id,))}


def _contested(db: sqlite3.Connection, session_id: str) -> set[int]:
    """The identities of the session's steps that another session holds too."""
    query = """SELECT identity FROM steps AS mine WHERE session_id = ?1 AND EXISTS (
                   SELECT 1 FROM steps WHERE identity = mine.identity AND session_id != ?1)"""
    return {identity for (identity,) in db.execute(query, (session_id,))}


def _settle_replays(db: sqlite3.Connection, identities: set[int], changed_session: str) -> None:
    """History that a fork or resume copied belongs to the session that had it first."""
    if not identities:
        return
    copies = db.execute(
        """SELECT identity, session_id, seq, time, role, replayed FROM steps
           JOIN sessions ON sessions.id = session_id
           WHERE identity IN (SELECT value FROM json_each(?))
           ORDER BY identity, marked, time, shared_by != '', started, ended, session_id""",
        (json.dumps(list(identities)),),
    ).fetchall()
    for _, group in groupby(copies, key=lambda step: step["identity"]):
        steps = list(group)
        for step in steps:
            replayed = step["session_id"] != steps[0]["session_id"]
            if replayed != step["replayed"]:
                for table in ("steps", "edits"):
                    db.execute(
                        f"UPDATE {table} SET replayed = ? WHERE session_id = ? AND seq = ?",
                        (replayed, step["session_id"], step["seq"]),
                    )
                if step["role"] == "edit" and step["session_id"] != changed_session:
                    unsettle(db, [step["time"]])
