"""At the end of a turn: scan in the background, and perhaps ask for a decision to be recorded."""

import json

from lore_why.agents.evidence import present, quote
from lore_why.agents.hooks.already_said import AlreadySaid
from lore_why.agents.hooks.background import start_scan
from lore_why.agents.hooks.call import HookCall, is_on
from lore_why.agents.hooks.held import release
from lore_why.agents.hooks.note_lines import clip

_NUDGED = "nudged"
_NUDGE = (
    "lore: this session seems to have settled something, quoted below. If it will matter to later "
    "work and the code does not show it, record it with `lore-why note --source agent --kind "
    "decision|constraint|rejected-approach --title … --body WHY --files …` or lore_note. If not, "
    "just finish. You will not be asked again."
)


def respond(call: HookCall) -> str:
    if not (workspace := call.workspace()):
        return ""
    start_scan(workspace.root)
    said = AlreadySaid(call)
    if release(call):  # the model never got it, so it must not count as said
        said.start_over()
    if call.fields.get("stop_hook_active") or not call.is_at("Stop"):
        return ""
    if _NUDGED in said.ever() or not is_on(workspace, "hooks.nudge", default=True):
        return ""
    from lore_why.agents.hooks.unrecorded import recent_words, unrecorded_decision

    # Without a claim on record, it would be asked at every turn.
    if not (sentence := unrecorded_decision(recent_words(call))) or not said.claim([_NUDGED]):
        return ""
    evidence = present(quote(clip(sentence, 60), "this session"))
    return json.dumps(call.dialect.another_turn(f"{_NUDGE}\n{evidence}"))
