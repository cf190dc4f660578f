"""Who wrote some lines, and why: one value, whichever record says so."""

from dataclasses import dataclass, field

from lore_why.explain.excerpts import Excerpt
from lore_why.text import count


@dataclass(slots=True, kw_only=True)
class Credit:
    source: str  # "session", "shared" (by a teammate) or "git-ai" (its note on the commit)
    agent: str | None  # none if a person typed the lines
    session_id: str | None
    model: str | None
    author: str | None  # who typed them or worked with the agent, if the record says
    prompt: str | None  # the request
    excerpts: list[Excerpt] = field(default_factory=list)
    evidence: str


@dataclass(slots=True, kw_only=True)
class SessionCredit(Credit):
    """An attribution: lore has matched the lines itself, and has the session."""

    agent: str
    session_id: str
    model: str
    prompt: str  # empty if the transcript no longer holds it
    confidence: float
    tier: str
    via: str
    turn: int
    date: str  # of the edit
    title: str  # of the session
    subagent: bool
    shared_by: str | None  # the teammate whose session it is
    because: Excerpt | None = None  # the passage that says why the lines are as they are


@dataclass(slots=True)
class Request:
    """One thing that a user asked for, and how many lines came of it."""

    session_id: str
    agent: str
    turn: int
    prompt: str
    confidence: float
    tier: str
    lines: int
    removed: int = field(default=0, kw_only=True)  # lines, where it wrote none

    @property
    def size(self) -> str:
        return (
            f"removed {count(self.removed, 'line')}" if self.removed else count(self.lines, "line")
        )


@dataclass(slots=True)
class Probable:
    """A session that seems to be behind a line which no edit holds. It is not an attribution."""

    session_id: str
    agent: str
    turn: int
    prompt: str
    excerpts: list[Excerpt]
    evidence: str
