"""The passages that explain one edit."""

from dataclasses import dataclass
from sqlite3 import Connection

from lore_why.text import shorten


@dataclass(slots=True)
class Excerpt:
    role: str  # "user" or "assistant"
    text: str
    kind: str  # what it adds to the explanation
    turn: int


@dataclass(slots=True)
class Explanation:
    prompt: str
    excerpts: list[Excerpt]


def request_for(db: Connection, edit_id: str) -> str:
    """What the user asked for, at the cost of a query or two."""
    row = db.execute(
        """SELECT text FROM edits JOIN steps USING (session_id) WHERE edits.id = ?
           AND steps.seq < edits.seq AND role IN ('prompt', 'slash', 'queued', 'feedback')
           ORDER BY length(text) < 12, steps.seq DESC""",
        (edit_id,),
    ).fetchone()
    return shorten(row[0], 600) if row else ""


def explain(db: Connection, edit_id: str, path: str, code: list[str]) -> Explanation:
    """`code` is the line asked about, then the lines around it that the same edit wrote."""
    said = db.execute(
        """SELECT text, turn FROM edits JOIN steps USING (session_id) WHERE edits.id = ?
           AND steps.seq < edits.seq AND role = 'reply' ORDER BY steps.seq DESC LIMIT 1""",
        (edit_id,),
    )
    excerpts = [Excerpt("assistant", shorten(text, 300), "said", turn) for text, turn in said]
    return Explanation(request_for(db, edit_id), excerpts)
