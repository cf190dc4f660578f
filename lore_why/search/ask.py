"""Answers a question from notes, conversations and commits."""

from collections.abc import Collection, Sequence
from typing import Literal

from lore_why.errors import LoreError
from lore_why.notes.model import KINDS
from lore_why.queries.freshness import ensure_scanned
from lore_why.search.presenting import present
from lore_why.search.ranking import Hit, rank
from lore_why.search.results import TYPES, Answer, Result
from lore_why.search.scope import Filters, Scope
from lore_why.search.tables import bring_up_to_date
from lore_why.search.wording import Wording
from lore_why.text import printable
from lore_why.workspace import Workspace

__all__ = ["Answer", "Result", "ask"]

DEFAULT_LIMIT = 5
_LONGEST_QUESTION = 2000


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
    as_of: str | None = None,
    limit: int | None = None,
    embeddings: Literal["off", "ready"] = "ready",
) -> Answer:
    """Paths and anchors are spelled from the root. Without a question, notes are listed.

    `anchor`, `entity` and `kind` select among notes. The limit is five for a question, and none
    for a list. Nothing is downloaded here: meaning is compared if the model is already at hand.
    """
    if kind is not None and kind not in KINDS:
        raise LoreError(f"{kind} is not a kind of note; use one of {', '.join(KINDS)}.")
    if limit is not None and limit < 1:
        raise LoreError("The limit must be 1 or more.")
    question = printable(question).strip()[:_LONGEST_QUESTION]
    extra = {"draft": drafts, "archived": archived, "superseded": include_superseded}
    statuses = ["active", *(status for status, wanted in extra.items() if wanted)]
    answer = Answer(question, [])
    ensure_scanned(workspace)
    bring_up_to_date(workspace, answer.warnings)
    scope = Scope(workspace, Filters(file, anchor, entity, kind, types, statuses, as_of))
    weights: dict[str, float] = {}
    if question:
        wording = Wording(workspace.db, question)
        weights, limit = wording.weights, limit or DEFAULT_LIMIT
        hits = _with_notes(rank(workspace.db, wording, scope, scope.nearness(context)), scope)
    else:
        hits = [Hit(0, "note", "", 0, 0, x.title, "", x.body, note=x) for x in scope.notes()]
    results = (present(workspace.db, hit, weights) for hit in hits[:limit])
    answer.results = [result for result in results if result]
    answer.more = len(hits[limit:]) if limit else 0
    return answer


def _with_notes(hits: list[Hit], scope: Scope) -> list[Hit]:
    origins = {hit.source.split("\n", 2)[2] for hit in hits if hit.type == "note"}
    notes = {scope.source_of(note): note for note in scope.notes(origins)} if origins else {}
    for hit in hits:
        hit.note = notes.get(hit.source)
    return [hit for hit in hits if hit.note or hit.type != "note"]
