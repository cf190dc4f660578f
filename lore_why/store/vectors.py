"""Vectors by the digest of their text, beside the index so that a rebuild costs none of them."""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from lore_why.store.index import is_damage
from lore_why.store.tables import create_table, drop_tables, transaction
from lore_why.store.workspace import Workspace

_VERSION = 1
# `type` and `source` are those of a document that has the text, or "word" and nothing.
_COLUMNS = {"digest": int, "type": str, "source": str, "vector": bytes}


class VectorStore:
    def __init__(self, workspace: Workspace) -> None:
        self.path = Path(f"{workspace.index_file}-vectors")

    def load(self, wanted: Collection[int]) -> dict[int, bytes]:
        """Drops the others, but for a note's: the note may only be on another branch."""
        try:
            with self._opened() as db:
                vectors = dict(db.execute("SELECT digest, vector FROM vectors"))
                if unused := vectors.keys() - wanted:
                    statement = """DELETE FROM vectors WHERE type != 'note'
                                   AND digest IN (SELECT value FROM json_each(?))"""
                    db.execute(statement, (json.dumps(list(unused)),))
                return vectors
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self.discard()
            return {}

    def add(self, rows: list[tuple[int, str, str, bytes]]) -> None:
        with self._opened() as db, transaction(db):
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    def forget(self, *session_ids: str) -> None:
        """A vector gives away much of its text. Words and notes may be the sessions' too."""
        if not (session_ids and self.path.exists()):
            return
        try:
            with self._opened() as db:
                statement = """DELETE FROM vectors WHERE type IN ('word', 'note')
                               OR source IN (SELECT value FROM json_each(?))"""
                db.execute(statement, (json.dumps(session_ids),))
        except sqlite3.DatabaseError:
            self.discard()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def _opened(self) -> "closing[sqlite3.Connection]":
        if self.path.is_symlink():  # anyone who can commit could have put one there
            self.path.unlink()
        if not self.path.exists():
            self.path.touch(0o600)
        db = sqlite3.connect(self.path, isolation_level=None)
        try:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("PRAGMA secure_delete = ON")
            if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
                with transaction(db):
                    drop_tables(db)
                    create_table(db, "vectors", _COLUMNS, key=["digest"])
                    db.execute(f"PRAGMA user_version = {_VERSION}")
        except BaseException:
            db.close()
            raise
        return closing(db)
