"""How notes, and what is wrong with them, look in a terminal."""

from lore_why.cli.output import say_lines, styled, table, warn
from lore_why.notes.model import Note
from lore_why.notes.query import problems
from lore_why.notes.standing import is_upcoming
from lore_why.notes.verify import Finding
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, shorten

_COLOURS = {"constraint": "red", "rejected-approach": "yellow", "decision": "green"}
_MOST_PROBLEMS = 5


def warn_of_problems(workspace: Workspace) -> None:
    found = problems(workspace)
    for problem in found[:_MOST_PROBLEMS]:
        warn(str(problem))
    if len(found) > _MOST_PROBLEMS:
        warn(f"`lore verify` lists {count(len(found) - _MOST_PROBLEMS, 'more problem')}.")


def say_notes(notes: list[Note]) -> None:
    rows = [
        [
            styled(note.id, "cyan"),
            styled(note.kind, _COLOURS[note.kind]),
            shorten(note.title, 72) + "".join(f" [{mark}]" for mark in _marks(note)),
            styled(_some(note.anchors, 1), "dim"),
        ]
        for note in notes
    ]
    say_lines(table(rows))


def _marks(note: Note) -> list[str]:
    marks = [note.status != "active" and note.status, not note.reviewed and "unreviewed"]
    if note.valid_from and note.file and is_upcoming(note.valid_from, note.recorded_at):
        marks.append(f"from {local_time(note.valid_from)}")
    return [mark for mark in marks if mark]


def _some(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def say_note(note: Note) -> None:
    facts = {
        "id": note.id,
        "kind": note.kind,
        "status": note.status + ("" if note.reviewed else ", private and unreviewed"),
        "source": note.source,
        "anchors": _some(note.anchors, 20),
        "valid from": note.valid_from and local_time(note.valid_from),
        "valid until": note.valid_until and local_time(note.valid_until),
        "recorded": note.recorded_at and local_time(note.recorded_at, clock=True),
        "supersedes": ", ".join(note.supersedes),
        "superseded by": ", ".join(note.superseded_by),
        "links to": ", ".join(note.links),
        "linked from": ", ".join(note.backlinks),
        "session": note.session_id,
        "message": note.message,
        "quote": note.quote and " ".join(note.quote.split()),
        "commit": note.commit,
        "file": note.file,
    }
    rows = [[styled(name, "dim"), value] for name, value in facts.items() if value]
    body = ["", note.body] if note.body else []
    say_lines([styled(note.title, "bold"), *body, "", *table(rows)])


def describe(finding: Finding) -> str:
    subject = f"{finding.target}: " if finding.target else ""
    if not finding.suggestion:
        return f"{subject}{finding.message}"
    hint = "now at {}" if finding.renamed else "did you mean {}?"
    return f"{subject}{finding.message}; {hint.format(finding.suggestion)}"
