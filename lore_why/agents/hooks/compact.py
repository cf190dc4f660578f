"""Before a compaction: archive the session, and keep its constraints in the summary."""

from lore_why.agents.evidence import present, quote
from lore_why.agents.hooks.background import start_scan
from lore_why.agents.hooks.call import Call
from lore_why.agents.hooks.ledger import Ledger
from lore_why.agents.hooks.lookup import look_up
from lore_why.agents.hooks.wording import describe, fitting, key_of
from lore_why.notes.binding import in_force

_BUDGET = 400  # tokens


def respond(call: Call) -> str:
    """Plain text: Claude Code rejects JSON here."""
    ledger = Ledger(call)
    ledger.start_over()
    if not (workspace := call.workspace()):
        return ""
    start_scan(workspace.root)
    if "turn_id" in call.fields:  # Codex, which takes nothing from this hook
        return ""
    notes = look_up("compact", workspace.root, in_force)
    constraints = {key_of(note): note for note in notes if note["kind"] == "constraint"}
    in_play = [constraints[key] for key in ledger.ever() if key in constraints]
    if not (lines := fitting((describe(note, anchors=True) for note in in_play), _BUDGET)):
        return ""
    block = quote("\n".join(lines), "constraints on the files of this session")
    return f"Keep these constraints in the summary.\n{present(block)}"
