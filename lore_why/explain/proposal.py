"""Finds what the user agreed to: an option that they named, or what the agent put forward."""

import re
from itertools import islice
from typing import NamedTuple

from lore_why.explain.assent import chosen
from lore_why.explain.passages import Passage, best, elide, join, quote, split, weigh
from lore_why.explain.request import Turns
from lore_why.explain.topic import Topic
from lore_why.store.steps import Step
from lore_why.text import shorten

_PROPOSING = (
    r"\b(?:recommend|suggest|propos|the fix|fix:|solution|instead|should|i'd|i’d|i would|we could"
    r"|next step|want me to|would you like|shall i)"
)
_OFFERING = r"(?i)option|approach|choice|next step|alternative"
_TURNS_WITH_OPTIONS = 6
_REPLIES_A_TURN = 2
_LIMIT = 300


class Offer(NamedTuple):
    reply: Step
    text: str
    score: float  # how well it fits the code


def proposal_before(turns: Turns, back: int, answer: Step, topic: Topic) -> Offer | None:
    """What `answer`, which opened the turn `back` turns ago, replies to."""
    if (labels := chosen(answer.text)) and (option := _option(turns, back + 1, labels, topic)):
        return option
    for _, turn in islice(turns.since(back + 1), 3):  # an interrupted turn has no reply
        if replies := turn.having("reply")[:_REPLIES_A_TURN]:
            is_afterword = len(replies[0].text) < _LIMIT < len(replies[-1].text)
            found = [_offer(reply, topic) for reply in replies[: 1 + is_afterword]]
            return max(filter(None, found), key=lambda each: each.score, default=None)
    return None


def _offer(reply: Step, topic: Topic) -> Offer | None:
    passages = split(reply.text)
    if not passages:
        return None
    at, score = best(passages, topic, _PROPOSING)
    if len(reply.text) <= _LIMIT:
        whole = ""
        for passage in passages:
            whole = join(whole, passage.text)
        return Offer(reply, whole, score)
    last = len(passages) - 1
    at = at if score >= 1 else last
    text, question = quote(passages, at, topic, _LIMIT), passages[last].text
    if question.endswith("?") and question not in text and len(question) < _LIMIT / 2:
        text = elide(shorten(text, _LIMIT - len(question)), question)
    return Offer(reply, text, score)


def _option(turns: Turns, back: int, labels: list[str], topic: Topic) -> Offer | None:
    """Numbers are used again and again, so the code and nearness decide which list is meant."""
    offers: list[tuple[Step, list[Passage], int, float]] = []
    for age, (_, turn) in enumerate(islice(turns.since(back), _TURNS_WITH_OPTIONS)):
        for reply in turn.having("reply", "plan")[:_REPLIES_A_TURN]:
            passages = split(reply.text)
            scores = weigh(passages, topic)
            for at, passage in enumerate(passages):
                if passage.label in labels:
                    offered = re.search(_OFFERING, f"{passage.heading} {passage.text[:12]}")
                    nearness = (2 + 2 * at / len(passages) + 3 * bool(offered)) * (age == 0)
                    offers.append((reply, passages, at, scores[at] / (1 + age) ** 0.5 + nearness))
    if not offers:
        return None
    reply, passages, at, score = max(offers, key=lambda offer: offer[3])
    while at and passages[at - 1].heading == passages[at].heading and not passages[at].is_item:
        if passages[at - 1].label != passages[at].label:
            break
        at -= 1  # an option with a heading is quoted from its start
    return Offer(reply, quote(passages, at, topic, _LIMIT), score) if score >= 1.5 else None
