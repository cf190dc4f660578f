"""With a prompt: a line or two, if it plainly touches a note."""

from lore_why.agents.evidence import present, quote
from lore_why.agents.hooks.already_said import AlreadySaid
from lore_why.agents.hooks.call import HookCall
from lore_why.agents.hooks.lookup import look_up
from lore_why.agents.hooks.note_lines import describe, key_of
from lore_why.agents.hooks.relevance import touched_by
from lore_why.notes.binding import in_force
from lore_why.notes.rows import Record

_MOST = 2


def respond(call: HookCall) -> str:
    prompt = call.text("prompt").strip()
    if not prompt or prompt.startswith(call.dialect.notices):
        return ""
    if not (workspace := call.workspace()):
        return ""
    notes = look_up("remind", workspace.root, in_force)
    said = AlreadySaid(call)
    told = said.current()
    # Under a key of its own: a reminder is too short to stand in for guard.
    fresh = {f"remind {key_of(x)}": x for x in best_for(prompt, notes) if key_of(x) not in told}
    won = said.claim(fresh) if fresh else None
    chosen = [note for key, note in fresh.items() if won is None or key in won]
    return call.context("UserPromptSubmit", render(chosen))


def best_for(prompt: str, notes: list[Record]) -> list[Record]:
    return touched_by(prompt, notes)[:_MOST]


def render(notes: list[Record]) -> str:
    lines = "\n".join(describe(note, body=30) for note in notes)
    return present(quote(lines, "notes that this prompt touches")) if notes else ""
