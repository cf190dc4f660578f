"""Notes as the short lines that hooks hand to an agent."""

from __future__ import annotations

from zlib import crc32

from lore_why.agents.evidence import inert, tokens, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from lore_why.notes.rows import Record

_LABELS = {"constraint": "Constraint", "rejected-approach": "Rejected", "decision": "Decision"}
_MOST_TRAILERS = 3


def key_of(note: Record) -> str:
    """Changes with the wording, so that a note which was edited is delivered again."""
    text = f"{note['title']}\n{note['body']}".encode("utf-8", "replace")
    return f"{''.join(note['id'].split())} {crc32(text):x}"


def without_old_trailers(notes: list[Record]) -> list[Record]:
    """A busy file gathers trailers from every commit, and nobody retires them."""
    trailers = [note for note in notes if note["commit"]]
    return [note for note in notes if not note["commit"]] + trailers[:_MOST_TRAILERS]


def describe(note: Record, *, body: int = 0, anchors: bool = False) -> str:
    """One line, with up to `body` tokens of the reasons."""
    facts = [f"commit {note['commit'][:7]}" if note["commit"] else clip(note["id"], 12)]
    # Where the file is known, a symbol still says which part of it is meant.
    if places := [anchor for anchor in note["anchors"] if anchors or "::" in anchor]:
        facts.append(clip(", ".join(places), 15))
    if not note["reviewed"]:
        facts.append("unreviewed")
    reasons = f" — {clip(note['body'], body)}" if body and note["body"].strip() else ""
    return f"- {_LABELS[note['kind']]}: {clip(note['title'], 60)}{reasons} ({'; '.join(facts)})"


def clip(text: str, budget: int) -> str:
    return within(inert(" ".join(text[: budget * 20].split())), budget)


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """The first lines that fit in `budget` tokens."""
    kept = []
    for line in lines:
        budget -= tokens(line) + 1
        if budget < 0:
            break
        kept.append(line)
    return kept


def in_detail(notes: list[Record], budget: int) -> list[str]:
    """Lines for the first of `notes`. Reasons are cut short before any note is left out."""
    for body in (150, 60, 25):
        lines = fitting((describe(note, body=body) for note in notes), budget)
        if len(lines) == len(notes):
            break
    return lines
