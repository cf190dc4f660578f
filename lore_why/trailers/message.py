"""Composes and commits a message whose trailers git and the protocol's own tool can both read."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lore_why.errors import LoreError
from lore_why.git.messages import commit, message_of
from lore_why.git.repository import Repository
from lore_why.language.trailer_keys import (
    CHOICES,
    ID_KEYS,
    ID_PATTERN,
    KEYS,
    SINGLE_KEYS,
    Trailer,
    as_choice,
    known_key,
    rejected,
)
from lore_why.language.trailers import read_trailers
from lore_why.text import printable, shorten

_SHAPE = '{"intent": "…", "body": "…", "trailers": {"Constraint": ["…"], "Confidence": "high"}}'
_FOOTER_LINE = re.compile(r"([A-Za-z][A-Za-z0-9-]*): +(\S.*)")


@dataclass(frozen=True)
class CommitMessage:
    intent: str = ""
    body: str = ""
    trailers: list[Trailer] = field(default_factory=list)

    def updated(self, other: CommitMessage) -> CommitMessage:
        """`other` replaces what there can be only one of, and adds to the rest."""
        replaced = {key for key, _ in other.trailers if key in SINGLE_KEYS}
        kept = [trailer for trailer in self.trailers if trailer.key not in replaced]
        return CommitMessage(
            other.intent or self.intent, other.body or self.body, kept + other.trailers
        )

    def text(self) -> str:
        footer = "\n".join(f"{key}: {value}" for key, value in self.trailers)
        return "\n\n".join(part for part in (self.intent, self.body, footer) if part) + "\n"

    def as_json(self) -> dict[str, object]:
        """The shape that `from_json` reads."""
        values = {key: [v for k, v in self.trailers if k == key] for key, _ in self.trailers}
        trailers = {key: x[0] if key in SINGLE_KEYS else x for key, x in values.items()}
        return {"intent": self.intent, "body": self.body, "trailers": trailers}


@dataclass(frozen=True)
class Committed:
    commit: str
    lore_id: str | None
    message: str  # as hooks and the editor left it


def commit_with(
    repo: Repository, message: CommitMessage, options: Sequence[str], *, keep_stdout: bool
) -> Committed:
    return committed_at(repo, commit(repo, message.text(), options, keep_stdout=keep_stdout))


def committed_at(repo: Repository, revision: str) -> Committed:
    text = message_of(repo, revision)
    ids = (value for key, value in read_trailers(text) if key == "Lore-id")
    return Committed(revision, next((x for x in ids if re.fullmatch(ID_PATTERN, x)), None), text)


def finished(message: CommitMessage, lore_id: str | None = None) -> CommitMessage:
    """Ready to commit: one block of trailers in order, with a Lore-id."""
    intent, _, more = printable(message.intent).strip().partition("\n")
    if not intent:
        raise LoreError(
            "The message has no intent line; say why in --intent or in `intent`.", "invalid"
        )
    body, footers = _split_footers(f"{more.strip()}\n\n{printable(message.body).strip(chr(10))}")
    trailers = list(dict.fromkeys([*message.trailers, *footers]))
    if all(key != "Lore-id" for key, _ in trailers):
        trailers.append(Trailer("Lore-id", lore_id or os.urandom(4).hex()))
    for key in SINGLE_KEYS:
        if sum(found == key for found, _ in trailers) > 1:
            raise LoreError(f"{key} is given more than once; keep one.", "invalid")
    trailers.sort(key=lambda found: KEYS.index(found.key) if found.key in KEYS else len(KEYS))
    return CommitMessage(intent.strip(), body, trailers)


def trailer(key: str, value: str) -> Trailer:
    """One that is fit to write: on one line, with its key and value spelled the standard way."""
    key = known_key(key.strip()) or key.strip()
    value = " ".join(printable(value).split())
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", key):
        raise LoreError(
            f"{shorten(key, 40)!r} is no trailer key; use letters, digits and hyphens.", "invalid"
        )
    if not value:
        raise LoreError(f"{key} is empty; give it a value or leave it out.", "invalid")
    if key in CHOICES and not as_choice(key, value):
        raise LoreError(
            f"{key} cannot be {shorten(value, 40)!r}; use {', '.join(CHOICES[key])}.", "invalid"
        )
    if key in ID_KEYS and not re.fullmatch(ID_PATTERN, value):
        raise LoreError(
            f"{key} cannot be {shorten(value, 40)!r}; use a Lore-id of 8 hex digits.", "invalid"
        )
    return Trailer(key, as_choice(key, value) or value)


def from_json(data: bytes) -> CommitMessage:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise LoreError(f"The input is not JSON ({error}); give {_SHAPE}.", "invalid") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("trailers") or {}, dict):
        raise LoreError(f"The JSON has the wrong shape; give {_SHAPE}.", "invalid")
    # A misplaced "Constraint" must not vanish. `sources` comes with a draft, and is not committed.
    if unknown := sorted(set(fields) - {"intent", "body", "trailers", "sources"}):
        raise LoreError(f"The JSON has the unknown field {unknown[0]!r}; give {_SHAPE}.", "invalid")
    given = dict(fields.get("trailers") or {})
    custom = given.pop("custom") if isinstance(given.get("custom"), dict) else {}
    trailers = [
        trailer(key, _string(key, value))
        for key, values in [*given.items(), *custom.items()]
        for value in (values if isinstance(values, list) else [values])
        if value not in (None, "")
    ]
    intent, body = (_string(name, fields.get(name) or "") for name in ("intent", "body"))
    return CommitMessage(intent, body, trailers)


def _string(name: str, value: object) -> str:
    if known_key(name) == "Rejected" and isinstance(value, dict) and "alternative" in value:
        return rejected(
            _string("alternative", value["alternative"]), str(value.get("reason") or "")
        )
    if not isinstance(value, str):
        raise LoreError(f"{name} in the JSON is not text; put it in quotes.", "invalid")
    return value


def _split_footers(body: str) -> tuple[str, list[Trailer]]:
    """A Co-authored-by that ends the body must join the trailers, or git would not see it."""
    lines = body.strip("\n").rstrip().split("\n")
    footers: list[Trailer] = []
    while lines and (found := _FOOTER_LINE.fullmatch(lines[-1])):
        if found[1] not in KEYS and not found[1].lower().endswith("-by"):
            break
        footers.insert(0, trailer(found[1], found[2]))
        lines = "\n".join(lines[:-1]).rstrip().split("\n")
    return "\n".join(lines), footers
