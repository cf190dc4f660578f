"""What a user said against some code."""

import re
from sqlite3 import Connection

from lore_why.explain.assent import substance
from lore_why.explain.excerpts import Excerpt
from lore_why.explain.explanation import explain
from lore_why.explain.gist import gist
from lore_why.explain.topic import terms
from lore_why.language.words import sentences_of
from lore_why.store.edits import edit_facts
from lore_why.store.steps import next_from_user

_WANTS_IT_GONE = re.compile(
    r"(?i)\b(?:remove|delete|drop|revert|undo|get rid of|(?:take|rip|back) .{0,60}out"
    r"|(?:don['’]?t|do not|never) (?:want|need|use|add|log|call|cache|retry)"
    r"|no need (?:for|to)|stop \w+ing)\b"
    r"|删除|删掉|去掉|移除|不要"
)
_TIDYING = re.compile(
    r"(?i)\b(?:unused|dead code|duplicat\w+|lint\w*|for now|temporar\w+|debug\w*)\b"
)
_BRIEF = 200  # characters, in which a request is about nothing but this
_FEWEST_WORDS = 2


def to_refusal(db: Connection, session_id: str, seq: int) -> list[Excerpt]:
    """The reason given with a rejection, or the message that came straight after it."""
    step = next_from_user(db, session_id, seq)
    if not step or substance(step.text) < _FEWEST_WORDS:
        return []
    return [Excerpt("user", gist(step.text), "correction", step.turn)]


def to_removal(db: Connection, edit_id: str, path: str, lines: list[str]) -> list[Excerpt]:
    told, own = explain(db, edit_id, path, lines), terms("\n".join(lines))
    request = Excerpt("user", told.prompt, "request", edit_facts(db, edit_id).turn)
    for said in (request, *(x for x in told.excerpts if x.role == "user")):
        for sentence in sentences_of(said.text):
            is_about_it = len(said.text) < _BRIEF or own & terms(sentence)
            if _WANTS_IT_GONE.search(sentence) and is_about_it and not _TIDYING.search(sentence):
                because = told.because
                return [said, because] if because and because.text != said.text else [said]
    return []
