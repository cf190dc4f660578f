"""Compares a question with passages, and each of its words with the project's own."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lore_why.search.indexing import digest
from lore_why.search.meaning.encoder import DIMENSIONS, Encoder
from lore_why.search.meaning.vectors import VectorStore
from lore_why.search.ranking import Cosines
from lore_why.search.scope import Scope
from lore_why.search.terms import is_unspaced, telling_words
from lore_why.text import count
from lore_why.workspace import Workspace

_BATCH = 32
_WORTH_ANNOUNCING = 200
_RELATED_TERMS = 10
_LEAST_LIKENESS = 0.5
_PASSAGES = """SELECT digest, type, source, search_passages.id, document FROM search_documents
               CROSS JOIN search_passages ON document = search_documents.id
               WHERE digest IS NOT NULL AND {} ORDER BY type != 'note', time DESC"""


class _Text(NamedTuple):
    digest: int
    type: str
    source: str
    place: int | str  # a passage's id, or the word itself


class Meaning:
    def __init__(self, workspace: Workspace, encoder: Encoder) -> None:
        self._workspace, self._encoder = workspace, encoder
        self._words = dict(workspace.db.execute("SELECT term, word FROM search_words").fetchall())
        self._digests = {term: digest(word) for term, word in self._words.items()}
        self._vectors: dict[int, bytes] = {}
        self.missing = 0

    def embed_new_text(self, seconds: float | None, announce: Callable[[str], None]) -> None:
        """Notes first, then the newest. Each batch is kept, so an interrupted run resumes."""
        passages = [_Text(*row[:4]) for row in self._workspace.db.execute(_PASSAGES.format("1"))]
        words = (_Text(self._digests[x], "word", "", word) for x, word in self._words.items())
        wanted = {text.digest: text for text in (*passages, *words)}
        store = VectorStore(self._workspace)
        self._vectors = store.load(wanted)
        new = [text for text in wanted.values() if text.digest not in self._vectors]
        self.missing = len(new)
        if seconds is None and (long := sum(x.type != "word" for x in new)) > _WORTH_ANNOUNCING:
            announce(f"Embedding {count(long, 'passage')}, once. Ctrl-C loses nothing.")
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        while self.missing and time.monotonic() < deadline:
            batch = new[len(new) - self.missing :][:_BATCH]
            store.add([(*text[:3], vector) for text in batch if (vector := self._embed(text))])
            self.missing -= len(batch)
            self._workspace.progress("Embedding", len(new) - self.missing, len(new))

    def cosines(self, question: str, scope: Scope) -> Cosines:
        rows = self._workspace.db.execute(_PASSAGES.format(scope.condition), scope.values)
        held = [row for row in rows if row["digest"] in self._vectors]
        values = _products(self._matrix(row[0] for row in held), self._encoder.encode(question))
        cosines: Cosines = defaultdict(dict)
        for row, value in zip(held, values.tolist(), strict=True):
            cosines[row["document"]][row["id"]] = value
        return cosines

    def related_terms(self, question: str) -> dict[str, dict[str, float]]:
        """For each word, its synonyms and translations in the index, weighted up to 1."""
        terms = [term for term, key in self._digests.items() if key in self._vectors]
        if not terms:
            return {}
        matrix = self._matrix(self._digests[term] for term in terms)
        # Lone words all look alike to the model until what they share is taken away.
        shared = matrix.sum(axis=0) / (len(terms) + 20)
        matrix = _unit(matrix - shared)
        related = {}
        for run in telling_words(question):
            for word in self._encoder.split(run) if is_unspaced(run) else [run]:
                values = _products(matrix, _unit(self._encoder.encode(word.lower()) - shared))
                best = (
                    n for n in np.argsort(-values)[:_RELATED_TERMS] if values[n] > _LEAST_LIKENESS
                )
                related[word] = {terms[n]: float(values[n]) ** 2 for n in best}
        return related

    def _embed(self, text: _Text) -> bytes | None:
        content = text.place
        if isinstance(content, int):
            query = "SELECT text FROM search_passages WHERE id = ? AND digest = ?"
            row = self._workspace.db.execute(query, (content, text.digest)).fetchone()
            if not row:  # another process has replaced it
                return None
            content = str(row[0])
        vector = self._encoder.encode(content)
        rounded = np.round(vector * 127 / np.abs(vector).max()).astype(np.int8)
        self._vectors[text.digest] = rounded.tobytes()
        return self._vectors[text.digest]

    def _matrix(self, digests: Iterable[int]) -> NDArray[np.float32]:
        joined = b"".join(map(self._vectors.__getitem__, digests))
        return _unit(np.frombuffer(joined, np.int8).reshape(-1, DIMENSIONS).astype(np.float32))


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors /= np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors


def _products(matrix: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    products: NDArray[np.float32] = np.einsum("ij,j->i", matrix, vector)  # `@` starts threads
    return products
