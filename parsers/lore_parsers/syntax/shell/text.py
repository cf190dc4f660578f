"""Text that is only partly known, and the hunks that it amounts to once it is in a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from lore_parsers.events import Hunk, Substitution
from lore_parsers.syntax import diffs

# Unicode noncharacters, which are reserved for a program's internal use.
GAP = "\ufdd0"  # an unknown part of a line: a variable, a wildcard
KEPT = "\ufdd1"  # text that was already in some file

MAX_CHARS = 4_000_000
MAX_CHANGES = 1000
_MIN_FRAGMENT_CHARS = 12  # with no old text beside it, anything shorter would match by chance
_KEPT_LINES = re.compile(f"(?m)^{KEPT}+|{KEPT}$")


class TooLargeError(ValueError):
    """Following the command any further would cost too much time or memory."""


def is_known(text: str) -> bool:
    return GAP not in text and KEPT not in text


def check_size(size: int) -> None:
    if size > MAX_CHARS:
        raise TooLargeError


def concatenate(parts: list[str]) -> str:
    check_size(sum(map(len, parts)))
    return "".join(parts)


class Rewrite(NamedTuple):
    """`old` became `new` somewhere in a file. With no `old`, lines were inserted."""

    old: str
    new: str
    by_pattern: bool = False


@dataclass(frozen=True, slots=True)
class Text:
    """A `body` with markers for what is unknown, and the changes made inside its kept parts."""

    body: str
    changes: tuple[Rewrite, ...] = ()
    # All of it, if an earlier call wrote the kept parts. It is for running, and is no news.
    recalled: str = field(default="", compare=False)

    def __add__(self, other: "Text") -> "Text":
        return join([self, other])

    def changed(self, changes: Iterable[Rewrite]) -> "Text":
        merged = tuple(dict.fromkeys((*self.changes, *changes)))
        if len(merged) > MAX_CHANGES:
            raise TooLargeError
        return Text(self.body, merged)

    def carried(self) -> "Text":
        """What remains after an unknown cut or reordering: the same news, in unknown places."""
        insertions = self._insertions()
        if not insertions and not self.changes:
            return EXISTING
        return Text(KEPT, self.changes).changed(insertions)

    def replace(self, old: str, new: "Text", count: int = -1, by_pattern: bool = False) -> "Text":
        if old and is_known(old) and old in self.body:
            check_size(self.body.count(old) * len(new.body))
            return Text(self.body.replace(old, new.body, count), self.changes).changed(new.changes)
        if is_known(self.body + old):
            return self
        return self.changed([*new.changes, Rewrite(old, new.body, by_pattern)])

    def differences(self) -> tuple[list[Hunk], list[Substitution]]:
        hunks: list[Hunk] = []
        substitutions: list[Substitution] = []
        for change in (*self.changes, *self._insertions()):
            whole, partial = _differences(change)
            hunks += whole
            substitutions += partial
        return hunks, substitutions

    def _insertions(self) -> list[Rewrite]:
        return [Rewrite("", part) for part in self.body.split(KEPT) if part.strip(GAP + " \t\n")]


EMPTY = Text("")
UNKNOWN = Text(GAP)
EXISTING = Text(KEPT)


def join(texts: Iterable[Text]) -> Text:
    parts = list(texts)
    if len(parts) == 1:
        return parts[0]
    recalled = [x.recalled or x.body for x in parts] if any(x.recalled for x in parts) else []
    whole = Text(concatenate([part.body for part in parts]), (), concatenate(recalled))
    changes = [change for part in parts for change in part.changes]
    return whole.changed(changes) if changes else whole


def amended(text: str, hunks: list[Hunk], substitutions: list[Substitution]) -> str:
    """A file's text after an edit. Empty if the edit does not fit, and so the text is unknown."""
    check_size(len(text) * (len(hunks) + len(substitutions)) // 10)
    if hunks and (changed := _with_hunks(diffs.split_lines(text), hunks)):
        return changed
    # An edit that began or ended within a line has only parts of lines in its hunks.
    swaps = [
        ("\n".join(x.before + x.removed + x.after), "\n".join(x.before + x.added + x.after))
        for x in hunks
    ] or [(GAP.join(each.old), GAP.join(each.new)) for each in substitutions]
    for old, new in swaps:
        if not old or old not in text:
            return ""
        check_size(text.count(old) * len(new))
        text = text.replace(old, new)
    return text if swaps else ""


def _with_hunks(lines: list[str], hunks: list[Hunk]) -> str:
    position = 0
    for hunk in hunks:
        # Agents record indentation in ways of their own.
        old = "".join(f"\n{x.strip()}" for x in (*hunk.before, *hunk.removed, *hunk.after)) + "\n"
        present = "".join(f"\n{x.strip()}" for x in lines[position:]) + "\n"
        found = present.find(old) if old.strip() else len(present) - 1
        if found < 0:
            return ""
        start = position + present.count("\n", 0, found) + len(hunk.before)
        lines[start : start + len(hunk.removed)] = hunk.added
        position = start + len(hunk.added)
    return "".join(line + "\n" for line in lines)


def _differences(change: Rewrite) -> tuple[list[Hunk], list[Substitution]]:
    old = change.old.replace(KEPT, GAP)
    new = _KEPT_LINES.sub("", change.new).replace(KEPT, GAP)
    if change.by_pattern and old and "\n" not in old + new:
        return [], _substitutions(old, new)
    hunks, partial = diffs.replacement(old, new) if old else (diffs.whole_text(new), [])
    if is_known(old + new):
        return hunks, partial
    pairs = [(edge.old[0], edge.new[0]) for edge in partial]
    edges = {now for _, now in pairs}
    open_lines = (line.strip() for hunk in hunks for line in hunk.added if GAP in line)
    pairs += [("", line) for line in open_lines if line not in edges]
    return (
        [part for hunk in hunks for part in _known_parts(hunk)],
        [found for was, now in pairs for found in _substitutions(was, now)],
    )


def _substitutions(old: str, new: str) -> list[Substitution]:
    was, now = ([piece for piece in side.split(GAP) if piece] for side in (old, new))
    telling = "".join(was).strip() or len("".join(now).strip()) >= _MIN_FRAGMENT_CHARS
    return [Substitution(was, now)] if telling and was != now else []


def _known_parts(hunk: Hunk) -> list[Hunk]:
    """Split a hunk at the added lines that have gaps. Only a whole hunk keeps its context."""
    removed = list(filter(is_known, hunk.removed))
    if all(map(is_known, hunk.added)):
        before, after = (x if all(map(is_known, x)) else [] for x in (hunk.before, hunk.after))
        return [Hunk(hunk.added, removed, before, after)] if hunk.added or removed else []
    runs = [list(lines) for known, lines in groupby(hunk.added, is_known) if known]
    return [Hunk(run, [] if index else removed, [], []) for index, run in enumerate(runs)]
