"""Reads a model's reply, and keeps only the notes that the transcript bears out."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lore_why.distill.backends.protocol import MORE_ROOM, CallFailedError
from lore_why.distill.material import Material, NumberedMessage
from lore_why.errors import LoreError
from lore_why.notes.formats import choose
from lore_why.notes.model import KINDS
from lore_why.text import printable, shorten

_MOST_NOTES = 12
_SHORTEST_QUOTE_BYTES = 12  # "yes, do it" is in many transcripts and supports nothing
_TITLE, _BODY, _QUOTE = 200, 1200, 500
_MOST_STARTS = 200
_REASONING = re.compile(r"\s*(?:<think(?:ing)?>|\[THINK\])")
# A note may quote the tag, so the strings of a JSON object are passed over.
_END_OF_REASONING = re.compile(r'(</think(?:ing)?>|\[/THINK\])|":\s*"(?:[^"\\\n]|\\.)*+"')
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--", "`*")


@dataclass(slots=True)
class Candidate:
    kind: str
    title: str
    body: str
    message: NumberedMessage
    quote: str
    files: list[str]
    supersedes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Dropped:
    title: str
    reason: str


def read_reply(reply: str, material: Material) -> tuple[list[Candidate], list[Dropped]]:
    kept: list[Candidate] = []
    dropped = []
    for item in _listed_notes(reply):
        fields = item if isinstance(item, dict) else {}
        found = _candidate(fields, material) if len(kept) < _MOST_NOTES else "too many notes"
        if isinstance(found, str):
            dropped.append(Dropped(shorten(_text(fields, "title"), 80), found))
        else:
            kept.append(found)
    return kept, dropped


def _listed_notes(reply: str) -> list[Any]:
    """Models wrap JSON in fences, greetings and their own reasoning."""
    reply = re.sub(r"\A```\w*", "", _after_reasoning(reply).strip()).strip()
    starts = [found.start() for found in re.finditer(r"\{|\A\[", reply)]
    decoder = json.JSONDecoder(strict=False)
    for start in starts[:_MOST_STARTS]:
        with suppress(ValueError, RecursionError):
            value = decoder.raw_decode(reply, start)[0]
            if isinstance(notes := value.get("notes") if isinstance(value, dict) else value, list):
                return notes
    raise CallFailedError("the reply holds no list of notes")


def _after_reasoning(reply: str) -> str:
    """Some models have the opening tag in their prompt, so that the reply only closes it."""
    ends = [found.end() for found in _END_OF_REASONING.finditer(reply) if found[1]]
    answer = reply[ends[-1] :] if ends else reply
    if _REASONING.match(answer):
        raise CallFailedError(f"the reply ends inside the model's reasoning; {MORE_ROOM}")
    return answer


def _candidate(fields: dict[str, Any], material: Material) -> Candidate | str:
    """Or the reason to drop it."""
    try:
        kind = choose("kind", _text(fields, "kind"), KINDS)
    except LoreError:
        return "its kind is unknown"
    if not (title := shorten(_text(fields, "title"), _TITLE)):
        return "it has no title"
    quote = _text(fields, "quote").strip('"“”… ').removesuffix("...")
    wanted = _folded(quote).rstrip(".")
    if len(wanted.encode()) < _SHORTEST_QUOTE_BYTES:
        return "its quotation is missing or too short"
    # Models miscount, so the number only decides between messages that have the words.
    cited_first = sorted(
        material.messages, key=lambda x: str(x.number) != str(fields.get("message"))
    )
    whole_words = re.compile(rf"(?<![a-z0-9']){re.escape(wanted)}(?![a-z0-9]|'t)")
    message = next((x for x in cited_first if whole_words.search(_folded(x.text))), None)
    if message is None:
        return "its quotation is not in the transcript"
    body, quote = _text(fields, "body")[:_BODY], shorten(quote, _QUOTE)
    return Candidate(
        kind, title, body, message, quote, _texts(fields, "files"), _texts(fields, "supersedes")
    )


def _folded(text: str) -> str:
    """Without the layout, emphasis and typography that copying loses."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return printable(value).strip() if isinstance(value, str) else ""


def _texts(fields: dict[str, Any], name: str) -> list[str]:
    value = fields.get(name)
    items = value if isinstance(value, list) else [value]
    return [printable(item).strip() for item in items if isinstance(item, str)]
