"""The passages that explain one edit."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from sqlite3 import Connection

from lore_why.explain import agent_words
from lore_why.explain.assent import substance
from lore_why.explain.background import Found, agreement, background
from lore_why.explain.excerpts import KINDS, Excerpt, Explanation
from lore_why.explain.gist import WHOLE, gist, is_plan, is_standing
from lore_why.explain.passages import Passage, best, elide, plain, quote, split
from lore_why.explain.request import FoundRequest, Turns, find_request
from lore_why.explain.topic import Topic, terms
from lore_why.store.edits import StoredEdit, edit_facts, stored_edit
from lore_why.store.steps import (
    REMARKS,
    Step,
    around,
    leading_to,
    step_of_edit,
    task_of,
    ticking_edits,
)
from lore_why.text import shorten

_USER_KINDS = ("earlier", "detail", "assent", "choice", "correction")
_LIMIT = 300
_PURPOSE = r"^(?:context|goal|problem|why)\b|\b(?:because|so that|instead of|in order to)\b"
_MAX_BODY = 10_000
_REACH = 200  # steps on either side of the edit
_RELEVANT = 2.0


class _Scene:
    """An edit with its request, which is the same whichever of its lines is asked about."""

    def __init__(self, db: Connection, edit_id: str) -> None:
        edit, change = step_of_edit(db, edit_id), stored_edit(db, edit_id)
        changed = [line for hunk in change.hunks for line in hunk.added or hunk.removed]
        changed += (piece for _, new in change.substitutions for piece in new)
        self.written = [x for hunk in change.hunks for x in (*hunk.before, *hunk.added)] or changed
        self._db, self.edit = db, edit
        self.task = task_of(db, edit)
        self.turns = Turns(leading_to(db, self.task or edit))
        self.request = find_request(self.turns, Topic(change.path, changed))
        self.prompt = gist(self.request.message.text) if self.request.message else ""

    @cached_property
    def nearby(self) -> tuple[list[Step], list[Step]]:
        return around(self._db, self.edit, _REACH)

    @cached_property
    def ticking(self) -> list[tuple[Step, StoredEdit]]:
        found = ticking_edits(self._db, self.edit)
        return [(step, stored_edit(self._db, edit_id)) for step, edit_id in found]


def request_for(db: Connection, edit_id: str) -> str:
    """What the user asked for. Empty if the conversation no longer holds any of their words."""
    return (_as_shared(db, edit_id, []) or _Scene(db, edit_id)).prompt


def explain(db: Connection, edit_id: str, path: str, code: list[str]) -> Explanation:
    """`code` is the line asked about, then the lines around it that the same edit wrote."""
    return _as_shared(db, edit_id, code) or _explain(_Scene(db, edit_id), path, code)


def explainer(db: Connection, edit_id: str, path: str) -> Callable[[list[str]], Explanation]:
    """`explain` for many lines of one of the user's own edits, which is read only once."""
    return partial(_explain, _Scene(db, edit_id), path)


def _explain(scene: _Scene, path: str, code: list[str]) -> Explanation:
    topic = Topic(path, scene.written, code)
    candidates = [
        *background(scene.turns, scene.request, topic),
        *agreement(scene.turns, scene.request, topic),
        *_documents(scene, topic),
        *_checklist(scene, topic),
        *_corrections(scene.turns, scene.request, topic),
        *_agents_words(scene, topic),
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


def _as_shared(db: Connection, edit_id: str, code: list[str]) -> Explanation | None:
    """A teammate's edit comes with its explanations, and without the conversation."""
    edit = edit_facts(db, edit_id)
    if not edit.shared_by:
        return None
    from lore_why.explain.retelling import retell

    return retell(db, edit.session_id, edit_id, code)


def _documents(scene: _Scene, topic: Topic) -> Iterator[Found]:
    """The part about this code in each long text that the agent worked from."""
    message = scene.request.message
    turns = [turn for _, turn in islice(scene.turns.since(0), scene.request.back + 1)]
    if task := scene.task:
        opening, part = gist(task.text, _LIMIT), _part_about(task.text, topic)
        is_new = part and len(task.text) > _LIMIT and part[:40] not in opening
        yield "task", task, elide(shorten(opening, _LIMIT // 2), part) if is_new else opening
    if plans := [step for turn in turns for step in turn.having("plan")]:
        yield "plan", plans[0], _part_about(plans[0].text, topic) or gist(plans[0].text, _LIMIT)
    elif message and len(message.text) > WHOLE and not is_standing(message.text):
        kind = "plan" if is_plan(message.text) else "detail"
        yield kind, message, _part_about(message.text, topic, scene.prompt)
    if not message or substance(message.text) == 0:
        steps = (step for _, turn in scene.turns.since(0) for step in turn.having("summary"))
        if summary := next(steps, None):
            yield "recap", summary, _part_about(summary.text, topic)


def from_message(body: str, path: str, code: str) -> str:
    """A commit's body, or the one part of it that is clearly about this code."""
    passages, topic = split(body[:_MAX_BODY]), Topic(path, [], [code])
    at, score = best(passages, topic)
    if len(body) <= _LIMIT / 2 or at == 0 or score < topic.score(passages[0].text) + _RELEVANT:
        return body
    return elide("", quote(passages, at, topic, _LIMIT))


def _checklist(scene: _Scene, topic: Topic) -> Iterator[Found]:
    """An agent that works through a list in a file ticks off the item that it has just done."""
    for step, edit in scene.ticking:
        was_open = {x.partition("[ ] ")[2][:30] for hunk in edit.hunks for x in hunk.removed}
        items = [x.partition("[x] ")[2].strip() for hunk in edit.hunks for x in hunk.added]
        if done := [Passage("", plain(x)) for x in items if x and x[:30] in was_open]:
            at, score = best(done, topic)
            if score >= 1 or len(done) == 1:
                yield "checklist", step, shorten(done[at].text.rstrip(":"), _LIMIT)
            return


def _part_about(text: str, topic: Topic, shown: str = "") -> str:
    passages = [each for each in split(text) if each.text[-60:] not in shown]
    at, score = best(passages, topic, _PURPOSE)
    return quote(passages, at, topic, _LIMIT) if score >= _RELEVANT else ""


def _corrections(turns: Turns, request: FoundRequest, topic: Topic) -> Iterator[Found]:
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


def _agents_words(scene: _Scene, topic: Topic) -> Iterator[Found]:
    before, after = scene.nearby
    if said := agent_words.just_before(before, scene.edit, topic):
        yield "said", *said
    if found := agent_words.reasoning(
        [step for step in before if not said or step != said[0]], topic
    ):
        yield "reasoning", *found
    if found := agent_words.closing(after, topic):
        yield "closing", *found
