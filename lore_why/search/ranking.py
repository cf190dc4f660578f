"""Weighs what the words, the meaning and the context say, and leaves out what does not fit."""

from dataclasses import dataclass
from heapq import nlargest
from math import log10
from sqlite3 import Connection

from lore_why.language.markdown import is_retired
from lore_why.notes.model import Note
from lore_why.search.scope import SearchScope
from lore_why.search.tables import documents
from lore_why.search.word_scores import WordMatch, WordScorer

Cosines = dict[int, dict[int, float]]  # by document, then by passage

_CLOSEST = 80
_NOTE_WEIGHT = 1.3  # someone thought it worth keeping
_DOCUMENT_WEIGHT = 1.15  # unless it is superseded or rejected
_NOTE_TITLE_WEIGHT = 0.5  # and more, as far as its title is about the question
_MEANING_WEIGHT = 1.5
_CONTEXT_WEIGHT = 0.5
_SHARE_OF_BEST = 0.5
_UNRELATED = 0.2  # the cosine of two texts picked at random

# For the threshold, tuned on the questions in eval/.
_NEARLY_ALL = 0.75
# Each is a value for a handful of documents, and what a thousand or more add to it.
_COVERAGE = 0.25, 0.08
_LIKENESS = 0.46, 0.29
_EVIDENCE_WEIGHT = 0.1  # a long question matches only in part, but in many words
_LEAST_EVIDENCE, _AMPLE_EVIDENCE, _MOST_EVIDENCE = 0.35, 1.5, 2
_ACROSS_LANGUAGES = 0.05  # less is needed, as no word is shared to the letter
_FOREIGN = 0.8  # the share of unknown words
_UNKNOWN_WORDS_FORGIVEN = 0.7  # at most
_UNKNOWN_WORDS_COST = 0.4
_UNKNOWN_NAME_COST = 0.2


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
    def is_written_down(self) -> bool:
        return self.type in ("note", "document")

    @property
    def sameness(self) -> object:
        if self.note and self.note.commit:
            return self.note.kind, self.note.title, self.note.body, self.note.status
        return (self.title, self.time) if self.type == "commit" else self.source


class _Threshold:
    """Tells an answer from the best of many chance matches.

    The more there is to search, the better chance does, and the more it means that a word of
    the question occurs nowhere. "Why is the list cached in Redis?" has no answer without Redis.
    """

    def __init__(self, scorer: WordScorer, searched: int) -> None:
        self._size, self._notes = _size(searched), _size(scorer.notes)
        self._history = _size(scorer.documents)
        self._unknown = scorer.unknown_share
        self._unknown_name = scorer.names_something_unknown()

    def passes(self, match: WordMatch, cosine: float | None, *, as_note: bool = False) -> bool:
        size = self._size / 2 if as_note else self._size  # notes are the few among them
        if as_note and match.in_title:
            size = min(size, self._notes)
        name_cost = _UNKNOWN_NAME_COST * self._unknown_name * max(size, 0.5)
        if cosine is None:
            ample = match.evidence >= _AMPLE_EVIDENCE and not self._unknown_name
            doubt = 0 if ample else _UNKNOWN_WORDS_COST * self._unknown
            needed = _COVERAGE[0] + size * (_COVERAGE[1] + doubt) + name_cost
            return match.coverage >= needed * (1 - self._forgiven(match, as_note) * self._unknown)
        # Unknown words cost nothing here: the question may be in another language.
        allowance = _ACROSS_LANGUAGES * (self._unknown > _FOREIGN)
        needed = _LIKENESS[0] + size * (_LIKENESS[1] - allowance) + name_cost
        words = match.score / 2 + _EVIDENCE_WEIGHT * min(match.evidence, _MOST_EVIDENCE)
        return cosine + words >= needed or match.coverage >= _NEARLY_ALL

    def _forgiven(self, match: WordMatch, as_note: bool) -> float:
        """A note or a short history lacks most everyday words, so their absence says little."""
        if self._unknown_name or match.evidence < _LEAST_EVIDENCE:
            return 0
        shortness = 1 - self._history
        return _UNKNOWN_WORDS_FORGIVEN * (shortness + as_note * bool(match.in_title)) / 2


