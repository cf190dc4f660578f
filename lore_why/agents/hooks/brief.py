"""At the start of a session, and after a compaction: the gist of the project's memory."""

from collections import Counter
from pathlib import Path

from lore_why.agents.evidence import present, quote, tokens
from lore_why.agents.hooks.already_said import AlreadySaid
from lore_why.agents.hooks.call import HookCall
from lore_why.agents.hooks.lookup import look_up
from lore_why.agents.hooks.note_lines import (
    clip,
    describe,
    fitting,
    in_detail,
    key_of,
    without_old_trailers,
)
from lore_why.notes.rows import Record
from lore_why.queries.briefing import Briefing, briefing
from lore_why.text import count, local_time

BUDGET = 470  # tokens, by an estimate that runs a little low on ids and paths
_FRAME = 65  # the sentence that ranks the evidence, its tags and the count of what is left out
_RECENT = 3
_HOW_TO_ASK = (
    "Before you change code that looks odd, run `lore-why why FILE:LINE`. For earlier decisions, "
    '`lore-why ask "QUESTION"`. MCP: lore_why, lore_ask.'
)


def respond(call: HookCall) -> str:
    said = AlreadySaid(call)
    if call.text("source") in ("compact", "clear"):
        said.start_over()
    if not (workspace := call.workspace()):
        return ""
    if call.dialect.repeats_hooks:
        won = said.claim([key := f"brief {call.text('timestamp')[:40]!a}"])
        if not call.fields or (won is not None and key not in won):
            return ""
    given = call.options.get("--file")
    file = workspace.relative_path(given, Path(call.directory)) if given else None
    found = look_up("brief", workspace.root, lambda tables: briefing(tables, file))
    if not found.notes and (file is not None or not (found.sessions or found.unreadable)):
        return ""
    return call.context("SessionStart", render(found, said.ever()))


def render(found: Briefing, in_play: list[str]) -> str:
    """`in_play` holds the keys of the notes that the session has met, which go first."""
    if found.file is not None:
        return _for_file(found.notes, clip(found.file or ".", 25))
    heading = _heading(found)
    room = BUDGET - _FRAME - tokens(heading + _HOW_TO_ASK)
    order = {key: place for place, key in enumerate(in_play)}
    notes = without_old_trailers(found.notes)
    # Guard brings anchored constraints later. For the others, this is the only chance.
    constraints = sorted(
        (note for note in notes if note["kind"] == "constraint"),
        key=lambda x: (order.get(key_of(x), len(order)), bool(x["anchors"] or x["commit"])),
    )
    others = [note for note in notes if note["kind"] != "constraint"]
    others.sort(key=lambda note: note["valid_from"] or "", reverse=True)
    recent = fitting(map(describe, others[:_RECENT]), room // 3 if constraints else room)
    room -= sum(tokens(line) + 1 for line in recent)
    lines = fitting((describe(note, anchors=True) for note in constraints), room) + recent
    parts = [heading, present(quote("\n".join(lines), "project notes")) if lines else ""]
    if left := len(found.notes) - len(lines):
        parts.append(f"{left:,} more: `lore-why note list`.")
    return "\n".join(filter(None, [*parts, _HOW_TO_ASK]))


def _heading(found: Briefing) -> str:
    kinds = Counter(note["kind"] for note in found.notes)
    held = [count(kinds[kind], kind) for kind in ("constraint", "decision") if kinds[kind]]
    if rejected := kinds["rejected-approach"]:
        held.append(f"{rejected:,} rejected approach{'es' if rejected > 1 else ''}")
    if not found.scanned:
        freshness = "Past sessions are not indexed yet (`lore-why scan`)."
    else:
        behind = "; newer commits are not indexed yet" if found.behind else ""
        when = local_time(found.scanned, clock=True)
        freshness = f"{count(found.sessions, 'past session')}, last scanned {when}{behind}."
    if found.unreadable:
        freshness += f" {count(found.unreadable, 'note file')} cannot be read: `lore-why verify`."
    return f"lore, this project's memory: {', '.join(held) or 'no notes'}. {freshness}"


def _for_file(notes: list[Record], name: str) -> str:
    if not notes:
        return f"No note is anchored to {name}."
    lines = in_detail(without_old_trailers(notes), BUDGET - _FRAME - 30)
    left = len(notes) - len(lines)
    more = f"\n{left:,} more: `lore-why note list --file FILE`." if left else ""
    return present(quote("\n".join(lines), f"notes on {name}")) + more
