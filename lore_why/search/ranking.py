"""Weighs what the words, the meaning and the context say, and leaves out what does not fit."""

import json
from dataclasses import dataclass
from heapq import nlargest
from math import log10
from sqlite3 import Connection

from lore_why.notes.model import Note
from lore_why.search.scope import Scope
from lore_why.search.wording import Wording

_TYPE_WEIGHTS = {"note": 1.2, "commit": 1.0, "conversation": 1.0}
P = dict(cand=150, base=0.3, mean=2.0, second=0.0, sess=0.0, need=0.0, floor=0.0, commit=1.0, summ=1.0, dflt=0.0)


@dataclass(slots=True)
class Hit:
    """A document, with its best passage."""

    document: int
    type: str
    source: str
    turn: int
    time: float
    title: str
    role: str
    passage: str
    score: float = 0.0
    survival: float | None = None
    note: Note | None = None

    @property
    def sameness(self) -> object:
        if self.note and self.note.commit:
            return self.note.kind, self.note.title, self.note.body, self.note.status
        return (self.title, self.passage) if self.type == "commit" else self.source


def rank(db, wording, cosines, scope, near, limit):
    close = nlargest(P["cand"], cosines, key=cosines.__getitem__)
    matches = wording.matches([*wording.candidates(scope), *close])
    query = """SELECT search_passages.id, document, type, source, turn, time, title, role, text
               FROM search_passages JOIN search_documents ON search_documents.id = document
               WHERE search_passages.id IN (SELECT value FROM json_each(?))"""
    best = {}
    for passage, *fields in db.execute(query, (json.dumps(list(matches)),)):
        hit = Hit(*fields)
        if matches[passage].coverage < 0.4 and cosines.get(passage, 0) < 0.5:
            continue
        hit.score = matches[passage].score + 2 * max(cosines.get(passage, 0) - 0.3, 0)
        if hit.document not in best or hit.score > best[hit.document].score:
            best[hit.document] = hit
    return _with_notes(sorted(best.values(), key=lambda hit: -hit.score), scope)


def _with_notes(hits: list[Hit], scope: Scope) -> list[Hit]:
    origins = {hit.source.split("\n", 2)[2] for hit in hits if hit.type == "note"}
    notes = {scope.source_of(note): note for note in scope.notes(origins)} if origins else {}
    for hit in hits:
        hit.note = notes.get(hit.source)
    return [hit for hit in hits if hit.note or hit.type != "note"]