def _size(count: int) -> float:
    """0 up to 30, and 1 from 1,000."""
    return min(max(log10(count + 1) / 1.5 - 1, 0), 1)


def rank(
    db: Connection,
    scorer: WordScorer,
    cosines: Cosines,
    scope: SearchScope,
    near: dict[int, float],
    most: int,
    include_weak: bool,
) -> list[Hit]:
    """Best first. If even the best may be chance, there are none unless weak ones are wanted."""
    closest = {document: max(found.values()) for document, found in cosines.items()}
    candidates = scorer.candidates(scope.selection, most)
    candidates.update(nlargest(max(_CLOSEST, most), closest, key=closest.__getitem__))
    matches = scorer.matches(candidates)
    hits = [Hit(document, *fields) for document, fields in documents.by_id(db, matches).items()]
    hits = _with_notes(hits, scope)
    only = scope.selection.only
    bar = _Threshold(scorer, scorer.documents if only is None else len(only))
    evidence = [(x, (matches[x.document], closest.get(x.document))) for x in hits]
    if not (include_weak or any(bar.passes(*found) for _, found in evidence)):
        # A note needs less, but then it does not vouch for the others.
        hits = [
            hit
            for hit, found in evidence
            if hit.is_written_down and bar.passes(*found, as_note=True)
        ]
    if not hits:
        return []
    for hit in hits:
        likeness = max(closest.get(hit.document, 0) - _UNRELATED, 0)
        hit.score = matches[hit.document].score + _MEANING_WEIGHT * likeness
    least = _SHARE_OF_BEST * max(hit.score for hit in hits)
    for hit in hits:
        if hit.note:
            hit.score *= _NOTE_WEIGHT + _NOTE_TITLE_WEIGHT * matches[hit.document].in_title
        elif hit.type == "document" and not is_retired(documents.status_of_source(db, hit.source)):
            hit.score *= _DOCUMENT_WEIGHT
    hits = [hit for hit in hits if hit.score >= least]
    for hit in hits:
        hit.score *= 1 + _CONTEXT_WEIGHT * near.get(hit.document, 0)
    hits = _of_first_sources(sorted(hits, key=lambda hit: -hit.score), most)
    for hit in hits:
        _choose_passage(db, hit, matches[hit.document], cosines.get(hit.document, {}))
    return hits


def _with_notes(hits: list[Hit], scope: SearchScope) -> list[Hit]:
    origins = {documents.note_origin(hit.source) for hit in hits if hit.type == "note"}
    notes = {scope.source_of(note): note for note in scope.notes(origins)} if origins else {}
    for hit in hits:
        hit.note = notes.get(hit.source)
    return [hit for hit in hits if hit.note or hit.type != "note"]


def _of_first_sources(hits: list[Hit], most: int) -> list[Hit]:
    """Counting sessions and not turns, so that one long session cannot crowd out the rest."""
    sources = set(list(dict.fromkeys(hit.sameness for hit in hits))[:most])
    return [hit for hit in hits if hit.sameness in sources]


def _choose_passage(db: Connection, hit: Hit, match: WordMatch, cosines: dict[int, float]) -> None:
    passages = documents.passages_of(db, hit.document)
    usual = min(cosines.values(), default=0)
    scores = {
        passage: score + cosines.get(passage, usual)
        for passage, score in zip(passages, match.passages, strict=False)
    }
    # A passage that only repeats the title would tell nothing more.
    telling = [passage for passage in scores if len(passages[passage].text) > len(hit.title) + 10]
    if scores:
        _, hit.role, hit.passage = passages[max(telling or scores, key=scores.__getitem__)]
