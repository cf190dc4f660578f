"""The short Markdown form of notes and of the answer to `why`."""

from sqlite3 import Connection

from lore_why.agents.mcp.answer import Quoted
from lore_why.notes.model import Note
from lore_why.notes.standing import is_upcoming
from lore_why.queries.rows import Row, why_rows
from lore_why.queries.why import Why
from lore_why.text import shorten

_BODY_IN_A_LIST = 400
_QUOTATION, _OTHER_ROW = 1200, 500  # characters
_FOR_EVERY_STRETCH = ("unknown", "commit", "uncommitted", "writer", "git-ai")


def some(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def notes_block(notes: list[Note], source: str) -> Quoted:
    return Quoted(source, [note_entry(note) for note in notes])


def note_entry(note: Note) -> str:
    body = f"\n  {shorten(note.body, _BODY_IN_A_LIST)}" if note.body else ""
    return f"- **{note.kind}** `{note.id}` {shorten(note.title, 300)} ({_origin(note, 3)}){body}"


def whole_note(note: Note) -> list[str]:
    facts = {
        "Valid until": note.valid_until,
        "Supersedes": ", ".join(note.supersedes),
        "Superseded by": ", ".join(note.superseded_by),
        "Links to": ", ".join(note.links),
        "Linked from": ", ".join(note.backlinks),
        "Session": note.session_id,
        "Quote": note.quote and shorten(note.quote, _BODY_IN_A_LIST),
    }
    return [
        f"**{note.kind}** {note.title} ({_origin(note, 20)})",
        *(f"- {name}: {value}" for name, value in facts.items() if value),
        *([f"\n{note.body}"] if note.body else []),
    ]


def _origin(note: Note, anchors: int) -> str:
    facts = (
        note.status != "active" and note.status,
        note.file and is_upcoming(note.valid_from, note.recorded_at) and "not in force yet",
        not note.reviewed and "unreviewed",
        f"commit {note.commit[:7]}" if note.commit else note.source,
        (note.valid_from or "")[:10],
        note.anchors and f"on {some(note.anchors, anchors)}",
    )
    return ", ".join(fact for fact in facts if fact)


def why_entries(db: Connection, answer: Why) -> list[str]:
    """Each commit, request and passage is told once, however many stretches it explains."""
    told: set[str] = set()
    entries = []
    for part in answer.parts or [answer]:
        code = next((line for line in part.text.split("\n") if line.strip()), "")
        lines = [f"**{part.place}** {f'`{shorten(code, 120)}`' if code else 'blank'}"]
        # Notes have a block of their own, so that a long conversation cannot crowd them out.
        for row in (x for x in why_rows(db, part, "include_weak") if x.section != "notes"):
            line = _row_line(row)
            if row.kind in _FOR_EVERY_STRETCH or line not in told:
                lines.append(line)
            told.add(line)
        entries.append("\n".join(lines))
    return entries


def _row_line(row: Row) -> str:
    speaker = {"user": " (user)", "assistant": " (agent)"}.get(row.speaker, "")
    text = shorten(row.text, _QUOTATION if speaker else _OTHER_ROW)
    asides = [shorten(row.detail, 100), f"turn {row.link}" if row.kind == "writer" else ""]
    text += f" ({'; '.join(filter(None, asides))})" if any(asides) else ""
    return f"- {row.label}{speaker}: {text}" if row.label else f"  - {text}"
