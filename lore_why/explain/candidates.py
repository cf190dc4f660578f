"""Every passage that could be the reason for an edit, and where it stands to that edit."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from lore_why.explain.excerpts import LIMIT
from lore_why.explain.passages import Passage, is_code, split
from lore_why.language.words import sentences_of
from lore_why.store.steps import Step
from lore_why.text import shorten

_HEADING_CHARS = 70
_MAX_CHARS = 160_000  # of a conversation, the nearest first
_MARKUP = re.compile(r"<!--.*?-->|</?(?:h\d|sub|sup|details|summary|p|b|br|img|a)\b[^<>]{0,500}>")


@dataclass(slots=True, frozen=True)
class Placed:
    """A message near an edit."""

    step: Step
    turns: int  # before the edit's own; -1 for a later one
    is_after: bool
    messages: int  # between it and the edit
    edits: int  # between it and the edit
    ends_turn: bool = False


@dataclass(slots=True, frozen=True)
class Quotable:
    """Whole sentences of one passage, or else it shows its cut."""

    text: str
    setting: str  # the heading, the rest of the paragraph and the code below it
    label: str  # the number by which a user can choose it
    position: int  # in its message
    is_item: bool
    wordiness: float


def placed(steps: Iterable[Step], edit: Step, *, is_after: bool) -> Iterator[Placed]:
    """`steps` lead away from the edit."""
    messages = edits = size = turns = 0
    turn, has_reply = (edit.session_id, edit.turn), is_after
    for step in steps:
        if (step.session_id, step.turn) != turn:
            turn, has_reply = (step.session_id, step.turn), False
            turns = -1 if is_after else turns + 1
        if step.role == "edit":
            edits += 1
            continue
        ends_turn = step.role == "reply" and turns > 0 and not has_reply
        has_reply |= step.role == "reply"
        # Beyond the budget only what the user said and was told still counts.
        if size < _MAX_CHARS or ends_turn or step.role in ("prompt", "plan", "task"):
            size += len(step.text)
            yield Placed(step, turns, is_after, messages, edits, ends_turn)
        messages += 1


@lru_cache(maxsize=1024)
def quotables(text: str, by_line: bool = False) -> list[Quotable]:
    """Callers share the result. Short neighbours under one heading are quoted together."""
    passages = split(_MARKUP.sub("", text.replace("\n", "\n\n") if by_line else text))
    found: list[Quotable] = []
    for passage in _joined(passages):
        heading = passage.heading if _is_telling(passage.heading) else ""
        lead = f"{shorten(heading, _HEADING_CHARS).rstrip('.')}: " if heading else ""
        for number, words in enumerate(_windows(passage.text, LIMIT - len(lead))):
            quoted = _with_its_cut(lead * (number == 0) + words)
            facts = passage.label, len(found), passage.is_item, passage.wordiness
            if by_line or not is_code(words):
                found.append(Quotable(quoted, passage.whole, *facts))
    return found


def _joined(passages: list[Passage]) -> Iterator[Passage]:
    held: Passage | None = None
    for passage in passages:
        fits = held and len(held.heading[:_HEADING_CHARS] + held.text + passage.text) < LIMIT - 5
        is_option = any(each and each.is_item and each.label for each in (held, passage))
        is_apart = held and (passage.heading != held.heading or is_option)
        if held and fits and not is_apart:
            joint = "" if not held.text else " " if held.text[-1] in ".:;!?…。" else "; "
            text = f"{held.text}{joint}{passage.text}"
            held = Passage(held.heading, text, held.is_item, held.code + passage.code)
            continue
        if held and held.text:
            yield held
        held = passage
    if held and held.text:
        yield held


def _windows(text: str, room: int) -> Iterator[str]:
    if len(text) <= room:
        yield text
        return
    window = ""
    for sentence in sentences_of(text.replace("; ", ";\n")):
        if window and len(window) + len(sentence) >= room:
            yield window
            window, room = "", LIMIT
        window = f"{window} {sentence}".lstrip()
        while len(window) > room:
            yield (start := shorten(window, room))
            window, room = "…" + " ".join(window.split())[len(start) - 1 :].lstrip(" ,;:"), LIMIT
    yield window


def _with_its_cut(text: str) -> str:
    """Words that introduce code or a list, or go on in the next window, are not an end."""
    return f"{text.rstrip(':;,')}…" if text[-1:] in ":;," else text


def _is_telling(heading: str) -> bool:
    generic = (
        r"(?:summary|context|overview|changes?(?: made)?|what changed|details|description"
        r"|comment(?: on .*)?)?"
    )
    return re.fullmatch(generic, heading, re.IGNORECASE) is None
