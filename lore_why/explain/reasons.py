"""Chooses from the ranking: the reason for a line, if there is one, and the runners-up."""

from typing import NamedTuple

from lore_why.explain.excerpts import Excerpt
from lore_why.explain.gist import is_plan
from lore_why.explain.ranking import Candidate
from lore_why.explain.scene import Scene
from lore_why.explain.topic import terms
from lore_why.store.steps import OPENERS, REMARKS

_DOUBT = 0.42  # the chance of there being no reason, from which none is given
_LEAST, _LEAST_ALONE = 0.035, 0.12  # the chance that a runner-up needs, beside a reason and without
_MOST = 3
_KINDS = {"answer": "choice", "queued": "correction", "feedback": "correction", "summary": "recap"}


class Reasons(NamedTuple):
    because: Excerpt | None
    found: list[Excerpt]  # all that is worth showing, the likeliest first
    chance: float  # that there is a reason


def weigh(scene: Scene, code: list[str]) -> Reasons:
    ranked = scene.ranker.rank(code)
    total = sum(each.chance for each in ranked)
    is_found = 1 - total < _DOUBT
    found: list[Excerpt] = []
    told: list[frozenset[str]] = []
    for candidate, chance in ranked:
        is_reason = is_found and not found
        if len(found) == _MOST or not (
            is_reason or chance >= (_LEAST if is_found else _LEAST_ALONE)
        ):
            break
        excerpt, words = _excerpt(scene, candidate), terms(candidate.quote.text)
        repeats = any(len(words & other) > 0.7 * len(words) for other in told)
        if is_reason or not (repeats or excerpt.kind == "request"):
            found.append(excerpt)
            told.append(words)
    # Labelled lines have too few rejections to learn from, and none is a surer reason.
    if (message := scene.request.message) and message.role == "feedback":
        return Reasons(scene.quoted_request(message.turn), found, 1)
    return Reasons(found[0] if is_found else None, found, total)


def _excerpt(scene: Scene, candidate: Candidate) -> Excerpt:
    step, kind = candidate.at.step, _kind(scene, candidate)
    is_users = step.role in (*OPENERS, *REMARKS) and kind != "plan"
    return Excerpt("user" if is_users else "assistant", candidate.quote.text, kind, step.turn)


def _kind(scene: Scene, candidate: Candidate) -> str:
    at, text = candidate.at, candidate.quote.text
    if at.step.role == "reply":
        if at.is_after:
            return "closing"
        if at.turns and at.ends_turn:
            return "proposal" if scene.request.assents else "context"
        return "reasoning" if at.messages or at.turns else "said"
    if at.step == scene.request.message and " ".join(text.split()) in " ".join(
        scene.prompt.split()
    ):
        return "request"
    if at.step.role in OPENERS:
        if is_plan(at.step.text):
            return "plan"
        return "detail" if at.step == scene.request.message else "earlier"
    return _KINDS.get(at.step.role, at.step.role)
