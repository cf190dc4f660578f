"""Weighs what the words, the meaning and the context say, and leaves out what does not fit."""

import json
from dataclasses import dataclass
from heapq import nlargest
from sqlite3 import Connection

from lore_why.notes.model import Note
from lore_why.search.chance import Bar
from lore_why.search.scope import Scope
from lore_why.search.wording import Match, Wording

Cosines = dict[int, dict[int, float]]  # by document, then by passage

_CLOSEST = 80
_NOTE_WEIGHT = 1.3  # someone thought it worth keeping
_NOTE_TITLE_WEIGHT = 0.5  # and more, as far as its title is about the question
_MEANING_WEIGHT = 1.5
_CONTEXT_WEIGHT = 0.5
_SHARE_OF_BEST = 0.5
_UNRELATED = 0.2  # the cosine of two texts picked at random


@dataclass(slots=True)
class Hit:
    """A document, with its best passage."""

    document: int
    type: str
    source: str
    turn: int
    time: float
    title: str
    score: float = 0.0
    role: str = ""
    passage: str = ""
    survival: float | None = None
    note: Note | None = None

    @property
    def sameness(self) -> object:
        if self.note and self.note.commit:
            return self.note.kind, self.note.title, self.note.body, self.note.status
        return (self.title, self.time) if self.type == "commit" else self.source


def rank(
    db: Connection,
    wording: Wording,
    cosines: Cosines,
    scope: Scope,
    near: dict[int, float],
    most: int,
    include_weak: bool,
) -> list[Hit]:
    """Best first. If even the best may be chance, there are none unless weak ones are wanted."""
    closest = {document: max(found.values()) for document, found in cosines.items()}
    candidates = wording.candidates(scope, most)
    candidates.update(nlargest(max(_CLOSEST, most), closest, key=closest.__getitem__))
    matches = wording.matches(candidates)
    query = """SELECT id, type, source, turn, time, title FROM search_documents
               WHERE id IN (SELECT value FROM json_each(?))"""
    hits = _with_notes([Hit(*x) for x in db.execute(query, (json.dumps(list(matches)),))], scope)
    bar = Bar(wording, wording.documents if scope.size is None else scope.size)
    evidence = [(x, (matches[x.document], closest.get(x.document))) for x in hits]
    if not (include_weak or any(bar.passes(*found) for _, found in evidence)):
        # A note needs less, but then it does not vouch for the others.
        hits = [hit for hit, found in evidence if hit.note and bar.passes(*found, as_note=True)]
    if not hits:
        return []
    for hit in hits:
        likeness = max(closest.get(hit.document, 0) - _UNRELATED, 0)
        hit.score = matches[hit.document].score + _MEANING_WEIGHT * likeness
    least = _SHARE_OF_BEST * max(hit.score for hit in hits)
    for hit in hits:
        if hit.note:
            hit.score *= _NOTE_WEIGHT + _NOTE_TITLE_WEIGHT * matches[hit.document].in_title
    hits = [hit for hit in hits if hit.score >= least]
    for hit in hits:
        hit.score *= 1 + _CONTEXT_WEIGHT * near.get(hit.document, 0)
    hits = _of_first_sources(sorted(hits, key=lambda hit: -hit.score), most)
    for hit in hits:
        _choose_passage(db, hit, matches[hit.document], cosines.get(hit.document, {}))
    return hits


def _with_notes(hits: list[Hit], scope: Scope) -> list[Hit]:
    origins = {hit.source.split("\n", 2)[2] for hit in hits if hit.type == "note"}
    notes = {scope.source_of(note): note for note in scope.notes(origins)} if origins else {}
    for hit in hits:
        hit.note = notes.get(hit.source)
    return [hit for hit in hits if hit.note or hit.type != "note"]


def _of_first_sources(hits: list[Hit], most: int) -> list[Hit]:
    """Counting sessions and not turns, so that one long session cannot crowd out the rest."""
    sources = set(list(dict.fromkeys(hit.sameness for hit in hits))[:most])
    return [hit for hit in hits if hit.sameness in sources]


def _choose_passage(db: Connection, hit: Hit, match: Match, cosines: dict[int, float]) -> None:
    query = "SELECT id, role, text FROM search_passages WHERE document = ? ORDER BY id"
    rows = db.execute(query, (hit.document,)).fetchall()
    usual = min(cosines.values(), default=0)
    scored = [
        # A passage that only repeats the title would tell nothing more.
        (len(text) > len(hit.title) + 10, score + cosines.get(passage, usual), role, text)
        for (passage, role, text), score in zip(rows, match.passages, strict=False)
    ]
    hit.role, hit.passage = max(scored, key=lambda x: x[:2])[2:] if scored else ("", "")
