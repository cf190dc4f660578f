"""Checks messages against the Lore Protocol."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from lore_why.git.messages import ParsedMessage, parse_committed, parse_edited
from lore_why.git.repository import Repository
from lore_why.language.trailer_keys import (
    CHOICES,
    ID_KEYS,
    ID_PATTERN,
    INTENT_LIMIT,
    KEYS,
    SINGLE_KEYS,
    Trailer,
    as_choice,
    known_key,
)
from lore_why.language.trailers import split_message, split_rejected
from lore_why.text import count, shorten

# Messages that git writes, and that say nothing of their own.
_GENERATED = {
    "merge": r"Merge (?:branch|commit|pull request|remote-tracking branch|tag)(?:e?s)? ",
    "revert": r'(?:Revert|Reapply) "',
    "fixup": r"(?:fixup|squash|amend)! ",
}


@dataclass(frozen=True)
class Violation:
    level: Literal["error", "warning"]
    rule: str
    message: str


@dataclass(frozen=True)
class Verdict:
    commit: str | None
    subject: str
    skipped: str | None  # merge, revert or fixup
    problems: list[Violation]

    @property
    def valid(self) -> bool:
        return all(problem.level != "error" for problem in self.problems)


def validate_text(repo: Repository, text: str, *, strict: bool) -> Verdict:
    """A message as it leaves the editor, with git's comments still in it."""
    return _verdict(parse_edited(repo, text.replace("\r\n", "\n")), strict=strict)


def validate_commits(repo: Repository, revisions: str, *, strict: bool) -> list[Verdict]:
    """One commit, or a range such as main..HEAD, oldest first."""
    return [_verdict(parsed, strict=strict) for parsed in parse_committed(repo, revisions)]


def _verdict(parsed: ParsedMessage, *, strict: bool) -> Verdict:
    sha, message = parsed.sha, parsed.text
    subject, _, rest = message.strip().partition("\n")
    kinds = (kind for kind, pattern in _GENERATED.items() if re.match(pattern, subject))
    if skipped := "merge" if parsed.merge else next(kinds, None):
        return Verdict(sha, subject, skipped, [])
    prose, trailers = split_message(message)
    seen_by_git = [Trailer(*pair) for pair in parsed.trailers]
    problems = [
        *_check_intent(prose.partition("\n")[0] if subject else "", rest),
        *_check_values(trailers),
        *_check_spelling(seen_by_git),
        *_check_visibility(trailers, seen_by_git),
        *(_check_required(trailers) if strict else ()),
    ]
    return Verdict(sha, subject, None, problems)


def _check_intent(intent: str, rest: str) -> Iterator[Violation]:
    if not intent:
        yield Violation("error", "intent-missing", "There is no intent line; say why in line 1.")
    elif len(intent) > INTENT_LIMIT:
        advice = f"The intent line has {len(intent)} characters; keep to {INTENT_LIMIT}."
        yield Violation("warning", "intent-length", advice)
    if rest.partition("\n")[0].strip():
        yield Violation("warning", "blank-line", "Leave a blank line after the intent line.")


def _check_values(trailers: list[Trailer]) -> Iterator[Violation]:
    for key, value in trailers:
        shown = f"{key} is {shorten(value, 40)!r}"
        if key in CHOICES and value not in CHOICES[key]:
            yield Violation("error", "unknown-value", f"{shown}; use {', '.join(CHOICES[key])}.")
        elif key in ID_KEYS and not re.fullmatch(ID_PATTERN, value):
            # Other tools have a Depends-On and a Supersedes of their own.
            level: Literal["error", "warning"] = "error" if key == "Lore-id" else "warning"
            yield Violation(
                level, "id-format", f"{shown}; a Lore-id is 8 hex digits in lower case."
            )
        elif key == "Rejected" and not all(split_rejected(value)):
            yield Violation("warning", "rejected-format", f"{shown}; write `alternative | reason`.")
    for key in SINGLE_KEYS:
        if sum(found == key for found, _ in trailers) > 1:
            yield Violation("error", "repeated-key", f"{key} has more than one value; keep one.")


def _check_spelling(seen_by_git: list[Trailer]) -> Iterator[Violation]:
    for key, value in seen_by_git:
        if key not in KEYS:
            close = get_close_matches(key.capitalize(), KEYS, n=1, cutoff=0.85)
            if meant := known_key(key) or next(iter(close), None):
                yield Violation("warning", "spelling", f"Write {meant}, not {key}.")
        elif not value:
            yield Violation("error", "empty-value", f"{key} is empty; fill it in or remove it.")
        elif (choice := as_choice(key, value)) and choice != value:
            yield Violation("warning", "spelling", f"Write {key}: {choice}, not {value}.")


def _check_visibility(trailers: list[Trailer], seen_by_git: list[Trailer]) -> Iterator[Violation]:
    hidden = len(trailers) - sum(bool(known_key(key)) for key, _ in set(seen_by_git))
    if hidden > 0:
        yield Violation(
            "warning",
            "hidden-from-git",
            f"git cannot see {count(hidden, 'trailer')}; put them all in the last paragraph, "
            "one to a line, and indent a value that wraps.",
        )


def _check_required(trailers: list[Trailer]) -> Iterator[Violation]:
    present = {key for key, _ in trailers}
    for keys in (["Confidence"], ["Scope-risk"], ["Constraint", "Directive"]):
        if present.isdisjoint(keys):
            yield Violation("error", "required", f"Add a {' or '.join(keys)} trailer.")
