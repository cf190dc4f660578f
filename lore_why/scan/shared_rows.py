"""Turns the documents that teammates shared of a session into rows for the index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from lore_parsers.agent import Record
from lore_parsers.events import Edit, Event, Hunk, Skipped
from lore_why.scan.library import encode_body
from lore_why.scan.rows import SessionRows
from lore_why.store.archive import Header
from lore_why.store.documents import (
    VERSION,
    Heading,
    SharedCommit,
    SharedDocument,
    SharedEdit,
    SharedPassage,
    SharedStep,
    digest,
    from_records,
    passage_ids,
)
from lore_why.store.edits import EditRow
from lore_why.store.makers import CommitMadeRow
from lore_why.store.steps import EVIDENCE, StepRow

# The role in a conversation of each kind of passage that is not just a prompt or a reply.
_ROLES = {
    "plan": "plan",
    "task": "task",
    "recap": "summary",
    "choice": "answer",
    "correction": "queued",
    **{kind: kind for kind in EVIDENCE},
}


@dataclass(slots=True, kw_only=True)
class Shared(Event):
    """A whole document. Its turns have numbers already, which other events could not keep."""

    document: SharedDocument


class _Placed(NamedTuple):
    turn: int
    time: float
    part: SharedPassage | SharedStep | SharedEdit | SharedCommit


def parse(records: Iterable[Record], _session_id: str) -> Iterator[Event]:
    yield Shared(document=from_records(records))


def shared_rows(transcripts: list[tuple[Header, list[Event]]]) -> SessionRows:
    first = transcripts[0][0]
    rows = SessionRows(first.session_id, first.agent, first.shared_by)
    events = [event for _, events in transcripts for event in events]
    rows.problems.update(event.reason for event in events if isinstance(event, Skipped))
    documents = [event.document for event in events if isinstance(event, Shared)]
    empty = SharedDocument(Heading(VERSION, first.session_id, first.agent))
    document = rows.shared = _merged(documents or [empty])
    rows.title, rows.model = document.heading.title, document.heading.model
    for placed in sorted(_parts(document), key=lambda each: each[:2]):
        _add(rows, placed)
    return rows


def _merged(documents: list[SharedDocument]) -> SharedDocument:
    """One person's clones can each have shared another part of the same session."""
    merged, *others = sorted(documents, key=lambda each: -len(each.steps))
    edits = {(edit.id, edit.path): edit for edit in merged.edits}
    for other in others:
        merged.passages = other.passages | merged.passages
        merged.commits += other.commits
        for edit in other.edits:
            kept = edits.setdefault((edit.id, edit.path), edit)
            kept.runs = list(dict.fromkeys(kept.runs + edit.runs))
            kept.hunks += [hunk for hunk in edit.hunks if hunk not in kept.hunks]
    merged.edits, merged.commits = list(edits.values()), list(dict.fromkeys(merged.commits))
    return merged


def _parts(document: SharedDocument) -> Iterator[_Placed]:
    yield from (_Placed(step.turn, step.time, step) for step in document.steps)
    shown = set()
    for edit in sorted(document.edits, key=lambda edit: edit.time):
        for name in () if document.steps else passage_ids(edit):
            passage = document.passages.get(name)
            if passage and passage.text and passage.text not in shown:
                shown.add(passage.text)
                yield _Placed(passage.turn, edit.time, passage)
        yield _Placed(edit.turn, edit.time, edit)
    yield from (_Placed(made.turn, made.time, made) for made in document.commits)


def _add(rows: SessionRows, placed: _Placed) -> None:
    seq, part = len(rows.steps), placed.part
    subagent, failed, output = False, False, ""
    if isinstance(part, SharedPassage):
        role, text = _ROLES.get(part.kind, "prompt" if part.role == "user" else "reply"), part.text
    elif isinstance(part, SharedStep):
        role, text = str(part.role or "command"), part.text
        subagent, failed, output = part.subagent, part.failed, part.output
    elif isinstance(part, SharedCommit):
        role, text = "commit", part.subject
        rows.commits.append(
            CommitMadeRow(seq, part.sha or "", part.subject, "", part.started, part.time)
        )
    else:
        role, text, subagent = "edit", part.path, part.subagent
        _add_edit(rows, part, placed.turn)
    # With no identity, it can never make one of the user's own steps count as a copy.
    origin = "subagent" if subagent else "", "", None, False
    rows.steps.append(StepRow(seq, placed.turn, placed.time, role, *origin, failed, text, output))


def _add_edit(rows: SessionRows, shared: SharedEdit, turn: int) -> None:
    hunks = [Hunk(each.added, each.removed, each.context, []) for each in shared.hunks]
    body = encode_body(Edit(path=shared.path, tool=shared.tool, hunks=hunks, substitutions=[]))
    # Not the id that it came with, which could be that of one of the user's own edits.
    shared.id = digest(f"shared {rows.id} ".encode() + msgspec.json.encode(shared), 10)
    place = len(rows.steps), turn, shared.time, "", sum(len(x.added) for x in hunks), shared.path
    rows.edits.append(EditRow(shared.id, *place, shared.tool, False, False, body))
