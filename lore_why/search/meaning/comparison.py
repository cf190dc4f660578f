"""Compares a question with passages, and each of its words with the project's own."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lore_why.language.words import is_unspaced
from lore_why.search.indexing import digest
from lore_why.search.meaning.encoder import DIMENSIONS, Encoder
from lore_why.search.ranking import Cosines
from lore_why.search.results import TYPES
from lore_why.search.tables.documents import Selection, embedded_passages, passage_text
from lore_why.search.tables.terms import all_spellings
from lore_why.search.terms import telling_words
from lore_why.store.vectors import VectorStore
from lore_why.store.workspace import Workspace
from lore_why.text import count

_BATCH = 32
_WORTH_ANNOUNCING = 200
_RELATED_TERMS = 10
_LEAST_LIKENESS = 0.45
_MOST_WORDS = 48
_SHARED_DIRECTIONS = 3


class _Text(NamedTuple):
    digest: int
    type: str
    source: str
    place: int | str  # a passage's id, or the word itself


class Meaning:
    def __init__(self, workspace: Workspace, encoder: Encoder) -> None:
        self._workspace, self._encoder = workspace, encoder
        self._words = all_spellings(workspace.db)
        self._digests = {term: digest(word) for term, word in self._words.items()}
        self._vectors: dict[int, bytes] = {}
        self.missing = 0

    def embed_new_text(self, seconds: float | None, announce: Callable[[str], None]) -> None:
        """Notes first, then the newest. Each batch is kept, so an interrupted run resumes."""
        rows = embedded_passages(self._workspace.db, Selection(TYPES))
        passages = (_Text(row.digest, row.type, row.source, row.id) for row in rows)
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

    def cosines(self, question: str, selection: Selection) -> Cosines:
        rows = embedded_passages(self._workspace.db, selection)
        held = [row for row in rows if row.digest in self._vectors]
        values = self._matrix(row.digest for row in held) @ self._encoder.encode(question)
        cosines: Cosines = defaultdict(dict)
        for row, value in zip(held, values.tolist(), strict=True):
            cosines[row.document][row.id] = value
        return cosines

    def related_terms(self, question: str) -> dict[str, dict[str, float]]:
        """For each word, its synonyms and translations in the index, weighted up to 1."""
        terms = [term for term, key in self._digests.items() if key in self._vectors]
        if not terms:
            return {}
        matrix = self._matrix(self._digests[term] for term in terms)
        runs = telling_words(question)
        words = [
            x for run in runs for x in (self._encoder.split(run) if is_unspaced(run) else [run])
        ]
        asked = np.array([self._encoder.encode(word.lower()) for word in words[:_MOST_WORDS]])
        matrix, asked = _without_what_is_shared(matrix, asked.reshape(-1, DIMENSIONS))
        related = {}
        for word, vector in zip(words, asked, strict=False):
            values = matrix @ vector
            best = np.argsort(-values)[:_RELATED_TERMS]
            related[word] = {
                terms[n]: float(values[n]) ** 1.5 for n in best if values[n] > _LEAST_LIKENESS
            }
        return related

    def _embed(self, text: _Text) -> bytes | None:
        place, db = text.place, self._workspace.db
        content = passage_text(db, place, text.digest) if isinstance(place, int) else place
        if content is None:
            return None
        vector = self._encoder.encode(content)
        rounded = np.round(vector * 127 / np.abs(vector).max()).astype(np.int8)
        self._vectors[text.digest] = rounded.tobytes()
        return self._vectors[text.digest]

    def _matrix(self, digests: Iterable[int]) -> NDArray[np.float32]:
        joined = b"".join(map(self._vectors.__getitem__, digests))
        return _unit(np.frombuffer(joined, np.int8).reshape(-1, DIMENSIONS).astype(np.float32))


def _without_what_is_shared(
    known: NDArray[np.float32], asked: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Lone words all look alike to the model, and those that it does not know look like any."""
    centre = known.sum(axis=0) / (len(known) + 20)  # a few words are no guide to it
    known, asked = known - centre, asked - centre
    if len(known) > DIMENSIONS:
        main = np.linalg.eigh(known.T @ known)[1][:, -_SHARED_DIRECTIONS:]
        known, asked = known - known @ main @ main.T, asked - asked @ main @ main.T
    return _unit(known), _unit(asked)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors /= np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors
