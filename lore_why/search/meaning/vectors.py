"""Keeps each passage's vector under the digest of its text, and compares a question with them."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from lore_why.search.meaning.encoder import DIMENSIONS, Encoder
from lore_why.search.meaning.setup import vectors_file
from lore_why.search.scope import Scope
from lore_why.store.index import is_damage, transaction
from lore_why.text import count
from lore_why.workspace import Workspace

_VERSION = 1
_BATCH = 16
_WORTH_ANNOUNCING = 200
_PASSAGES = """SELECT search_passages.id, digest, type, source FROM search_documents
               CROSS JOIN search_passages ON document = search_documents.id
               WHERE digest IS NOT NULL AND {} ORDER BY type != 'note', time DESC"""


class Meaning:
    """The cosine between a question and each passage in scope that has a vector."""

    def __init__(self, workspace: Workspace, encoder: Encoder) -> None:
        self._workspace, self._encoder = workspace, encoder
        self._vectors: dict[int, bytes] = {}
        self.missing = 0

    def embed_new_text(self, seconds: float | None, announce: Callable[[str], None]) -> None:
        """Notes first, then the newest. Each batch is kept, so an interrupted run resumes."""
        path = vectors_file(self._workspace)
        try:
            self._embed(path, seconds, announce)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            path.unlink()
            self._embed(path, seconds, announce)

    def cosines(self, question: str, scope: Scope) -> dict[int, float]:
        rows = self._workspace.db.execute(_PASSAGES.format(scope.condition), scope.values)
        found = {row[0]: self._vectors[row[1]] for row in rows if row[1] in self._vectors}
        matrix = np.frombuffer(b"".join(found.values()), np.int8).reshape(-1, DIMENSIONS)
        vectors = matrix.astype(np.float32)
        products = np.einsum("ij,j->i", vectors, self._encoder.encode(question))
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        return dict(zip(found, (products / lengths).tolist(), strict=True))

    def _embed(self, path: Path, seconds: float | None, announce: Callable[[str], None]) -> None:
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        wanted = {row[1]: row for row in self._workspace.db.execute(_PASSAGES.format("1"))}
        with _opened(path) as store:
            self._vectors = dict(store.execute("SELECT digest, vector FROM vectors"))
            if unused := self._vectors.keys() - wanted.keys():
                # A note's is kept: it may only be on another branch.
                store.execute(
                    """DELETE FROM vectors WHERE type != 'note'
                       AND digest IN (SELECT value FROM json_each(?))""",
                    (json.dumps(list(unused)),),
                )
            new = [row for digest, row in wanted.items() if digest not in self._vectors]
            self.missing = len(new)
            if seconds is None and len(new) > _WORTH_ANNOUNCING:
                announce(f"Embedding {count(len(new), 'passage')}, once. Ctrl-C loses nothing.")
            for start in range(0, len(new), _BATCH):
                self._add(store, new[start : start + _BATCH])
                self.missing = max(len(new) - start - _BATCH, 0)
                self._workspace.progress("Embedding", len(new) - self.missing, len(new))
                if time.monotonic() > deadline:
                    break

    def _add(self, store: sqlite3.Connection, passages: list[sqlite3.Row]) -> None:
        rows = []
        query = "SELECT text FROM search_passages WHERE id = ? AND digest = ?"
        for passage, digest, kind, source in passages:
            for (text,) in self._workspace.db.execute(query, (passage, digest)).fetchall():
                vector = self._encoder.encode(text)
                rounded = np.round(vector * 127 / np.abs(vector).max()).astype(np.int8)
                self._vectors[digest] = rounded.tobytes()
                rows.append((digest, kind, source, self._vectors[digest]))
        with transaction(store):
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if path.is_symlink():  # anyone who can commit could have put one there
        path.unlink()
    if not path.exists():
        path.touch(0o600)
    with closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("PRAGMA synchronous = OFF")
        store.execute("PRAGMA secure_delete = ON")
        if store.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            with transaction(store):
                store.execute("DROP TABLE IF EXISTS vectors")
                store.execute(
                    """CREATE TABLE vectors (digest INTEGER PRIMARY KEY, type TEXT NOT NULL,
                                             source TEXT NOT NULL, vector BLOB NOT NULL)"""
                )
                store.execute(f"PRAGMA user_version = {_VERSION}")
        yield store
