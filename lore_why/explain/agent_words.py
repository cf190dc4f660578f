"""Picks what the agent said about an edit: how it reasoned, what it announced, what it reported."""

import re
from itertools import takewhile

from lore_why.explain.assent import substance
from lore_why.explain.passages import Passage, quote, split, weigh
from lore_why.explain.topic import Topic
from lore_why.store.steps import REMARKS, Step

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
    replies = [
        step
        for step in before
        if step.role == "reply"
        and (len(step.text) > _LIMIT / 2 or re.search(_REASONING, step.text))
    ]
    weighed = [(step, (1 + age) ** -0.15) for age, step in enumerate(replies[:_MAX_REPLIES])]
    return _most_relevant(weighed, topic, _RELEVANT * 1.5, _REASONING)


def closing(after: list[Step], topic: Topic) -> Said | None:
    """The part of the turn's report that is about this code. A long turn reports as it goes."""
    replies = [step for step in after if step.role == "reply"]
    if not replies:
        return None
    reports = [step for step in replies[:-1] if len(step.text) > _LIMIT][:_MAX_REPLIES]
    weighed = [(step, 0.55 * (1 + age) ** -0.15) for age, step in enumerate(reports)]
    if found := _most_relevant([(replies[-1], 1), *weighed], topic, _RELEVANT):
        return found
    # A hook or a notification can draw an afterword from the agent.
    ending = [step for step in replies[-2:] if step.seq >= replies[-1].seq - 1]
    last = max(reversed(ending), key=lambda step: topic.score(step.text))
    passages = [each for each in split(last.text) if substance(each.text) >= 2]
    is_same_work = len({step.text for step in after if step.role == "edit"}) <= 8
    was_diverted = any(step.role in REMARKS for step in after)
    if not passages or not is_same_work or was_diverted or _is_chatter(passages[0].text):
        return None
    return last, quote(passages, 0, topic, _LIMIT)


def _most_relevant(
    replies: list[tuple[Step, float]], topic: Topic, least: float, cues: str = ""
) -> Said | None:
    """Each reply comes with a weight for the scores of its passages."""
    places: list[tuple[Step, float, list[Passage], int]] = []
    for reply, weight in replies:
        passages = split(reply.text)
        places += ((reply, weight, passages, at) for at in range(len(passages)))
    scores = weigh([passages[at] for *_, passages, at in places], topic, cues)
    scores = [score * place[1] for score, place in zip(scores, places, strict=True)]
    if max(scores, default=0) < least:
        return None
    reply, _, passages, at = places[scores.index(max(scores))]
    return reply, quote(passages, at if len(reply.text) > _LIMIT else 0, topic, _LIMIT)


def _is_chatter(text: str) -> bool:
    return substance(text) < 2 or (len(text) < 160 and re.match(_CHECKING, text) is not None)
