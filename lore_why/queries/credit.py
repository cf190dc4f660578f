"""An attribution as answers give it: who wrote the lines, how sure that is, and why."""

from dataclasses import dataclass
from sqlite3 import Connection

from lore_matcher.model import FLOOR_LINES, Attribution, Method
from lore_why.explain.excerpts import Excerpt
from lore_why.explain.explanation import explain
from lore_why.store.attributions import tier
from lore_why.store.edits import edit_facts
from lore_why.text import count, iso_time

_METHODS = {
    Method.EXACT: "its edit has this text",
    Method.WRAPPED: "its edit has this text, wrapped differently",
    Method.SUBSTITUTED: "its search and replace gives it",
    Method.FUZZY: "its edit has nearly this text",
    Method.MOVED: "it wrote this text to another file",
}


@dataclass(slots=True)
class Credit:
    session_id: str
    agent: str
    confidence: float
    tier: str
    via: str
    prompt: str
    excerpts: list[Excerpt]
    turn: int
    date: str  # of the edit
    evidence: str
    model: str
    title: str  # of the session
    subagent: bool
    shared_by: str | None  # the teammate whose session it is


def credit(db: Connection, run: Attribution, code: list[str]) -> Credit:
    edit = edit_facts(db, run.edit_id)
    explanation = explain(db, run.edit_id, run.path, code)
    return Credit(
        session_id=run.session_id,
        agent=edit.agent,
        confidence=run.confidence,
        tier=tier(run.confidence),
        via=run.via,
        prompt=explanation.prompt,
        excerpts=explanation.excerpts,
        turn=edit.turn,
        date=iso_time(edit.time),
        evidence=evidence(run),
        model=edit.model,
        title=edit.title,
        subagent=bool(edit.thread),
        shared_by=edit.shared_by or None,
    )


def evidence(run: Attribution) -> str:
    found = _METHODS[Method(run.method)]
    if run.via == "sha":
        return f"the session made the commit, and {found}"
    only = "only " if run.shared < FLOOR_LINES else ""
    return f"{found}; {only}{count(run.shared, 'distinctive line')} in common"
