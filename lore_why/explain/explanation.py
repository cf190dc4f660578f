"""The passages that explain one edit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from sqlite3 import Connection

from lore_why.explain.assent import substance
from lore_why.explain.background import Found, agreement, background
from lore_why.explain.excerpts import KINDS, Excerpt, Explanation, Purpose
from lore_why.explain.gist import gist
from lore_why.explain.passages import Passage, best, plain, quote, split
from lore_why.explain.purpose import purpose_of, restoration
from lore_why.explain.reasons import weigh
from lore_why.explain.request import FoundRequest, Turns
from lore_why.explain.scene import Scene
from lore_why.explain.topic import Topic, terms
from lore_why.store.edits import StoredEdit, StoredHunk, edit_facts
from lore_why.store.steps import REMARKS, Step
from lore_why.text import shorten

_USER_KINDS = ("earlier", "assent", "choice", "correction")
_LIMIT = 300
_RELEVANT = 2.0


def request_for(db: Connection, edit_id: str) -> str:
    """What the user asked for. Empty if the conversation no longer holds any of their words."""
    return (_as_shared(db, edit_id, []) or Scene.of_edit(db, edit_id)).prompt


def explain(db: Connection, edit_id: str, path: str, code: list[str]) -> Explanation:
    """`code` is the line asked about, then the lines around it that the same edit wrote."""
    return _as_shared(db, edit_id, code) or _explain(Scene.of_edit(db, edit_id), path, code)


def explainer(db: Connection, edit_id: str, path: str) -> Callable[[list[str]], Explanation]:
    """`explain` with the purpose, for many lines of one of the user's own edits."""
    scene = Scene.of_edit(db, edit_id)
    return lambda code: replace(_explain(scene, path, code), purpose=purpose_of(scene, code[0]))


def purposes_of(
    db: Connection, edit_id: str, lines: list[str], *, restored: bool
) -> Iterator[Purpose | None]:
    """`restored` says that an earlier edit had taken the lines out."""
    for line in lines:
        if shared := _as_shared(db, edit_id, [line]):
            yield None if restored else shared.purpose
        else:
            yield (restoration if restored else purpose_of)(Scene.of_edit(db, edit_id), line)


def explain_step(db: Connection, step: Step, path: str, code: list[str]) -> Explanation:
    """For code that no edit holds, as if this command, task or commit had been its edit."""
    return _explain(_scene_at(db, step, path, code), path, code)


def request_at(db: Connection, step: Step, path: str, code: list[str]) -> str:
    return _scene_at(db, step, path, code).prompt


def _scene_at(db: Connection, step: Step, path: str, code: list[str]) -> Scene:
    return Scene(db, step, StoredEdit(path, [StoredHunk(code, [], [], [])], []))


def _explain(scene: Scene, path: str, code: list[str]) -> Explanation:
    topic = Topic(path, scene.written, code)
    because, ranked, _ = weigh(scene, code)
    setting = [
        *background(scene.turns, scene.request, topic),
        *agreement(scene.turns, scene.request, topic),
        *_briefs(scene, topic),
        *_checklist(scene, topic),
        *_corrections(scene.turns, scene.request, topic),
    ]
    excerpts = [each for each in ranked if each.kind != "request"]
    told = [terms(scene.prompt), *(terms(each.text) for each in excerpts)]
    kinds = {each.kind for each in excerpts}.intersection(("plan", "task", "recap", "proposal"))
    for kind, step, text in setting:
        words, role = terms(text), "user" if kind in _USER_KINDS else "assistant"
        others = told[1:] if kind in ("task", "proposal", "correction") else told
        repeats = any(len(words & other) > 0.85 * len(words) for other in others)
        if text and kind not in kinds and (kind == "assent" or not repeats):
            excerpts.append(Excerpt(role, text, kind, step.turn))
            told.append(words)
    order = list(KINDS)
    excerpts.sort(key=lambda each: order.index(each.kind))
    return Explanation(scene.prompt, excerpts, because)


def _as_shared(db: Connection, edit_id: str, code: list[str]) -> Explanation | None:
    """A teammate's edit comes with its explanations, and without the conversation."""
    edit = edit_facts(db, edit_id)
    if not edit.shared_by:
        return None
    from lore_why.explain.retelling import retell

    return retell(db, edit.session_id, edit_id, code)


def _briefs(scene: Scene, topic: Topic) -> Iterator[Found]:
    """What the agent worked from, where that was not the user's message itself."""
    message = scene.request.message
    turns = [turn for _, turn in islice(scene.turns.since(0), scene.request.back + 1)]
    if task := scene.task:
        yield "task", task, gist(task.text, _LIMIT)
    if plans := [step for turn in turns for step in turn.having("plan")]:
        yield "plan", plans[0], _part_about(plans[0].text, topic) or gist(plans[0].text, _LIMIT)
    if not message or substance(message.text) == 0:
        steps = (step for _, turn in scene.turns.since(0) for step in turn.having("summary"))
        if summary := next(steps, None):
            yield "recap", summary, _part_about(summary.text, topic)


def _checklist(scene: Scene, topic: Topic) -> Iterator[Found]:
    """An agent that works through a list in a file ticks off the item that it has just done."""
    for step, edit in scene.ticking:
        was_open = {x.partition("[ ] ")[2][:30] for hunk in edit.hunks for x in hunk.removed}
        items = [x.partition("[x] ")[2].strip() for hunk in edit.hunks for x in hunk.added]
        if done := [Passage("", plain(x)) for x in items if x and x[:30] in was_open]:
            at, score = best(done, topic)
            if score >= 1 or len(done) == 1:
                yield "checklist", step, shorten(done[at].text.rstrip(":"), _LIMIT)
            return


def _part_about(text: str, topic: Topic) -> str:
    at, score = best(passages := split(text), topic)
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
