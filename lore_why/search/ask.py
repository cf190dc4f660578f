"""Answers a question from notes, conversations and commits."""

import os
import shlex
import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from lore_why.errors import LoreError
from lore_why.notes.model import KINDS
from lore_why.search import rejections, survival
from lore_why.search.freshness import bring_up_to_date
from lore_why.search.meaning.setup import Mode, encoder_for
from lore_why.search.presenting import present
from lore_why.search.ranking import Hit, rank
from lore_why.search.results import TYPES, Answer, Result
from lore_why.search.scope import Filters, SearchScope
from lore_why.search.word_scores import WordScorer
from lore_why.store.workspace import Workspace
from lore_why.text import count, printable

if TYPE_CHECKING:
    from lore_why.search.meaning.comparison import Meaning

__all__ = ["Answer", "Result", "ask"]

DEFAULT_LIMIT = 5
_LIST_LIMIT, _REJECTIONS_LIMIT = 50, 15
_LONGEST_QUESTION = 2000
_EMBEDDING_SECONDS = 1.0
_SPARE_HITS = 15  # survival can lift these above the limit


def ask(
    workspace: Workspace,
    question: str = "",
    *,
    file: str | None = None,
    anchor: str | None = None,
    context: Sequence[str] = (),
    entity: str | None = None,
    kind: str | None = None,
    types: Collection[str] = TYPES,
    drafts: bool = False,
    archived: bool = False,
    include_superseded: bool = False,
    include_weak: bool = False,
    as_of: str | None = None,
    limit: int | None = None,
    embeddings: Mode = "ready",
    announce: Callable[[str], None] = lambda _: None,
) -> Answer:
    """Paths and anchors are spelled from the root. Without a question, notes are listed.

    `anchor`, `entity` and `kind` select among notes. The limit is five for a question and fifty
    for a list. By default nothing is downloaded; `announce` hears of slow steps in other modes.
    """
    if kind is not None and kind not in KINDS:
        raise LoreError(f"{kind} is not a kind of note; use one of {', '.join(KINDS)}.", "invalid")
    if limit is not None and limit < 1:
        raise LoreError("The limit must be 1 or more.", "invalid")
    question = printable(" ".join(question.split()))[:_LONGEST_QUESTION]
    extra = {"draft": drafts, "archived": archived, "superseded": include_superseded}
    statuses = ["active", *(status for status, wanted in extra.items() if wanted)]
    answer = Answer(question, [])
    bring_up_to_date(workspace, answer.warnings)
    scope = SearchScope(workspace, Filters(file, anchor, entity, kind, types, statuses, as_of))
    if entity and not scope.selection.only:
        from lore_why.notes.entities import get_entity

        get_entity(workspace, entity)  # refuses a name that nothing has
    near = scope.nearness(context)
    weights: dict[str, float] = {}
    topic = None if kind or anchor or entity else rejections.asked_topic(question)
    if topic is not None:
        limit, hits = limit or _REJECTIONS_LIMIT, _rejected(scope, topic)
    elif question:
        scorer = WordScorer(workspace.db, question)
        limit, cosines = limit or DEFAULT_LIMIT, {}
        if scorer.weights() and (meaning := _meaning(workspace, answer, embeddings, announce)):
            scorer.widen(meaning.related_terms(question))
            cosines = meaning.cosines(question, scope.selection)
        found = rank(workspace.db, scorer, cosines, scope, near, limit + _SPARE_HITS, include_weak)
        hits, weights = _by_survival(found, scope, answer), scorer.weights()
        answer.unknown_words = [] if hits else scorer.unknown_words()
    else:
        limit, hits = limit or _LIST_LIMIT, _listing(scope, near if context else None)
        survival.mark(scope.note_tables, hits[:limit], answer.warnings)
    results = (present(workspace.db, hit, weights) for hit in hits[:limit])
    answer.results = [result for result in results if result]
    answer.more = len(hits[limit:])
    return answer


def merged(question: str, answers: dict[str, Answer], limit: int | None) -> Answer:
    """Of several repositories, by path. What two clones have in common is told once."""
    whole = Answer(question, [], more=sum(answer.more for answer in answers.values()))
    for repo, answer in answers.items():
        whole.warnings += [f"{repo}: {warning}" for warning in answer.warnings]
        whole.mode = answer.mode if answer.mode != "text" else whole.mode
        for result in answer.results:
            result.repo = repo
            if result.type == "document":  # its command is its path
                result.command = os.path.join(repo, result.command)
            else:
                result.command += f" --repo {shlex.quote(repo)}"
    results = (result for answer in answers.values() for result in answer.results)
    distinct: dict[object, Result] = {}
    for result in sorted(results, key=lambda result: -result.score):
        distinct.setdefault((result.type, result.id, result.text), result)
    most = limit or max(DEFAULT_LIMIT, *(len(x.results) for x in answers.values()), 0)
    whole.results = list(distinct.values())[:most]
    whole.more += len(distinct) - len(whole.results)
    return whole


def _meaning(
    workspace: Workspace, answer: Answer, mode: Mode, announce: Callable[[str], None]
) -> "Meaning | None":
    encoder = encoder_for(workspace, mode, answer.warnings, announce)
    if not encoder:
        return None
    from lore_why.search.meaning.comparison import Meaning

    meaning = Meaning(workspace, encoder)
    try:
        meaning.embed_new_text(_EMBEDDING_SECONDS if mode == "ready" else None, announce)
    except (OSError, sqlite3.OperationalError) as error:
        answer.warnings.append(f"Vectors cannot be kept beside the index ({error}).")
    if meaning.missing:
        waiting = count(meaning.missing, "text")
        answer.warnings.append(
            f"Meaning was compared without {waiting}; `lore ask` embeds the rest."
        )
    answer.mode = "embeddings"
    return meaning


def _by_survival(hits: list[Hit], scope: SearchScope, answer: Answer) -> list[Hit]:
    """Of a session its best turn, and of a message that several commits repeat, one."""
    survival.mark(scope.note_tables, hits, answer.warnings)
    for hit in hits:
        hit.score *= survival.weight(hit.survival)
    distinct: dict[object, Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, -hit.time, hit.source)):
        distinct.setdefault(hit.sameness, hit)
    return list(distinct.values())


def _rejected(scope: SearchScope, topic: str) -> list[Hit]:
    notes = [x for x in _listing(scope, None) if x.note and x.note.kind == "rejected-approach"]
    others = {
        hit.sameness: hit
        for hit in reversed(rejections.about([*rejections.beyond_notes(scope)], topic))
    }
    return [*rejections.about(notes, topic), *reversed(others.values())]


def _listing(scope: SearchScope, near: dict[int, float] | None) -> list[Hit]:
    """Constraints first, and with a context only the notes that are near it, nearest first."""
    notes = scope.notes() if "note" in scope.filters.types else []
    notes.sort(key=lambda x: (x.kind != "constraint", x.kind == "decision", bool(x.commit)))
    documents = scope.documents_of(notes)
    hits: dict[object, Hit] = {}
    for note in notes:
        source = scope.source_of(note)
        hit = Hit(documents.get(source, 0), "note", source, 0, 0, note.title, passage=note.body)
        hit.note, hit.score = note, (near or {}).get(hit.document, 0)
        if near is None or hit.score:
            hits.setdefault(hit.sameness, hit)
    return sorted(hits.values(), key=lambda hit: -hit.score)
