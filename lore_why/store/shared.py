"""What the index holds of a shared session beyond an ordinary one."""

from sqlite3 import Connection

import msgspec

from lore_matcher.model import Attribution
from lore_why.store.attributions import RUN_COLUMNS
from lore_why.store.documents import Account, SharedDocument, SharedPassage
from lore_why.store.tables import create_table, ensure_tables


def _create(db: Connection) -> None:
    indexes = {"sha": ["sha"], "session": ["session_id"]}
    create_table(db, "shared_runs", RUN_COLUMNS, indexes=indexes)
    accounts = {"session_id": str, "edit_id": str, "accounts": bytes}
    create_table(db, "shared_accounts", accounts, unique=["session_id", "edit_id"])
    passages = {"session_id": str, "id": str, "turn": int, "role": str, "kind": str, "text": str}
    create_table(db, "shared_passages", passages, unique=["session_id", "id"])


def store_document(db: Connection, session_id: str, document: SharedDocument) -> None:
    """Its edits bear the ids that they have in the index."""
    ensure_tables(db, "shared_", 1, _create)
    for table in ("shared_runs", "shared_accounts", "shared_passages"):
        db.execute(f"DELETE FROM {table} WHERE session_id = ?", (session_id,))
    for edit in document.edits:
        for run in edit.runs:
            lines = run.sha, edit.path, run.first, run.last
            verdict = run.confidence, run.via, str(run.method), run.shared
            values = (*lines, session_id, edit.id, *verdict)
            db.execute(f"INSERT INTO shared_runs VALUES (?{', ?' * 9})", values)
        told = msgspec.json.encode(edit.accounts)
        db.execute("INSERT INTO shared_accounts VALUES (?, ?, ?)", (session_id, edit.id, told))
    db.executemany(
        "INSERT INTO shared_passages VALUES (?, ?, ?, ?, ?, ?)",
        ((session_id, *msgspec.structs.astuple(each)) for each in document.passages.values()),
    )


def shared_runs(db: Connection, sha: str, deadline: float) -> list[Attribution]:
    """What the authors' own lore found in a commit, the surest first."""
    query = """SELECT runs.* FROM shared_runs AS runs JOIN edits ON id = edit_id
               WHERE sha = ? AND time <= ?
               ORDER BY confidence DESC, time DESC, edit_id, first"""
    return [Attribution(*row[1:]) for row in db.execute(query, (sha, deadline))]


def accounts_of(db: Connection, session_id: str, edit_id: str) -> list[Account]:
    query = "SELECT accounts FROM shared_accounts WHERE session_id = ? AND edit_id = ?"
    (accounts,) = db.execute(query, (session_id, edit_id)).fetchone()
    return msgspec.json.decode(accounts, type=list[Account])


def passages_of(db: Connection, session_id: str, names: list[str]) -> list[SharedPassage]:
    query = "SELECT id, turn, role, kind, text FROM shared_passages WHERE session_id = ? AND id = ?"
    return [SharedPassage(*row) for name in names for row in db.execute(query, (session_id, name))]
