"""Finds the message that asked for an edit, walking back past those that only agreed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lore_why.explain.assent import substance
from lore_why.explain.topic import Topic
from lore_why.store.steps import OPENERS, REMARKS, Step

_MAX_TURNS = 60
_CLEARLY_CLOSER = 1.0  # by this score, a remark must fit the code better than the request does
_CLAUSE_WORDS = 3
_QUESTION_MARKS = ("?", "？", "؟")


@dataclass(slots=True)
class PastTurn:
    opener: Step | None = None  # none before the first prompt, as after a compaction
    steps: list[Step] = field(default_factory=list)  # the latest first

    def having(self, *roles: str) -> list[Step]:
        return [step for step in self.steps if step.role in roles]


class Turns:
    """The turns that lead to an edit, its own first. Each is read when it is first wanted."""

    def __init__(self, steps: Iterator[Step]) -> None:
        self._steps = steps
        self._read: list[PastTurn] = []

    def get(self, back: int) -> PastTurn | None:
        while len(self._read) <= back:
            turn = PastTurn()
            for step in self._steps:
                if step.role in OPENERS:
                    turn.opener = step
                    break
                turn.steps.append(step)
            if not (turn.opener or turn.steps):
                return None
            self._read.append(turn)
        return self._read[back]

    def since(self, back: int) -> Iterator[tuple[int, PastTurn]]:
        while turn := self.get(back):
            yield back, turn
            back += 1


class FoundRequest(NamedTuple):
    message: Step | None
    back: int  # how many turns before the edit's own
    assents: list[tuple[int, Step]]  # the openers walked past, the latest first, with their `back`


def find_request(turns: Turns, topic: Topic, start: int = 0) -> FoundRequest:
    assents: list[tuple[int, Step]] = []
    for back, turn in islice(turns.since(start), _MAX_TURNS):
        opener = turn.opener
        asks = opener if opener and not _only_agrees(opener, turns.get(back + 1), topic) else None
        message = _decisive_remark(turn, asks, topic, is_own=back == 0) or asks
        if message is None:
            assents += [(back, opener)] if opener else []
            continue
        commands = [pair for pair in assents if pair[1].role == "slash"]
        if commands and _was_dealt_with(message, turn) and topic.score(message.text) < 1:
            break  # that request was dealt with, and the command began something else
        return FoundRequest(message, back, assents)
    if not assents:
        return FoundRequest(None, start, [])
    at = next((at for at, (_, step) in enumerate(assents) if step.role == "slash"), -1)
    return FoundRequest(assents[at][1], assents[at][0], assents[:at])


def _was_dealt_with(message: Step, turn: PastTurn) -> bool:
    """By edits or, if it was a question, by an answer that offers nothing more."""
    answers = turn.having("reply")[:1]
    answered = message.text.endswith(_QUESTION_MARKS) and not any(map(_ends_asking, answers))
    return bool(turn.having("edit")) or (bool(answers) and answered)


def _ends_asking(reply: Step) -> bool:
    return reply.text.rstrip("*_ \n").endswith(_QUESTION_MARKS)


def _only_agrees(opener: Step, previous: PastTurn | None, topic: Topic) -> bool:
    said = substance(opener.text)
    if opener.role == "slash" or said == 0:
        return said == 0
    # In any language, a word or two in reply to a question are an answer.
    replies = previous.having("reply") if previous else []
    asked = bool(replies) and _ends_asking(replies[0])
    is_brief = said == len(opener.text.split()) <= 2 and "?" not in opener.text
    return asked and is_brief and (said == 1 or topic.score(opener.text) < 1)


def _decisive_remark(
    turn: PastTurn, asks: Step | None, topic: Topic, *, is_own: bool
) -> Step | None:
    """Something said during the turn, if the edit answers that rather than the turn's request."""
    remarks = [
        step
        for step in turn.having("queued", "feedback")
        if substance(step.text) >= (2 if step.role == "queued" else _CLAUSE_WORDS)
    ]
    if not remarks:
        return None
    own, *scores = topic.scores([asks.text if asks else "", *(step.text for step in remarks)])
    latest = turn.having("edit", *REMARKS)[0]
    if latest is remarks[0] and latest.role == "feedback" and (is_own or scores[0] >= own):
        return latest
    score, remark = max(zip(scores, remarks, strict=True), key=lambda pair: pair[0])
    if latest is remark and is_own and score > own:
        return remark
    return remark if score >= own + _CLEARLY_CLOSER else None
