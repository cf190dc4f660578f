"""Lays out answers for a terminal."""

from collections.abc import Iterator

from lore_why.cli.output import line, styled
from lore_why.notes.model import Note
from lore_why.queries.credit import Credit
from lore_why.queries.sessions import short_id
from lore_why.queries.why import Why
from lore_why.text import local_time
from lore_why.workspace import Workspace


def why_lines(workspace: Workspace, answer: Why) -> Iterator[str]:
    for part in answer.parts or [answer]:
        yield line(styled(f"{part.file}:{part.line}", "bold"), "  ", part.text.strip())
        if commit := part.commit:
            yield f"{commit.sha[:7]} {commit.subject} ({commit.author}, {local_time(commit.date)})"
        for each in part.attributions:
            yield from credit_lines(workspace, each)
        if part.reason:
            yield part.reason
    yield from note_lines(answer.notes)


def credit_lines(workspace: Workspace, credit: Credit) -> Iterator[str]:
    yield f"{credit.agent} {short_id(workspace.db, credit.session_id)} {credit.evidence}"
    yield credit.prompt
    yield from (excerpt.text for excerpt in credit.excerpts)


def note_lines(notes: list[Note]) -> Iterator[str]:
    for note in notes:
        yield line(styled(note.kind, "magenta"), f"  {note.title} ", styled(note.id, "dim"))
