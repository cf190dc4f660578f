"""Before a compaction: archive the session, and keep its constraints in the summary."""

from lore_why.agents.evidence import present, quote
from lore_why.agents.hooks.already_said import AlreadySaid
from lore_why.agents.hooks.background import start_scan
from lore_why.agents.hooks.call import HookCall
from lore_why.agents.hooks.lookup import look_up
from lore_why.agents.hooks.note_lines import describe, fitting, key_of
from lore_why.notes.binding import in_force

_BUDGET = 400  # tokens


def respond(call: HookCall) -> str:
    """Plain text: JSON is not allowed in this answer."""
    said = AlreadySaid(call)
    said.start_over()
    if not (workspace := call.workspace()):
        return ""
    start_scan(workspace.root)
    if not call.dialect.hears_compact_hook:
        return ""
    notes = look_up("compact", workspace.root, in_force)
    constraints = {key_of(note): note for note in notes if note["kind"] == "constraint"}
    in_play = [constraints[key] for key in said.ever() if key in constraints]
    if not (lines := fitting((describe(note, anchors=True) for note in in_play), _BUDGET)):
        return ""
    block = quote("\n".join(lines), "constraints on the files of this session")
    return f"Keep these constraints in the summary.\n{present(block)}"
