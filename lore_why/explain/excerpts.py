"""What an explanation is made of."""

from dataclasses import dataclass

LIMIT = 270  # characters: four lines of a terminal
LARGEST_EDIT = 130  # lines; of a longer one, nothing that was said shows one line to be deliberate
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
    "document": "Read",  # a plan, issue or design that was attached or opened
    "review": "Review",
    "command": "Ran",
    "failure": "Failed",  # what a test or command printed
    "report": "Subagent",
    "thought": "Thought",
    "reasoning": "Found",
    "said": "Said",
    "closing": "Reported",
    "writeup": "Wrote",  # in its commit message or pull request
}
# Whose words a reason is, where that is not simply the user's or the agent's.
SOURCES = {
    "plan": "the plan",
    "recap": "the agent's summary",
    "task": "a subagent's task",
    "document": "a document that the agent read",
    "review": "a review",
    "failure": "a failing command",
    "report": "a subagent's report",
    "thought": "the agent's reasoning",
    "writeup": "the agent's commit or pull request",
}
GROUNDS = {
    "insisted": "the user insisted",
    "restored": "it was removed once and put back",
    "review": "a review found a fault",
    "failure": "something failed without it",
}
WEIGHTS = {"insisted": 1.0, "restored": 0.95, "review": 0.9, "failure": 0.8}  # at most
BEFORE_THE_REQUEST = ("earlier", "context")


@dataclass(slots=True)
class Excerpt:
    role: str  # "user" or "assistant"
    text: str
    kind: str  # a key of KINDS
    turn: int


@dataclass(slots=True)
class Purpose:
    """What shows that a line is deliberate."""

    ground: str  # a key of GROUNDS
    weight: float  # up to 1
    quotes: list[Excerpt]


@dataclass(slots=True)
class Explanation:
    prompt: str
    excerpts: list[Excerpt]
    because: Excerpt | None = None  # one of the excerpts, or of the kind "request"
    purpose: Purpose | None = None  # only in what is shared
