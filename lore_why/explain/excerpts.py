"""What an explanation is made of."""

from dataclasses import dataclass

# Each kind of excerpt, in the order in which they are given, with a word to show beside it.
KINDS = {
    "earlier": "Earlier",  # the request that this one follows up or corrects
    "context": "Agent",  # what the request replies to
    "recap": "Recap",  # from the summary at a compaction, when the request itself is lost
    "detail": "Detail",  # the part of a long request that concerns this code
    "plan": "Plan",
    "checklist": "To-do",  # the item that the agent ticked off after the edit
    "proposal": "Proposed",
    "assent": "Replied",  # the "yes", the choice or the slash command that set the work going
    "choice": "Chose",
    "correction": "Added",
    "task": "Subagent",
    "reasoning": "Found",
    "said": "Said",
    "closing": "Reported",
}
BEFORE_THE_REQUEST = ("earlier", "context")


@dataclass(slots=True)
class Excerpt:
    role: str  # "user" or "assistant"
    text: str
    kind: str  # a key of KINDS
    turn: int


@dataclass(slots=True)
class Explanation:
    prompt: str
    excerpts: list[Excerpt]
