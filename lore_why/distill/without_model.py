"""Drafts notes from what the user plainly said, with no model."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lore_parsers.events import Message, Role
from lore_parsers.registry import AGENTS, load_agent
from lore_why.distill.material import Material, NumberedMessage
from lore_why.distill.reply import Candidate
from lore_why.git.history import read_refs
from lore_why.language.rules import Statement, is_question, stated_in
from lore_why.language.words import capitalised
from lore_why.scan.checkouts import Checkouts
from lore_why.store.archive import Archive, DamagedArchiveError, slug
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_PATH = re.compile(r"(?<![\w./-])[\w.-]+(?:/|\.\w)[\w./-]*")
_TYPED = (Role.PROMPT, Role.QUEUED, Role.FEEDBACK)
_FEWEST_WORDS, _LONGEST_REASON = 4, 400
# Most rejections ask a question or change the order of work. These words mark an objection.
_OBJECTION = re.compile(
    r"(?i)\b(?:because|since|instead|rather|otherwise|avoid|never|must|should(?:n['’]t)?|too \w+"
    r"|don['’]?t|do not|can['’]?t|cannot|won['’]t|doesn['’]t|not|no|break|breaks|wrong|use|keep)\b"
    r"|[不别]|потому|нельзя|вместо"
)
_OWN_WORDS = 500  # characters; a longer message of several lines is mostly pasted
_WE = re.compile(r"(?i)\b(?:we|i|let['’]?s|from now on|going forward)\b")
_ERROR = re.compile(r"(?i)^(?:\w*error|fatal|warning|panic)\b|\w\.\w+:\d+")
# "Don't slice, just log it" is about the code at hand. A reason or a reach makes a rule of it.
_DONT = re.compile(r"(?i)(?:don['’]?t|do not) ")
_GENERAL = re.compile(
    r"(?i)\b(?:ever|any\w*|all|every\w*|always|never|again|because|since|otherwise|so|unless|without"
    r"|when|until|directly (?:in|from|to))\b|: |[—–]| - (?:it|that|they|we)\b|\w/|\.\w+\b"
)
_FOR_THE_RULE_FILE = re.compile(
    r"(?i)^(?:add|update|put|write|note)\b.{0,30}\.md\b.{0,20}?(?: that|:) "
)
_ABOUT_THE_TURN = re.compile(
    r"(?i)\b(?:wait|hang on|first|yet|for now|later|discuss|commit|branch|rebase|PR|worry"
    r"|subagents?|keep going|continue|try again)\b"
)


def plain_candidates(workspace: Workspace, material: Material) -> Iterator[Candidate]:
    for message in material.messages:
        if message.role not in _TYPED:
            continue
        stated = [x for x in stated_in(message.text) if _lasts(x, message)]
        refused = None
        if message.role == Role.FEEDBACK and (stated or _is_objection(message.text)):
            refused = _refused_file(workspace, material.session_id, message)
        for kind, sentence, subject, reason in stated:
            files = _named(material, sentence) or ([refused] if refused else [])
            title, body = capitalised(_FOR_THE_RULE_FILE.sub("", subject)), capitalised(reason)
            yield Candidate(kind, title, body, message, sentence, files)
        if refused and not stated:
            title = f"An edit to {refused.rpartition('/')[2]}: {shorten(message.text, 140)}"
            body = f"The user rejected the agent's edit and said: {message.text}"
            quote = shorten(message.text, _LONGEST_REASON)
            yield Candidate("rejected-approach", title, body, message, quote, [refused])


def _lasts(statement: Statement, message: NumberedMessage) -> bool:
    """Whether it is the user's own, and still means something once this turn is over."""
    sentence = statement.sentence
    if sentence.count('"') % 2 or sentence.lstrip("*_")[:1] in '"“' or _ERROR.search(sentence):
        return False
    if len(message.text) > _OWN_WORDS and "\n" in message.text and not _WE.search(sentence):
        return False
    is_bare_order = statement.kind == "constraint" and _DONT.match(sentence)
    return not is_bare_order or message.role == Role.FEEDBACK or bool(_GENERAL.search(sentence))


def _is_objection(text: str) -> bool:
    is_brief = text.isascii() and len(text.split()) < _FEWEST_WORDS
    if is_brief or len(text) > _LONGEST_REASON or is_question(text):
        return False
    return bool(_OBJECTION.search(text)) and not _ABOUT_THE_TURN.search(text)


def _named(material: Material, sentence: str) -> list[str]:
    """The paths in a sentence, and the session's files that it calls by name."""
    words = [word.rstrip(".") for word in _PATH.findall(sentence)]
    edited = [path for paths in material.edited.values() for path in paths]
    return [*words, *(path for path in edited if path.rpartition("/")[2] in words)]


def _refused_file(workspace: Workspace, session_id: str, feedback: NumberedMessage) -> str | None:
    """From the archive, since the index has only the edits that were made.

    None if what the user rejected was a command, a plan or a file outside the repository.
    """
    archive = Archive(workspace.private_folder)
    for name in archive.listing().get(slug(session_id), ()):
        with suppress(DamagedArchiveError):
            if (agent := archive.header(name).agent) not in AGENTS:
                continue
            for event in load_agent(agent).parse(archive.records(name), session_id):
                if isinstance(event, Message) and _is_refusal(event, feedback):
                    checkouts = Checkouts(workspace, read_refs(workspace.repo))
                    return checkouts.locate(event.refused_path)
    return None


def _is_refusal(event: Message, feedback: NumberedMessage) -> bool:
    same = event.key == feedback.key if feedback.key else event.text == feedback.text
    return same and bool(event.refused_path)
