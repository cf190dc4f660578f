"""Weighs what the words, the meaning and the context say, and leaves out what does not fit."""

import json
from dataclasses import dataclass
from math import log10
from sqlite3 import Connection

from lore_why.notes.model import Note
from lore_why.search.scope import Scope
from lore_why.search.wording import Wording

_TYPE_WEIGHTS = {"note": 1.2, "commit": 1.0, "conversation": 1.0}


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


def rank(db: Connection, wording: Wording, scope: Scope, near: dict[int, float]) -> list[Hit]:
    matches = wording.matches(wording.candidates(scope))
    query = """SELECT search_passages.id, document, type, source, turn, time, title, role, text
               FROM search_passages JOIN search_documents ON search_documents.id = document
               WHERE search_passages.id IN (SELECT value FROM json_each(?))"""
    needed = min(0.2 + 0.08 * log10(wording.passages + 1), 0.5)
    fitting = [passage for passage, match in matches.items() if match.coverage >= needed]
    best: dict[int, Hit] = {}
    for passage, *fields in db.execute(query, (json.dumps(fitting),)):
        hit = Hit(*fields)
        hit.score = matches[passage].score * _TYPE_WEIGHTS[hit.type]
        hit.score *= 1 + 0.5 * near.get(hit.document, 0)
        if hit.document not in best or hit.score > best[hit.document].score:
            best[hit.document] = hit
    return sorted(best.values(), key=lambda hit: -hit.score)
