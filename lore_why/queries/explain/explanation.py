"""The passages that explain one edit."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection

from lore_why.queries.explain import remarks
from lore_why.queries.explain.gist import WHOLE, gist, is_plan
from lore_why.queries.explain.passages import best, quote, split
from lore_why.queries.explain.proposal import proposal_before
from lore_why.queries.explain.request import Request, Turns, find_request
from lore_why.queries.explain.steps import REMARKS, Step, around, edit_step, leading_to, task_of
from lore_why.queries.explain.topic import Topic, terms
from lore_why.queries.explain.wording import points_back, substance
from lore_why.text import shorten

# Each kind of excerpt, in the order in which they are given, with a word to show beside it.
KINDS = {
    "earlier": "Earlier",  # the request that this one follows up or corrects
    "context": "Agent",  # what the request replies to
    "recap": "Recap",  # from the summary at a compaction, when the request itself is lost
    "detail": "Detail",  # the part of a long request that concerns this code
    "plan": "Plan",
    "proposal": "Proposed",
    "assent": "Replied",  # the "yes", the choice or the slash command that set the work going
    "choice": "Chose",
    "correction": "Added",
    "task": "Subagent",
    "reasoning": "Found",
    "said": "Said",
    "closing": "Reported",
}
BEFORE_THE_REQUEST = ("earlier", "context")

_USER_KINDS = ("earlier", "detail", "assent", "choice", "correction")
_LIMIT = 300
_REACH = 200  # steps on either side of the edit
_FEW_WORDS, _SOME_WORDS = 3, 14
_RELEVANT = 2.0

_Found = tuple[str, Step, str]


@dataclass(slots=True)
class Excerpt:
    role: str  # "user" or "assistant"
    text: str
    kind: str  # a key of KINDS
    turn: int


@dataclass(slots=True)
class Explanation:
    prompt: str
    excerpts: list[Excerpt]


class _Scene:
    """An edit with its request, which is the same whichever of its lines is asked about."""

    def __init__(self, db: Connection, edit: Step, path: str, body: bytes) -> None:
        hunks, substitutions = json.loads(body)
        changed = [line for added, removed, *_ in hunks for line in added or removed]
        changed += (piece for _, new in substitutions for piece in new)
        self.written = [x for added, _, before, _ in hunks for x in (*before, *added)] or changed
        self.edit = edit
        self.task = task_of(db, edit)
        self.turns = Turns(leading_to(db, self.task or edit))
        self.request = find_request(self.turns, Topic(path, changed))
        self.prompt = gist(self.request.message.text) if self.request.message else ""


def request_for(db: Connection, edit_id: str) -> str:
    """What the user asked for. Empty if the conversation no longer holds any of their words."""
    found = edit_step(db, edit_id)
    return _Scene(db, *found).prompt if found else ""


def explain(db: Connection, edit_id: str, path: str, code: list[str]) -> Explanation:
    """`code` is the line asked about, then the lines around it that the same edit wrote."""
    found = edit_step(db, edit_id)
    if found is None:
        return Explanation("", [])
    scene = _Scene(db, *found)
    topic = Topic(path, scene.written, code)
    candidates = [
        *_background(scene.turns, scene.request, topic),
        *_agreement(scene.turns, scene.request, topic),
        *_documents(scene, topic),
        *_corrections(scene.turns, scene.request, topic),
        *_agents_words(db, scene.edit, topic),
    ]
    excerpts, told = [], [terms(scene.prompt)]
    for kind, step, text in candidates:
        words, role = terms(text), "user" if kind in _USER_KINDS else "assistant"
        repeats = any(len(words & other) > 0.85 * len(words) for other in told)
        if text and (not repeats or kind in ("assent", "task", "proposal", "correction")):
            excerpts.append(Excerpt(role, text, kind, step.turn))
            told.append(words)
    order = list(KINDS)
    return Explanation(scene.prompt, sorted(excerpts, key=lambda each: order.index(each.kind)))


def _background(turns: Turns, request: Request, topic: Topic) -> Iterator[_Found]:
    """What a request needs beside it if it cannot be understood alone."""
    message, back = request.message, request.back
    if message is None:
        return
    said = substance(message.text)
    if message.role in REMARKS:
        turn = turns.get(back)
        opener = turn.opener if turn else None
        if not opener or substance(opener.text) == 0:
            opener = find_request(turns, topic, back + 1).message
        if opener:
            yield "earlier", opener, gist(opener.text, _LIMIT)
        return
    if said > _SOME_WORDS:
        return
    leans = points_back(message.text)
    found = None if request.assents else proposal_before(turns, back, message, topic)
    if found and (leans or found[2] >= _RELEVANT * 2):
        yield "context", found[0], found[1]
    if said <= _FEW_WORDS or (leans and said <= _FEW_WORDS * 2):
        earlier = find_request(turns, topic, back + 1).message
        if (
            earlier
            and substance(earlier.text)
            and (leans or topic.score(earlier.text) >= _RELEVANT)
        ):
            yield "earlier", earlier, gist(earlier.text, _LIMIT)


def _agreement(turns: Turns, request: Request, topic: Topic) -> Iterator[_Found]:
    """Of several assents in a row, the last may be a mere "go on" after the one that counts."""
    offers = []
    for age, (back, assent) in enumerate(request.assents[:4]):
        if found := proposal_before(turns, back, assent, topic):
            offers.append(((found[2] + 1) / (1 + age), found, assent))
    if offers:
        _, (reply, text, _), assent = max(offers, key=lambda offer: offer[0])
        yield "proposal", reply, text
        yield "assent", assent, shorten(assent.text, _LIMIT)
    elif request.assents:
        yield "assent", request.assents[0][1], shorten(request.assents[0][1].text, _LIMIT)


def _documents(scene: _Scene, topic: Topic) -> Iterator[_Found]:
    """The part about this code in each long text that the agent worked from."""
    message = scene.request.message
    turns = [turn for _, turn in islice(scene.turns.since(0), scene.request.back + 1)]
    if task := scene.task:
        opening, part = gist(task.text, _LIMIT), _part_about(task.text, topic)
        is_new = part and len(task.text) > _LIMIT and part[:40] not in opening
        yield "task", task, f"{shorten(opening, _LIMIT // 3)} … {part}" if is_new else opening
    if plans := [step for turn in turns for step in turn.having("plan")]:
        yield "plan", plans[0], _part_about(plans[0].text, topic) or gist(plans[0].text, _LIMIT)
    elif message and len(message.text) > WHOLE:
        kind = "plan" if is_plan(message.text) else "detail"
        yield kind, message, _part_about(message.text, topic, scene.prompt)
    if not message or substance(message.text) == 0:
        steps = (step for _, turn in scene.turns.since(0) for step in turn.having("summary"))
        if summary := next(steps, None):
            yield "recap", summary, _part_about(summary.text, topic)


def _part_about(text: str, topic: Topic, shown: str = "") -> str:
    passages = [each for each in split(text) if not each.text or each.text[-60:] not in shown]
    at, score = best(passages, topic)
    return quote(passages, at, topic, _LIMIT) if score >= _RELEVANT else ""


def _corrections(turns: Turns, request: Request, topic: Topic) -> Iterator[_Found]:
    """What the user said while the agent worked: the last thing, and what fits this code."""
    turn = turns.get(0)
    said = [step for step in turn.having(*REMARKS) if step != request.message] if turn else []
    if turn is None or not said:
        return
    recent = turn.having("edit", *REMARKS)[:6]
    lines = [
        (step, line)
        for step in said
        for line in (step.text.split("\n") if step.role == "answer" else [step.text])
        if substance(line)
    ]
    scores = topic.scores(line for _, line in lines)
    scores = [x + _RELEVANT * (step in recent) for x, (step, _) in zip(scores, lines, strict=True)]
    kept = sorted(range(len(lines)), key=lambda at: -scores[at])[:2]
    for at in sorted(kept, reverse=True):
        step, line = lines[at]
        if scores[at] >= _RELEVANT or len(lines) == 1:
            yield "choice" if step.role == "answer" else "correction", step, gist(line, _LIMIT)


def _agents_words(db: Connection, edit: Step, topic: Topic) -> Iterator[_Found]:
    before, after = around(db, edit, _REACH)
    if said := remarks.just_before(before, edit, topic):
        yield "said", *said
    if found := remarks.reasoning([step for step in before if not said or step != said[0]], topic):
        yield "reasoning", *found
    if found := remarks.closing(after, topic):
        yield "closing", *found
