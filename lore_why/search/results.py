"""What `ask` returns."""

from dataclasses import dataclass, field

from lore_why.notes.model import Note

TYPES = ("note", "conversation", "commit", "document")
# Whose words a hit is, by its role. All other roles are the user's.
SPEAKERS = {
    "reply": "agent",
    "plan": "plan",
    "task": "subagent's task",
    "summary": "summary",
    "thought": "agent's reasoning",
    "report": "subagent's report",
    "review": "review",
    "document": "document",
    "failure": "errors",
    "writeup": "agent's write-up",
}


@dataclass(slots=True)
class Result:
    type: str  # one of TYPES
    id: str  # the note's id, the agent's id for the session, the commit's sha, or FILE:LINE
    title: str  # the note's title, the turn's request or the commit's subject
    text: str  # the title, then on a line of its own the excerpt, if there is one
    excerpt: str  # the passage that fits best
    source: str  # where it comes from, in words
    command: str  # opens it
    date: str | None
    score: float  # orders the results of one question; 0 without a question
    survival: float | None = None  # the share of its code that is at HEAD, if it has any
    gone: bool = False  # next to none is
    role: str | None = None  # whose words the excerpt of a conversation holds
    session_id: str | None = None
    turn: int | None = None
    agent: str | None = None
    commit: str | None = None
    note: Note | None = None
    file: str | None = None  # of a document, as are the next two
    line: int | None = None
    status: str | None = None  # as it states it
    repo: str | None = None  # where several were searched


@dataclass(slots=True)
class Answer:
    question: str
    results: list[Result]  # best first; empty if nothing fits
    mode: str = "text"  # or "embeddings", if meaning was compared too
    more: int = 0  # results that the limit cut off
    unknown_words: list[str] = field(default_factory=list)  # in no text, if nothing fits
    warnings: list[str] = field(default_factory=list)
