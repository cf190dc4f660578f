"""How notes, and what is wrong with them, look in a terminal."""

from lore_why.cli.output import KIND_COLOURS, say, say_lines, some, styled, table, warn
from lore_why.notes.model import Note
from lore_why.notes.query import problems
from lore_why.notes.standing import is_upcoming
from lore_why.notes.verify import Finding
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, shorten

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
            styled(note.kind, KIND_COLOURS[note.kind]),
            shorten(note.title, 72) + "".join(f" [{mark}]" for mark in _marks(note)),
            styled(some(note.anchors, 1), "dim"),
        ]
        for note in notes
    ]
    say_lines(table(rows))


def _marks(note: Note) -> list[str]:
    marks = [note.status != "active" and note.status, not note.reviewed and "unreviewed"]
    if note.valid_from and note.file and is_upcoming(note.valid_from, note.recorded_at):
        marks.append(f"from {local_time(note.valid_from)}")
    return [mark for mark in marks if mark]


def note_in_full(note: Note) -> list[str]:
    facts = {
        "id": note.id,
        "kind": note.kind,
        "status": note.status + ("" if note.reviewed else ", private and unreviewed"),
        "source": note.source,
        "anchors": some(note.anchors, 20),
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
    return [styled(note.title, "bold"), *body, "", *table(rows)]


def say_findings(findings: list[Finding], notes_checked: int) -> None:
    for finding in findings:
        say(styled(f"{finding.file}:{finding.line}: ", "bold"), describe(finding))
    if not findings:
        say(f"Checked {count(notes_checked, 'note')}; every anchor and link holds.")


def describe(finding: Finding) -> str:
    subject = f"{finding.target}: " if finding.target else ""
    if not finding.suggestion:
        return f"{subject}{finding.message}"
    hint = "now at {}" if finding.renamed else "did you mean {}?"
    return f"{subject}{finding.message}; {hint.format(finding.suggestion)}"
