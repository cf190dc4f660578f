"""The words by which a request is given: its gist, or the part that is about an edit."""

import re

from lore_why.explain.assent import substance
from lore_why.explain.gist import WHOLE, gist
from lore_why.explain.passages import elide
from lore_why.explain.request import FoundRequest, Turns
from lore_why.explain.topic import Topic
from lore_why.store.steps import Step
from lore_why.text import shorten

_COMMENT = re.compile(r"(?m)^## Comment(?: on (.*))?\n")
_POINTS_AT_FILE = 6  # words, at most, in a request that only hands over a document


def request_text(turns: Turns, request: FoundRequest, topic: Topic) -> str:
    if not (message := request.message):
        return ""
    if "## Comment" in message.text and _COMMENT.search(message.text):
        return _of_comments(message.text, topic)
    turn = turns.get(request.back)
    if turn and (attached := handed_over(message, turn.having("document"))):
        return elide(shorten(message.text, WHOLE // 4), gist(attached.text))
    return gist(message.text)


def handed_over(message: Step, documents: list[Step]) -> Step | None:
    """The plan or pasted text that a short message stands for. `documents` has the latest first."""
    if substance(message.text) > _POINTS_AT_FILE:
        return None
    for document in reversed(documents):
        name = re.split(r"[/\\]", document.about)[-1]
        if name and (name in message.text or "attachments" in document.about):
            return document
    return None


def _of_comments(text: str, topic: Topic) -> str:
    """Of the review comments that a user passed on, the one about this code."""
    typed, *rest = _COMMENT.split(text)
    comments = list(zip(rest[::2], rest[1::2], strict=True))
    scores = topic.scores(f"{place or ''} {body[:1500]}" for place, body in comments)
    body = comments[scores.index(max(scores))][1].strip().replace("**", "")
    return elide(shorten(typed, WHOLE // 4), gist(body)) if typed.strip() else gist(body)
