"""What is known of deliberate lines. Hooks read it, so this imports next to nothing.

`purposes`: for each line of an edit that has been judged, JSON of what shows it to be deliberate.
`marked_files`: the deliberate lines of each file in a worktree's HEAD, ready for a hook.
`refusals`: what an edit would have added, had the user not rejected it.
"""

from __future__ import annotations

import json

from lore_why.store.tables import create_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from sqlite3 import Connection
    from typing import Any

MUTES_FILE = "muted.json"
_PROBES = 12  # for more lines than this, decoding every edit is quicker than searching them


def create(db: Connection) -> None:
    columns: dict[str, type] = {"edit_id": str, "session_id": str, "lines": str, "settled": bool}
    create_table(db, "purposes", columns, unique=["edit_id"], indexes={"session": ["session_id"]})
    texts = dict.fromkeys(["tree", "path", "stamp", "basis", "marks"], str)
    create_table(db, "marked_files", texts, unique=["tree", "path"])
    columns = {"session_id": str, "path": str, "seq": int, "time": float, "lines": str}
    create_table(db, "refusals", columns, indexes={"path": ["path"], "session": ["session_id"]})


def judged_lines(db: Connection, edit_id: str) -> dict[str, Any]:
    row = db.execute("SELECT lines FROM purposes WHERE edit_id = ?", (edit_id,)).fetchone()
    return dict(json.loads(row[0])) if row else {}


def put_judged_lines(db: Connection, edits: Mapping[str, object]) -> None:
    """Once two more turns have begun, nothing that the session goes on to say changes them much."""
    statement = """INSERT OR REPLACE INTO purposes
                   SELECT edits.id, session_id, ?2, turn + 2 <= turns AND shared_by = ''
                   FROM edits JOIN sessions ON sessions.id = session_id WHERE edits.id = ?1"""
    db.executemany(statement, ((edit, json.dumps(lines)) for edit, lines in edits.items()))


def marked_file(db: Connection, tree: str, path: str) -> tuple[str, str, Any]:
    """When it was last right, what it was worked out from, and the marks."""
    query = "SELECT stamp, basis, marks FROM marked_files WHERE tree = ? AND path = ?"
    row = db.execute(query, (tree, path)).fetchone()
    return (row[0], row[1], json.loads(row[2])) if row else ("", "", [])


def put_marked_files(
    db: Connection, tree: str, stamp: str, files: Mapping[str, tuple[str, object]]
) -> None:
    rows = ((tree, path, stamp, basis, json.dumps(x)) for path, (basis, x) in files.items())
    db.executemany("INSERT OR REPLACE INTO marked_files VALUES (?, ?, ?, ?, ?)", rows)


def add_refusals(
    db: Connection, session_id: str, rows: Iterable[tuple[str, int, float, list[str]]]
) -> None:
    """Each is a path, the step that follows it, the time and the lines."""
    values = ((session_id, *row[:3], json.dumps(row[3], ensure_ascii=False)) for row in rows)
    db.executemany("INSERT INTO refusals VALUES (?, ?, ?, ?, ?)", values)


def remove_session(db: Connection, session_id: str, *, for_good: bool) -> None:
    db.execute("DELETE FROM refusals WHERE session_id = ?", (session_id,))
    unsettled = "DELETE FROM purposes WHERE session_id = ? AND (? OR NOT settled)"
    db.execute(unsettled, (session_id, for_good))
    if for_good:
        db.execute("DELETE FROM marked_files WHERE instr(marks, ?)", (session_id,))


class LineRecord:
    """An edit, or a refusal. A NamedTuple would cost every hook the import of `typing`."""

    def __init__(self, session_id: str, name: str | int, turn: int, body: str) -> None:
        self.session_id, self.turn = session_id, turn
        self.name = name  # the edit's id, or the step that follows the refusal
        hunks = [([], json.loads(body))] if isinstance(name, int) else json.loads(body)[0]
        self.added, self.removed = ([x for hunk in hunks for x in hunk[side]] for side in (0, 1))


def records_of_lines(db: Connection, path: str, lines: list[str], until: float) -> list[LineRecord]:
    """Those of a file that may hold some of `lines`, the latest first."""
    probes = [json.dumps(line.strip(), ensure_ascii=False)[1:-1] for line in lines]
    query = """SELECT * FROM (
                   SELECT session_id, id, turn, CAST(body AS TEXT) AS body, time FROM edits
                   WHERE path = ?1 AND NOT replayed
                 UNION ALL
                   SELECT session_id, seq, 0, lines, time FROM refusals WHERE path = ?1
               ) WHERE time < ?3 AND EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(body, value))
               ORDER BY time DESC"""
    values = path, json.dumps(probes if len(probes) <= _PROBES else [""]), until
    return [LineRecord(*row[:4]) for row in db.execute(query, values)]
