"""Shortens a long request or task to the part that says what is wanted."""

import re
from functools import lru_cache

from lore_why.explain.passages import Passage, elide, is_code, join, split
from lore_why.text import shorten

WHOLE = 600  # a request up to this long is given as it was typed

_PERSONA = r"(?:Your name is|You are (?:an?|the|[A-Z]\w+,)|You're an?|Act as) "
_PURPOSE = r"context|problem|goal|why|background|motivation|summary|overview|objective|root cause"
_ASSIGNMENT = r"(?:your |user |the )?(?:tasks?|request|prompt|goal|objective|assignment)$"
_PASTED_COMMENT = re.compile(r"\A\s*\S+\s+Comment on lines? [+-]?\d")
_HANDOVER = r"(?:please )?implement (?:the following|this) plan"


def is_plan(text: str) -> bool:
    return re.match(_HANDOVER, text, re.IGNORECASE) is not None


def is_standing(text: str) -> bool:
    """Whether it is a role and rules that a script sends each time, with the work at the end."""
    first = re.search(r"^[^#\s].*", text[:WHOLE], re.MULTILINE)
    return first is not None and re.match(_PERSONA, first[0].replace("**", "")) is not None


@lru_cache(maxsize=256)
def gist(text: str, limit: int = WHOLE) -> str:
    if len(text) <= limit:
        return " ".join(text.split())
    passages = [each for each in split(text) if each.text]
    if not passages:
        return shorten(text, limit)
    room = limit * 3 // 5
    if is_plan(text) or text.startswith("# ") or is_standing(text):
        return shorten(_of_document(text, passages), room)
    # A review comment copied from its page starts with the file's name and the code.
    if _PASTED_COMMENT.search(text[:WHOLE]):
        passages = [each for each in passages if _is_comment(each.text)] or passages
    opening = _opening(passages, room)
    # What someone types around a pasted log or review comment comes first or last.
    *_, above, last = map(str.strip, ["", *text.rstrip().split("\n")])
    is_apart = not _is_typed(above) and (not passages[-1].heading or last.endswith("?"))
    if _is_typed(last) and is_apart and last[:40] not in opening:
        return elide(shorten(opening, max(room - len(last), room // 2)), last)
    return shorten(opening, room)


def _of_document(text: str, passages: list[Passage]) -> str:
    if is_standing(text):
        work = [each for each in passages if re.match(_ASSIGNMENT, each.heading, re.IGNORECASE)]
        if work or passages[0].heading:
            return _opening(work or passages[-1:], WHOLE)
        return _opening(passages[1:] or passages, WHOLE)
    title = re.search(r"^\s*#+ (?:Plan: )?(.+)", text, re.MULTILINE)
    body = passages[1:] if is_plan(text) and len(passages) > 1 else passages
    purpose = [each for each in body if re.match(_PURPOSE, each.heading, re.IGNORECASE)]
    named = f"{title[1].strip().rstrip('.')}. " if title else ""
    return f"{'Implement the plan: ' * is_plan(text)}{named}{_opening(purpose or body, WHOLE)}"


def _opening(passages: list[Passage], limit: int) -> str:
    text = ""
    for passage in passages:
        text = join(text, passage.text)
        if len(text) > limit:
            break
    return text


def _is_comment(text: str) -> bool:
    is_marked = text.startswith(("//", "/*", "#")) or _PASTED_COMMENT.match(text)
    return not (is_marked or is_code(text)) and len(text.split()) > 3


def _is_typed(line: str) -> bool:
    words = line.split()
    ordinary = sum(bool(re.fullmatch(r"[^\W\d_]+(?:['’]\w+)?[,.?!:]*", word)) for word in words)
    is_sentence = len(words) >= 3 and ordinary >= 0.75 * len(words) and line[0].isalpha()
    return is_sentence and len(line) <= 240
