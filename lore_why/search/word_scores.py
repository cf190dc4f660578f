"""Scores documents by the words that they share with a question."""

from collections import Counter
from math import log
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.search.tables.documents import Selection, document_counts
from lore_why.search.tables.terms import best_documents, holder_count, longer_terms, stored_terms
from lore_why.search.terms import Term, names_in, question_terms, telling_words, terms_of

_CANDIDATES = 80
_SATURATION = 0.8  # BM25's k1
_TITLE_WEIGHT = 0.6
_NOTE_TITLE_WEIGHT = 2.0  # it states the note's point, which a conversation would repeat
_KIN_LIKENESS = 0.8
_SHORTEST_KIN, _LONGEST_ENDING = 5, 2
_LONE_LETTER = 0.4  # in Chinese, mostly grammar or a piece of a word
# The usual number of terms, and BM25's b.
_PASSAGE = 70, 0.4
_DOCUMENT = 200, 0.6


class Concept(NamedTuple):
    """A word of the question, and how well each term stands for it."""

    weight: float
    terms: dict[str, float]


class WordMatch(NamedTuple):
    score: float  # about 1 for a text of the usual length that has each term once
    coverage: float  # the share of the question in its best passage, rare terms counting most
    evidence: float  # the same as an amount: 1 is worth a word that no other text has
    in_title: float  # the share of the question in a note's title
    passages: list[float]  # the score of each


class WordScorer:
    """FTS5 finds candidates. They are scored here: its BM25 has no scale to set a threshold on."""

    def __init__(self, db: Connection, question: str) -> None:
        self._db, self._question = db, question
        self._holders: dict[str, int] = {}
        self.documents, self.notes = document_counts(db)
        literal = [
            self._concept(term)
            for term in question_terms(question)
            if self._count(term.text) or not term.optional
        ]
        self._readings = [literal] if literal else []
        unknown = (x.weight for x in literal if not any(map(self._count, x.terms)))
        self.unknown_share = sum(unknown) / (sum(x.weight for x in literal) or 1)

    def widen(self, related: dict[str, dict[str, float]]) -> None:
        """Also read each word of the question as any of the terms that mean much the same."""
        reading = []
        for word, likeness in related.items():
            terms = {term: like for term, like in likeness.items() if self._count(term)}
            own = terms_of(word).partition(" ")[0]
            if holders := self._count(own):
                terms[own] = 1
                weight = self._rarity(holders)
            else:  # as rare as its likeliest translations together
                best = max(terms.values(), default=1)
                pooled = (self._count(x) * (like / best) ** 4 for x, like in terms.items())
                weight = self._rarity(sum(pooled))
            for term in terms:  # a common synonym says less than the rare word would
                terms[term] *= min(1, self._rarity(self._count(term)) / weight)
            reading.append(Concept(weight * (_LONE_LETTER if len(word) == 1 else 1), terms))
        self._readings += [reading] if reading else []

    def weights(self) -> dict[str, float]:
        concepts = (concept for reading in reversed(self._readings) for concept in reading)
        return {term: x.weight * like for x in concepts for term, like in x.terms.items()}

    def unknown_words(self) -> list[str]:
        words = dict.fromkeys(telling_words(self._question))
        return [x for x in words if not any(map(self._is_known, terms_of(x).split()))][:10]

    def names_something_unknown(self) -> bool:
        return not set(names_in(self._question)).isdisjoint(self.unknown_words())

    def candidates(self, selection: Selection, most: int) -> set[int]:
        limit = min(max(_CANDIDATES, 2 * most), 10**6)
        found: set[int] = set()
        for reading in self._readings:
            if terms := sorted({term for x in reading for term in x.terms if self._count(term)}):
                found.update(best_documents(self._db, terms, selection, _TITLE_WEIGHT, limit))
        return found

    def matches(self, documents: set[int]) -> dict[int, WordMatch]:
        wanted = self.weights().__contains__
        matches = {}
        for stored in stored_terms(self._db, documents):
            heading = dict.fromkeys(filter(wanted, stored.title + stored.keywords), _TITLE_WEIGHT)
            if stored.is_note:
                heading |= dict.fromkeys(filter(wanted, stored.title), _NOTE_TITLE_WEIGHT)
            passages = [(Counter(filter(wanted, terms)), len(terms)) for terms in stored.passages]
            found = (_match(x, heading, passages, self._rarity(0)) for x in self._readings)
            matches[stored.document] = max(found)
        return matches

    def _concept(self, term: Term) -> Concept:
        is_scarce = not term.optional and self._count(term.text) < _CANDIDATES
        kin = self._kin(term.text) if is_scarce else []
        rarity = self._rarity(self._count(term.text) or sum(map(self._count, kin)))
        terms = {x: _KIN_LIKENESS * min(1, self._rarity(self._count(x)) / rarity) for x in kin}
        return Concept(term.weight * rarity, {term.text: 1, **terms})

    def _is_known(self, term: str) -> bool:
        return bool(self._count(term) or self._kin(term))

    def _kin(self, term: str) -> list[str]:
        """Stems that differ by an ending which the stemmer leaves: config and configur(ation)."""
        if len(term) < _SHORTEST_KIN or not term.isalpha():
            return []
        longer = longer_terms(self._db, term, len(term) + _LONGEST_ENDING)
        self._holders |= longer
        lengths = range(max(_SHORTEST_KIN, len(term) - _LONGEST_ENDING), len(term))
        return [*filter(str.isalpha, longer), *filter(self._count, (term[:n] for n in lengths))]

    def _count(self, term: str) -> int:
        if term not in self._holders:
            self._holders[term] = holder_count(self._db, term)
        return self._holders[term]

    def _rarity(self, holders: float) -> float:
        return log(1 + (self.documents + 1) / (holders + 1))


def _match(
    reading: list[Concept],
    heading: dict[str, float],
    passages: list[tuple[Counter[str], int]],
    rarest: float,
) -> WordMatch:
    """Half for the best passage, and half for the whole, where the words may lie far apart."""
    whole: dict[str, int] = {}
    scores = []
    for counts, length in passages:
        for term, count in counts.items():
            whole[term] = whole.get(term, 0) + count
        scores.append(_bm25(reading, heading, counts, length, _PASSAGE) if counts else (0, 0))
    overall, _ = _bm25(reading, heading, whole, sum(length for _, length in passages), _DOCUMENT)
    best, covered = max(scores) if whole else _bm25(reading, heading, {}, 0, _PASSAGE)
    stated = {term: weight for term, weight in heading.items() if weight == _NOTE_TITLE_WEIGHT}
    in_title = _bm25(reading, stated, {}, 0, _PASSAGE)[1] if stated else 0
    coverage = max(covered, *(share for _, share in scores))
    evidence = coverage * sum(x.weight for x in reading) / rarest
    by_passage = [score for score, _ in scores]
    return WordMatch((best + overall) / 2, coverage, evidence, in_title, by_passage)


def _bm25(
    reading: list[Concept],
    heading: dict[str, float],
    counts: dict[str, int],
    length: int,
    norm: tuple[int, float],
) -> tuple[float, float]:
    """The score, and the share of the question that the text has."""
    usual_length, length_effect = norm
    damping = _SATURATION * (1 + length_effect * (length / usual_length - 1))
    score = covered = total = 0.0
    for weight, terms in reading:
        best = likest = 0.0
        for term, like in terms.items():
            if count := counts.get(term, 0) + heading.get(term, 0):
                best = max(best, like * count * (1 + _SATURATION) / (count + damping))
                likest = max(likest, like)
        score, covered, total = score + weight * best, covered + weight * likest, total + weight
    return score / total, covered / total
