"""Guard's warnings from history: deliberate lines, and code that a user did not want.

Until there is something to work out or to say, nothing heavy is imported and git is not run.
"""

from __future__ import annotations

import math
import os
from zlib import crc32

from lore_why.agents.hooks.changes import Change, lines_read
from lore_why.files import decode_text
from lore_why.language.code import squeezed
from lore_why.queries.deliberate.places import marks_stamp
from lore_why.store.purposes import marked_file
from lore_why.store.tables import get_meta

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from lore_why.agents.hooks.touched import Touched
    from lore_why.store.workspace import Workspace

    Mark = dict[str, Any]  # the fields of a Deliberate

CHANGED, BROUGHT_BACK, READ = "changed", "brought back", "read"
_MOST = 3
_LEAST_FOR_A_READ = 0.52  # in weight: nothing is at stake yet
_LARGEST_FILE = 2_000_000
_QUOTE_TOKENS = 80
_SPEAKERS = {"commit": "the commit", "review": "a review", "failure": "a failing command"}
_ADVICE = {
    CHANGED: "This call changes code that was written that way on purpose. Unless the user asked "
    "for that, or the reason no longer holds, undo it or keep its effect, and tell the user.",
    BROUGHT_BACK: "This call brings back code that a user did not want. Unless the user has asked "
    "for it now, undo that, and tell the user.",
    READ: "These lines are there on purpose; keep their effect if you change them.",
}


class Caution:
    """One thing to tell an agent."""

    def __init__(self, occasion: str, path: str, mark: Mark, lines: Collection[int]) -> None:
        self.occasion, self.path, self.mark, self.lines = occasion, path, mark, sorted(lines)
        self.key = _key(mark["quotes"][0])

    def quotes(self, told: Collection[str]) -> list[Mark]:
        first, *rest = self.mark["quotes"]
        return [first] + [x for x in rest if self.occasion != READ and _key(x) not in told]


def cautions(
    workspace: Workspace, touched: Touched, path: str, session_id: str, now: float = math.inf
) -> list[Caution]:
    """For one file of a call, the weightiest first, and without the session's own lines."""
    name = workspace.relative_path(path)
    lines = _lines_of(path)
    change, read = Change(touched, path, lines), lines_read(touched, path, len(lines))
    if not (change.gone or change.added or read) or not _has_history(workspace):
        return []
    found = []
    for mark in (
        _marks(workspace, name, lines, change.gone or read, now) if change.gone or read else ()
    ):
        here = {change.finder.find(*place) or 0 for place in mark["places"]} - {0}
        occasion, hit = (CHANGED, x) if (x := here & change.gone) else (READ, here & read)
        is_worth_it = occasion == CHANGED or mark["weight"] >= _LEAST_FOR_A_READ
        if hit and is_worth_it and mark["session_id"] != session_id:
            found.append(Caution(occasion, name, mark, hit))
    found = _by_reason(found)
    if change.added:
        found[:0] = _brought_back(workspace, name, change.added, session_id, now)
    return found if found and _may_speak(workspace) else []


def chosen(found: list[Caution], told: Collection[str]) -> list[Caution]:
    """Changes go before reads. Once told, a read's three do not make way for lesser ones."""
    distinct = list({each.key: each for each in reversed(found)}.values())[::-1]
    urgent = [x for x in distinct if x.occasion != READ and x.key not in told]
    read = sorted((x for x in distinct if x.occasion == READ), key=lambda x: -x.mark["weight"])
    return urgent[:_MOST] or [x for x in read[:_MOST] if x.key not in told]


def keys_of(said: list[Caution], told: Collection[str]) -> list[str]:
    return [_key(quote) for each in said for quote in each.quotes(told)]


def block_of(said: list[Caution], told: Collection[str]) -> str:
    from lore_why.agents.evidence import quote
    from lore_why.agents.hooks.note_lines import clip
    from lore_why.text import spelled_ranges

    rows = []
    for each in said:
        mark, place = each.mark, clip(each.path, 25)
        place += f":{spelled_ranges(each.lines, 3)}" if each.lines else ""
        source = f"session {mark['address']}" if mark["address"] else f"commit {mark['commit'][:7]}"
        rows.append(f"- {place}: {mark['cause']} ({source}, {mark['date'][:10]})")
        for words in each.quotes(told):
            speaker = "the user" if words["role"] == "user" else "the agent"
            rows.append(
                f"  {_SPEAKERS.get(words['kind'], speaker)}: {clip(words['text'], _QUOTE_TOKENS)}"
            )
    return quote("\n".join(rows), "earlier work on this code")


def advice_on(said: list[Caution], *, is_stopped: bool) -> str:
    first = said[0].mark
    more = f"More: `lore-why show {first['address'] or first['commit'][:7]}`."
    advice = [] if is_stopped else dict.fromkeys(_ADVICE[each.occasion] for each in said)
    return " ".join([*advice, more])


def _by_reason(found: list[Caution]) -> list[Caution]:
    """Lines with the same reason are told together, in the words for the weightiest."""
    merged: dict[tuple[str, str], Caution] = {}
    for each in sorted(found, key=lambda each: (each.occasion == READ, -each.mark["weight"])):
        first = merged.setdefault((each.occasion, each.key), each)
        first.lines = sorted({*first.lines, *each.lines})
    return list(merged.values())


def _key(quote: Mark) -> str:
    return f"reason {crc32(quote['text'].encode('utf-8', 'replace')):x}"


def _lines_of(path: str) -> list[str]:
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
        return []
    with open(path, "rb") as file:
        text = decode_text(file.read(), "replace")
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _has_history(workspace: Workspace) -> bool:
    return get_meta(workspace.db, "sessions") not in ("", "0")


def _may_speak(workspace: Workspace) -> bool:
    """Not from an index that a new privacy rule has yet to reach."""
    from lore_why.store.policy import DECIDED

    if get_meta(workspace.db, DECIDED) == workspace.policy.stamp:
        return True
    from lore_why.agents.hooks.background import start_scan

    start_scan(workspace.root)
    return False


def _marks(
    workspace: Workspace, name: str, lines: list[str], wanted: set[int], now: float
) -> list[Mark]:
    stamp, _, marks = marked_file(workspace.db, workspace.repo.worktree_name, name)
    if stamp != marks_stamp(workspace):
        from lore_why.queries.deliberate.at_head import marks_for_hook, start_marking

        texts = {squeezed(lines[n - 1]) for n in wanted if 0 < n <= len(lines)}
        marks, is_all = marks_for_hook(workspace, name, lambda text: squeezed(text) in texts, now)
        if not is_all:
            start_marking(workspace.root)
    return list(marks)


def _brought_back(
    workspace: Workspace, name: str, added: list[str], session_id: str, now: float
) -> list[Caution]:
    from lore_why.queries.deliberate.unwanted import as_unwanted, earlier_removals

    matches = [x for x in earlier_removals(workspace.db, name, added, now) if x[0] != session_id]
    marks = (as_unwanted(workspace, name, match) for match in matches[:_MOST])
    return [Caution(BROUGHT_BACK, name, mark, ()) for mark in marks if mark]
