"""The short Markdown form of notes and of the answer to `why`."""

from collections.abc import Iterator

from lore_why.agents.mcp.answer import Block
from lore_why.explain.excerpts import BEFORE_THE_REQUEST, KINDS
from lore_why.notes.model import Note
from lore_why.notes.standing import is_upcoming
from lore_why.queries.credit import Credit
from lore_why.queries.why import Why
from lore_why.text import shorten

_BODY_IN_A_LIST = 400


def some(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def notes_block(notes: list[Note], source: str) -> Block:
    return Block(source, [note_entry(note) for note in notes])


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


def place(answer: Why) -> str:
    last = f"-{answer.last_line}" if answer.last_line > answer.line else ""
    return f"{answer.file}:{answer.line}{last}"


def why_entries(answer: Why) -> list[str]:
    """Each commit, request and passage is told once, however many stretches it explains."""
    told: set[str] = set()
    entries = []
    for part in answer.parts or [answer]:
        lines = []
        for line, repeats in _why_lines(part):
            if repeats or line not in told:
                lines.append(line)
            told.add(line)
        entries.append("\n".join(lines))
    return entries


def _why_lines(part: Why) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is worth repeating."""
    code = next((line for line in part.text.split("\n") if line.strip()), "")
    commit = part.commit
    where = f"commit {commit.sha[:7]}" if commit else "not committed yet"
    yield f"**{place(part)}** ({where}) {f'`{shorten(code, 120)}`' if code else 'blank'}", True
    if commit:
        subject = shorten(commit.subject, 200)
        yield f"- Commit: {subject} ({commit.author}, {commit.date[:10]})", False
    for step in part.steps:
        by = step.sha[:7] if step.sha else "an uncommitted change"
        origin = f", from {step.from_file}" if step.from_file != part.file else ""
        yield f"- Later {step.change} by {by}{origin}", False
    for credit in part.attributions:
        shared = f", shared by {credit.shared_by}" if credit.shared_by else ""
        name = f"{credit.agent} session {credit.session_id}:{credit.turn}{shared}"
        yield f"- Written by {name}, {credit.tier} {credit.confidence:.2f}", True
        yield f"- Evidence: {credit.evidence}", False
        for label, text in _story(credit):
            yield f"- {label}: {shorten(text, 1200)}", False
    if part.reason:
        yield f"- No conversation: {part.reason.replace('--include-weak', 'include_weak')}", True
        if commit and commit.committed_by:
            yield f"- Committed, but not written, by session {commit.committed_by}", False
    if commit and commit.body:
        yield f"- Commit message: {shorten(commit.body, 500)}", False


def _story(credit: Credit) -> list[tuple[str, str]]:
    passages = [
        (f"{KINDS[x.kind]} ({'user' if x.role == 'user' else 'agent'})", x.text)
        for x in credit.excerpts
    ]
    if credit.prompt:
        earlier = sum(x.kind in BEFORE_THE_REQUEST for x in credit.excerpts)
        passages.insert(earlier, ("Request (user)", credit.prompt))
    return passages
