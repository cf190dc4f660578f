"""Chooses what to show of a commit's message."""

from lore_why.explain.passages import best, elide, quote, split
from lore_why.explain.topic import Topic

_LIMIT = 300
_MAX_BODY = 10_000
_CLEARLY_CLOSER = 2.0


def from_message(body: str, path: str, code: str) -> str:
    """A commit's body, or the one part of it that is clearly about this code."""
    if len(body) <= _LIMIT / 2:
        return body
    passages, topic = split(body[:_MAX_BODY]), Topic(path, [], [code])
    at, score = best(passages, topic)
    if at == 0 or score < topic.score(passages[0].text) + _CLEARLY_CLOSER:
        return body
    return elide("", quote(passages, at, topic, _LIMIT))
