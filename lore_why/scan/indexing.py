"""Writes sessions to the index, and notes how far back that unsettles the attributions."""

import json
import sqlite3
from collections.abc import Iterable

from lore_why.scan.checkouts import Checkouts
from lore_why.scan.rows import SessionRows
from lore_why.store import clues, edits, makers, purposes, sessions, steps, usage
from lore_why.store.commits import all_paths
from lore_why.store.tables import get_meta, set_meta, transaction

# The time of the oldest edit that has changed since commits were last matched.
HORIZON = "horizon"
# Set from the first write of sessions or commits until the folders, paths and makers that follow
# from them are worked out.
FOLLOW_UP_DUE = "unplaced"


def replace_session(db: sqlite3.Connection, rows: SessionRows, checkouts: Checkouts) -> None:
    paths = {place: checkouts.locate(place) for place in {edit.location for edit in rows.edits}}
    refusals = [(path, *x[1:]) for x in rows.refusals if (path := checkouts.locate(x[0]))]
    with transaction(db):
        contested = steps.contested_identities(db, rows.id)
        before = edits.live_edits(db, rows.id)
        _delete_rows(db, rows.id)
        purposes.remove_session(db, rows.id, for_good=False)
        purposes.add_refusals(db, rows.id, refusals)
        sessions.add_session(db, rows.session_row())
        steps.add_steps(db, rows.id, rows.steps)
        edits.add_edits(db, rows.id, rows.edits, paths)
        usage.add_usage(db, rows.id, rows.usage)
        makers.add_commits_made(db, rows.id, rows.commits)
        clues.add_clues(db, rows.id, rows.clues)
        if rows.shared:
            from lore_why.store.shared import store_document

            store_document(db, rows.id, rows.shared)
        _settle_replays(db, contested | steps.contested_identities(db, rows.id), rows.id)
        unsettle(db, (time for _, time in before ^ edits.live_edits(db, rows.id)))


def remove_session(db: sqlite3.Connection, session_id: str) -> None:
    with transaction(db):
        contested = steps.contested_identities(db, session_id)
        unsettle(db, (time for _, time in edits.live_edits(db, session_id)))
        _delete_rows(db, session_id)
        purposes.remove_session(db, session_id, for_good=True)
        _settle_replays(db, contested, session_id)


def relocate_edits(db: sqlite3.Connection, checkouts: Checkouts, *, news: bool) -> None:
    """Spell every edit's path anew if a checkout has been found since.

    On Windows and macOS, `news` (sessions or commits) may also show git's own spelling of a path.
    """
    roots = json.dumps(sorted(checkouts.roots.items()))
    any_case = any(map(checkouts.ignores_case, checkouts.roots))
    if get_meta(db, "roots") == roots and not (news and any_case):
        return
    with transaction(db):
        known = edits.edit_locations(db)
        paths = {place: checkouts.locate(place) for place in {edit.location for edit in known}}
        loose = {k: path for k, path in paths.items() if path and checkouts.ignores_case(k)}
        paths |= _in_gits_case(db, loose)
        moved = [edit for edit in known if paths[edit.location] != edit.path]
        edits.relocate(db, {edit.id: paths[edit.location] for edit in moved})
        unsettle(db, (edit.time for edit in moved))
        set_meta(db, "roots", roots)


def _in_gits_case(db: sqlite3.Connection, paths: dict[str, str]) -> dict[str, str]:
    """The disk opens `src/cart.py` for `Src/Cart.py`, and the transcript has it as it was typed."""
    known = all_paths(db) if paths else set()
    spellings = {path.lower(): path for path in sorted(known)}
    return {k: spellings.get(path.lower(), path) for k, path in paths.items() if path not in known}


def unsettle(db: sqlite3.Connection, times: Iterable[float]) -> None:
    oldest = min(times, default=None)
    if oldest is not None:
        set_meta(db, HORIZON, repr(min(oldest, float(get_meta(db, HORIZON) or "inf"))))


def _delete_rows(db: sqlite3.Connection, session_id: str) -> None:
    sessions.remove_session(db, session_id)
    steps.remove_steps(db, session_id)
    edits.remove_edits(db, session_id)
    usage.remove_usage(db, session_id)
    makers.remove_commits_made(db, session_id)
    clues.remove_clues(db, session_id)


def _settle_replays(db: sqlite3.Connection, identities: set[int], changed_session: str) -> None:
    """History that a fork or resume copied belongs to the session that had it first."""
    copies = steps.copies_of(db, identities) if identities else []
    originals: dict[int, str] = {}
    for copy in copies:
        replayed = originals.setdefault(copy.identity, copy.session_id) != copy.session_id
        if replayed != copy.replayed:
            steps.mark_step(db, copy.session_id, copy.seq, replayed=replayed)
            edits.mark_edit(db, copy.session_id, copy.seq, replayed=replayed)
            if copy.role == "edit" and copy.session_id != changed_session:
                unsettle(db, [copy.time])
