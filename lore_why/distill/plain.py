"""Drafts notes from what the user plainly said, with no model."""

import re
from collections.abc import Iterator

from lore_parsers.events import Role
from lore_why.distill.material import Material, Message
from lore_why.distill.refusals import refused_file
from lore_why.distill.reply import Candidate
from lore_why.language.rules import sentences, stated_in
from lore_why.language.trailer_keys import Trailer
from lore_why.language.trailers import split_rejected
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_PATH = re.compile(r"(?<![\w./-])[\w.-]+(?:/|\.\w)[\w./-]*")
_TYPED = (Role.PROMPT, Role.QUEUED, Role.FEEDBACK)
_FEWEST_WORDS, _LONGEST_REASON = 4, 400
# Rules for whoever works here. A commit's trailers leave them out, but memory should keep them.
_STANDING = re.compile(
    r"(?i)^never (?:commit|push|run|check in) (?!(?:it|that|this|anything)\b)[^?]{4,200}$"
    r"|^никогда не [^?]{4,200}$|^(?:永远不要|绝对不要|千万不要|禁止)[^?？]{2,120}$"
)
# Most rejections ask a question or change the order of work. These words mark an objection.
_OBJECTION = re.compile(
    r"(?i)\b(?:because|since|instead|rather|otherwise|avoid|never|must|should(?:n['’]t)?|too \w+"
    r"|don['’]?t|do not|can['’]?t|cannot|won['’]t|doesn['’]t|not|no|break|breaks|wrong|use|keep)\b"
    r"|[不别]|потому|нельзя|вместо"
)
_ABOUT_THE_TURN = re.compile(
    r"(?i)\b(?:wait|hang on|first|yet|for now|later|discuss|commit|branch|rebase|PR|worry"
    r"|subagents?|keep going|continue|try again)\b"
)


def plain_candidates(workspace: Workspace, material: Material) -> Iterator[Candidate]:
    for message in material.messages:
        if message.role not in _TYPED:
            continue
        stated = list(_stated(message))
        refused = None
        if message.role == Role.FEEDBACK and (stated or _is_objection(message.text)):
            refused = refused_file(workspace, material.session_id, message)
        for candidate in stated:
            candidate.files = _named(material, candidate.quote) or ([refused] if refused else [])
            yield candidate
        if refused and not stated:
            title = f"An edit to {refused.rpartition('/')[2]}: {shorten(message.text, 140)}"
            body = f"The user rejected the agent's edit and said: {message.text}"
            quote = shorten(message.text, _LONGEST_REASON)
            yield Candidate("rejected-approach", title, body, message, quote, [refused])


def _stated(message: Message) -> Iterator[Candidate]:
    found = set(stated_in(message.text))  # none in a long paste, whatever its sentences say
    for sentence in sentences(message.text):
        stated = found.intersection(stated_in(sentence))
        if not stated and len(message.text) <= _LONGEST_REASON and _STANDING.match(sentence):
            stated = {Trailer("Constraint", sentence.rstrip(".!。"))}
        for key, value in stated:
            title, body = split_rejected(value) if key == "Rejected" else (value, "")
            kind = "rejected-approach" if key == "Rejected" else "constraint"
            yield Candidate(kind, _capitalised(title), _capitalised(body), message, sentence, [])


def _is_objection(text: str) -> bool:
    sized = len(text) <= _LONGEST_REASON and (
        len(text.split()) >= _FEWEST_WORDS or not text.isascii()
    )
    asks = bool(re.search(r"[?？]", text))
    return sized and not asks and bool(_OBJECTION.search(text)) and not _ABOUT_THE_TURN.search(text)


def _named(material: Material, sentence: str) -> list[str]:
    """The paths in a sentence, and the session's files that it calls by name."""
    words = [word.rstrip(".") for word in _PATH.findall(sentence)]
    edited = [path for paths in material.edited.values() for path in paths]
    return [*words, *(path for path in edited if path.rpartition("/")[2] in words)]


def _capitalised(text: str) -> str:
    """An identifier keeps its case."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z'’]+(?: |$)", text) else text
