"""What a request needs beside it: what came before it, and what was agreed after it."""

from collections.abc import Iterator
from itertools import islice, takewhile

from lore_why.explain.assent import points_back, refers_back, substance
from lore_why.explain.gist import gist, is_plan
from lore_why.explain.proposal import proposal_before
from lore_why.explain.request import FoundRequest, Turns, find_request
from lore_why.explain.topic import Topic
from lore_why.store.steps import REMARKS, Step
from lore_why.text import shorten

Found = tuple[str, Step, str]  # the kind of excerpt, where it was said, and the words

_LIMIT = 300
_FEW_WORDS, _SOME_WORDS = 4, 14
_TURNS = 12
_ASSENTS = 4
_CLOSE = 4.0  # the score of a passage that is clearly about the code


def background(turns: Turns, request: FoundRequest, topic: Topic) -> Iterator[Found]:
    message, back = request.message, request.back
    if message is None or is_plan(message.text) or substance(message.text) == 0:
        return
    if message.role in REMARKS:
        turn = turns.get(back)
        earlier = turn.opener if turn else None
        if not earlier or substance(earlier.text) == 0:
            earlier = find_request(turns, topic, back + 1).message
    else:
        earlier = _earlier_request(turns, request, message, topic)
        if substance(message.text) <= _SOME_WORDS and not request.assents:
            found = proposal_before(turns, back, message, topic)
            if found and found.score >= (1.5 if points_back(message.text) else _CLOSE * 1.5):
                yield "context", found.reply, found.text
    if earlier:
        yield "earlier", earlier, gist(earlier.text, _LIMIT)


def _earlier_request(
    turns: Turns, request: FoundRequest, message: Step, topic: Topic
) -> Step | None:
    before = [turn for _, turn in islice(turns.since(request.back + 1), _TURNS)]
    openers = [x.opener for x in before if x.opener and substance(x.opener.text) > 2]
    if not openers:
        return None
    own, *scores = topic.scores(gist(step.text) for step in (message, *openers))
    said = substance(message.text)
    if said <= _FEW_WORDS and (points_back(message.text) or own < 1):
        turn = before[0]
        is_last = turn.opener is openers[0] or points_back(message.text)
        # A short request can stand by itself, and then the talk before it may be about anything.
        was_asked = any("?" in reply.text for reply in turn.having("reply")[-1:])
        leans_on_it = said <= 1 or was_asked or refers_back(message.text)
        if is_last and (scores[0] >= 1 or (leans_on_it and not turn.having("edit"))):
            return openers[0]
    scores = [score / (1 + age) ** 0.3 for age, score in enumerate(scores)]
    if max(scores) >= own * 2 + _CLOSE:
        return openers[scores.index(max(scores))]
    # The last word of a long discussion is often about a detail. Its first says what for.
    talk = [turn.opener for turn in takewhile(lambda turn: not turn.having("edit"), before)]
    opening = [(score, step) for score, step in zip(scores, openers, strict=True) if step in talk]
    fitting = [step for score, step in opening if score >= max(own / 2, 1)]
    return fitting[-1] if fitting and (request.assents or said <= _FEW_WORDS) else None


def agreement(turns: Turns, request: FoundRequest, topic: Topic) -> Iterator[Found]:
    """Of several assents in a row, the last may be a mere "go on" after the one that counts."""
    offers = []
    for age, (back, assent) in enumerate(request.assents[:_ASSENTS]):
        found = proposal_before(turns, back, assent, topic)
        if found and (found.score >= 1.5 or "?" in found.text or points_back(assent.text)):
            offers.append(((found.score + 1) / (1 + age), found, assent))
    if offers:
        _, (reply, text, _), assent = max(offers, key=lambda offer: offer[0])
        yield "proposal", reply, text
        yield "assent", assent, shorten(assent.text, _LIMIT)
    elif request.assents:
        yield "assent", request.assents[0][1], shorten(request.assents[0][1].text, _LIMIT)
