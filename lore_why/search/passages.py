"""Cuts turns, commit messages and notes into passages, the units that are ranked."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from lore_parsers.registry import without_plan_opening
from lore_why.explain.assent import substance
from lore_why.store.steps import EVIDENCE
from lore_why.text import shorten

_PASSAGE_CHARS = 600
_TITLE_CHARS = 160
_BARE_CHARS = 40
_THEN = " → "
_FEWEST_EMBEDDED_CHARS = 24
_EMBEDDED_PER_MESSAGE = 2
# Sign-offs and ids say nothing, and Constraint, Directive and Rejected are found as notes.
_TRAILER = r"(?im)^(?:[a-z]+(?:-[a-z]+)+|constraint|directive|rejected) ?: .*\n?(?:[ \t]+\S.*\n?)*"
_ASIDE = ("summary", *EVIDENCE)


class Piece(NamedTuple):
    """A passage, as it is cut for the index."""

    role: str
    text: str
    embedded: bool  # worth the cost of a vector


def of_turn(messages: Iterable[tuple[str, str, str]], earlier: str) -> tuple[str, list[Piece]]:
    """A turn's title and passages, from each message's role, thread and text.

    `earlier` is the title of the turn before, which says what a bare "yes" is about.
    """
    messages = list(messages)
    closing = next((m for m in reversed(messages) if m[:2] == ("reply", "")), None)
    passages = []
    # Remarks between tool calls are short, so a run of them is cut as one text.
    for (role, thread, closes), run in groupby(messages, lambda m: (m[0], m[1], m is closing)):
        pieces = _cut("\n\n".join(message[2] for message in run))
        central = not thread and role not in _ASIDE and (closes or role != "reply")
        for n, piece in enumerate(pieces):
            wanted = central and n < _EMBEDDED_PER_MESSAGE and len(piece) >= _FEWEST_EMBEDDED_CHARS
            passages.append(Piece(role, piece, wanted))
    title = _title(messages, closing[2] if closing else "")
    if earlier and len(title) < _BARE_CHARS and not substance(title) and title[:1] != "/":
        title = f"{shorten(earlier.partition(_THEN)[0], _TITLE_CHARS // 2)}{_THEN}{title}"
    return title, passages


def of_commit(subject: str, body: str) -> list[Piece]:
    body = re.sub(_TRAILER, "", body).strip()
    if re.match(r"Merge (remote-tracking )?branch ", subject) and body[:1] in ("", "#"):
        return []
    return of_note(subject, body)


def of_note(title: str, body: str) -> list[Piece]:
    pieces = _cut(f"{title}\n{body}")
    return [Piece("", piece, n < 2 * _EMBEDDED_PER_MESSAGE) for n, piece in enumerate(pieces)]


def _title(messages: list[tuple[str, str, str]], closing: str) -> str:
    request = next((text for role, _, text in messages if role in ("prompt", "slash")), "").strip()
    plan = without_plan_opening(request)
    if plan != request:
        request = plan.strip().partition("\n")[0]
    return shorten((request or closing).lstrip("# ")[: 4 * _TITLE_CHARS], _TITLE_CHARS)


def _cut(text: str) -> list[str]:
    pieces: list[str] = []
    for block in _blocks(text, ("\n\n", "\n", ". ", "。", " ")):
        if pieces and len(pieces[-1]) + len(block) <= _PASSAGE_CHARS:
            pieces[-1] += block
        else:
            pieces.append(block)
    return [piece.strip() for piece in pieces if piece.strip()]


def _blocks(text: str, separators: tuple[str, ...]) -> Iterator[str]:
    if len(text) <= _PASSAGE_CHARS or not separators:
        yield from (text[n : n + _PASSAGE_CHARS] for n in range(0, len(text), _PASSAGE_CHARS))
        return
    *parts, last = text.split(separators[0])
    for part in (*(part + separators[0] for part in parts), last):
        yield from _blocks(part, separators[1:])
