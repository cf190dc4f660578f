"""Ranks passages by the words that they share with a question."""

import json
from math import log
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.search.scope import Scope
from lore_why.search.tables import state
from lore_why.search.terms import question_terms

_CANDIDATES = 150
_SATURATION = 0.8  # BM25's k1
_LENGTH_EFFECT = 0.4  # BM25's b
_USUAL_TERMS = 70
_TITLE_WEIGHT = 0.6


class Match(NamedTuple):
    score: float  # about 1 if a passage of the usual length has each term once
    coverage: float  # the share of the question that it has, rare terms counting most


class Wording:
    """FTS5 finds candidates. They are scored here: its BM25 has no scale to set a threshold on."""

    def __init__(self, db: Connection, question: str) -> None:
        self._db = db
        self.passages = int(state(db, "passages") or 0)
        self.weights: dict[str, float] = {}
        self._known: list[str] = []
        query = "SELECT max(doc) FROM search_vocabulary WHERE term = ?"
        for term in question_terms(question):
            holders = db.execute(query, (term.text,)).fetchone()[0] or 0
            if holders or not term.optional:
                self.weights[term.text] = term.weight * log(1 + (self.passages + 1) / (holders + 1))
            if holders:
                self._known.append(term.text)

    def candidates(self, scope: Scope) -> list[int]:
        if not self._known:
            return []
        query = """SELECT search_terms.rowid FROM search_terms
                   CROSS JOIN search_passages ON search_passages.id = search_terms.rowid
                   CROSS JOIN search_documents ON search_documents.id = document
                   WHERE search_terms MATCH :terms AND {} ORDER BY bm25(search_terms, 0.5, 1)
                   LIMIT :most"""
        values = {"terms": " OR ".join(f'"{term}"' for term in self._known), "most": _CANDIDATES}
        rows = self._db.execute(query.format(scope.condition), {**scope.values, **values})
        return [row[0] for row in rows]

    def matches(self, passages: list[int]) -> dict[int, Match]:
        query = """SELECT rowid, title, body FROM search_terms
                   WHERE rowid IN (SELECT value FROM json_each(?))"""
        rows = self._db.execute(query, (json.dumps(passages),))
        return {passage: self._match(title.split(), body.split()) for passage, title, body in rows}

    def _match(self, title: list[str], body: list[str]) -> Match:
        damping = _SATURATION * (1 + _LENGTH_EFFECT * (len(body) / _USUAL_TERMS - 1))
        score = covered = 0.0
        for term in self.weights.keys() & {*title, *body}:
            count = body.count(term) + _TITLE_WEIGHT * (term in title)
            score += self.weights[term] * count * (1 + _SATURATION) / (count + damping)
            covered += self.weights[term]
        total = sum(self.weights.values()) or 1
        return Match(score / total, covered / total)
