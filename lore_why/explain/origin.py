"""Chooses, among the user's recent messages, the one that set an edit's work going.

The nearest one that asks for something often is a side remark, a question about a detail or a
pasted log. `python -m eval.reasons fit` writes the weights by which an earlier one can win.
"""

import re
from collections.abc import Iterator
from itertools import islice
from math import log1p

from lore_why.explain.assent import points_back, substance
from lore_why.explain.gist import is_plan
from lore_why.explain.request import FoundRequest, Turns
from lore_why.explain.topic import Topic
from lore_why.explain.weights import REQUEST
from lore_why.store.steps import Step

_TURNS = 14
_READ_CHARS = 2_000
_WANTS = re.compile(
    r"(?i)\b(?:add|implement\w*|plan|create|build|support|fix|refactor|migrate|switch|review"
    r"|can (?:we|you)|i want|i'?d like|we (?:need|should)|bug|issue|fail\w*|error)\b"
)
_CHORE = re.compile(
    r"(?i)\b(?:commit|push|merge|rebase|pr|branch|run|lint\w*|docs?|readme|\w+\.md|keep going"
    r"|continue|research|sorry)\b"
)
_ASKS_ABOUT = re.compile(r"(?i)\W*(?:what|why|how|is|are|do|does|did|where|which|but|so)\b")


def find_origin(turns: Turns, nearest: FoundRequest, edit: Step, topic: Topic) -> FoundRequest:
    options = list(request_features(turns, nearest, edit, topic))
    if len(options) < 2:
        return nearest
    best = max(options, key=lambda x: sum(REQUEST.get(name, 0) * y for name, y in x[1].items()))
    return best[0]


def request_features(
    turns: Turns, nearest: FoundRequest, edit: Step, topic: Topic
) -> Iterator[tuple[FoundRequest, dict[str, float]]]:
    if not nearest.message or nearest.message.role == "feedback":
        return  # the reason for a rejection is the request of the edit that follows it
    recent = list(islice(turns.since(0), nearest.back + _TURNS))
    options = [(nearest.back, nearest.message)] + [
        (back, turn.opener)
        for back, turn in recent
        if turn.opener and turn.opener != nearest.message
        if back >= nearest.back and substance(turn.opener.text)
    ]
    own = topic.scores(step.text[:_READ_CHARS] for _, step in options)
    replies = (recent[back][1].having("reply", "plan")[:1] for back, _ in options)
    answered = topic.scores(found[0].text[:_READ_CHARS] if found else "" for found in replies)
    edited = [{step.text for step in turn.having("edit")} for _, turn in recent]
    for at, (back, step) in enumerate(options):
        text, between = step.text[:400], edited[1 : back + 1]
        yield (
            FoundRequest(step, back, [x for x in nearest.assents if x[0] < back]),
            {
                "nearest": at == 0,
                "turns back": log1p(back),
                "turns with edits since": log1p(sum(map(bool, between))),
                "same file since": any(edit.text in files for files in between),
                "only talk since": not any(between),
                "opens the talk": back + 1 == len(recent) or bool(edited[back + 1]),
                "first": not turns.get(back + 1),
                "fits": log1p(own[at]),
                "fits best": own[at] / (max(own) + 1),
                "answer fits": answered[at] / (max(answered) + 1) if back else 0,
                "own turn": back == 0,
                "words": log1p(min(substance(text), 20)),
                "command": step.role == "slash",
                "remark": step.role not in ("prompt", "slash"),
                "plan": is_plan(text) or bool(recent[back][1].having("plan")),
                "wants": _WANTS.search(text) is not None,
                "chore": len(step.text) < 200 and _CHORE.search(text) is not None,
                "asks about": _ASKS_ABOUT.match(text) is not None,
                "quotes": text[:1] in "\"“'`" or text.startswith("http"),
                "points back": points_back(text),
            },
        )
