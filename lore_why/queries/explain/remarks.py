"""Picks what the agent said about an edit: how it reasoned, what it announced, what it reported."""

import re
from itertools import takewhile

from lore_why.queries.explain.passages import Passage, quote, split, weigh
from lore_why.queries.explain.steps import Step
from lore_why.queries.explain.topic import Topic
from lore_why.queries.explain.wording import substance

_REASONING = (
    r"\b(?:because|so that|the (?:real |actual )?(?:issue|problem|bug|cause|reason|fix|gap)"
    r"|root cause|instead of|rather than|otherwise|to (?:avoid|prevent|ensure|keep)|fails|failing"
    r"|doesn.t|isn.t|never|missing|wrong|so (?:the|it|we|a))\b"
)
_CHECKING = r"(?i)(?:now,? )?(?:let me|let's|i'll) (?:also |first )?(?:run|check|look|read|verify)"
_RELEVANT = 2.0
_MAX_REPLIES = 25
_LIMIT = 260

Said = tuple[Step, str]


def just_before(before: list[Step], edit: Step, topic: Topic) -> Said | None:
    """`before` runs backwards from the edit. Words that announced another file are left out."""
    steps = list(takewhile(lambda step: step.role in ("reply", "edit"), before))
    reply = next((step for step in steps if step.role == "reply"), None)
    if reply is None or not (passages := split(reply.text)):
        return None
    scores = weigh(passages, topic, _REASONING)
    at = max(reversed(range(len(scores))), key=scores.__getitem__)
    others = {step.text for step in steps[: steps.index(reply)]} - {edit.text}
    if scores[at] < 1 and (others or _is_chatter(passages[at].text)):
        return None
    return reply, quote(passages, at if len(reply.text) > _LIMIT else 0, topic, _LIMIT)


def reasoning(before: list[Step], topic: Topic) -> Said | None:
    """The passage, earlier in the turn, that best says what was wrong or needed here."""
    replies = [step for step in before if step.role == "reply" and not _is_chatter(step.text)]
    return _most_relevant(replies[:_MAX_REPLIES], topic, _RELEVANT * 1.5)


def closing(after: list[Step], topic: Topic) -> Said | None:
    """The part of the turn's report that is about this code. A long turn reports as it goes."""
    replies = [step for step in after if step.role == "reply"]
    if not replies:
        return None
    reports = [step for step in replies[:-1] if len(step.text) > _LIMIT][:_MAX_REPLIES]
    if found := _most_relevant([replies[-1], *reports], topic, _RELEVANT):
        return found
    last = replies[-1]
    passages = [each for each in split(last.text) if substance(each.text) >= 3]
    is_same_work = len({step.text for step in after if step.role == "edit"}) <= 8
    if not passages or not is_same_work or _is_chatter(passages[0].text):
        return None
    return last, quote(passages, 0, topic, _LIMIT)


def _most_relevant(replies: list[Step], topic: Topic, least: float) -> Said | None:
    """Of equally good passages, the one in the earlier of `replies` wins."""
    places: list[tuple[int, list[Passage], int]] = []
    for rank, reply in enumerate(replies):
        passages = split(reply.text)
        places += ((rank, passages, at) for at in range(len(passages)))
    scores = weigh([passages[at] for _, passages, at in places], topic, _REASONING)
    ranked = [score / (1 + place[0]) ** 0.15 for score, place in zip(scores, places, strict=True)]
    if max(ranked, default=0) < least:
        return None
    rank, passages, at = places[ranked.index(max(ranked))]
    at = at if len(replies[rank].text) > _LIMIT else 0
    return replies[rank], quote(passages, at, topic, _LIMIT)


def _is_chatter(text: str) -> bool:
    return substance(text) < 2 or (len(text) < 160 and re.match(_CHECKING, text) is not None)
