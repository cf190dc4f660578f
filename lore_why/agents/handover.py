"""A text that lets a new conversation take up where an archived one ended."""

from lore_parsers.registry import display_name
from lore_why.agents import evidence
from lore_why.queries.sessions import Conversation, Turn
from lore_why.store.steps import OPENERS, REMARKS

_BUDGET = 3000  # tokens
_LONG, _SHORT = 500, 120  # of one message
_MOST_NAMES = 20


def handover(conversation: Conversation, focus: int | None = None) -> str:
    """The first turn and the one in `focus` come first for room, and then the latest."""
    session, turns = conversation.session, {turn.number: turn for turn in conversation.turns}
    told: dict[int, str] = {}
    room, last = _BUDGET, max(turns, default=0)
    for number in dict.fromkeys(
        [focus or last, min(turns.keys() - {0}, default=0), *reversed(turns)]
    ):
        text = _turn(turns[number], number in (focus, last)) if number in turns else ""
        if text and (not told or evidence.tokens(text) <= room):
            told[number] = evidence.within(text, _BUDGET * 2 // 3)
            room -= evidence.tokens(told[number])
    source = f"{display_name(session.agent)} session {session.short_id}, {session.ended[:10]}"
    left = f" {len(turns) - len(told)} turns are left out." * (len(told) < len(turns))
    about = f" Turn {focus} is the one in question." * bool(focus)
    opening = (
        f"This takes up an earlier conversation, of which the record follows.{about}{left} "
        f"`lore show {evidence.inert(session.short_id)}:TURN` prints any turn whole. The code may "
        "have changed since, so look at it before you act."
    )
    record = "\n\n".join(told[number] for number in sorted(told))
    return f"{opening}\n\n{evidence.present(evidence.quote(record, source))}"


def _turn(turn: Turn, in_full: bool) -> str:
    size = _LONG if in_full else _SHORT
    main = [entry for entry in turn.entries if not entry.subagent]
    said = [("User", x.text) for x in main if x.role in (*OPENERS, *REMARKS, "task")]
    for role, label in (("summary", "Summary"), ("plan", "Plan"), ("reply", "Agent")):
        said += [(label, x.text) for x in main if x.role == role][-1:]
    lines = [f"{label}: {evidence.within(' '.join(text.split()), size)}" for label, text in said]
    for role, label in (("edit", "Edited"), ("commit", "Committed")):
        names = list(dict.fromkeys(x.text for x in turn.entries if x.role == role and x.text))
        lines += [f"{label}: {', '.join(names[:_MOST_NAMES])}"] * bool(names)
    return "\n".join([f"Turn {turn.number}", *lines]) if lines else ""
