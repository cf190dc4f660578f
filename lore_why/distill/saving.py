"""Writes a session's candidates as private notes."""

import os
from contextlib import suppress

from lore_why.distill.material import Material
from lore_why.distill.reply import Candidate
from lore_why.errors import LoreError
from lore_why.notes.anchors import parse
from lore_why.notes.edit import add_note
from lore_why.notes.model import Note
from lore_why.notes.query import list_notes
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_MOST_ANCHORS = 8


def save(
    workspace: Workspace,
    material: Material,
    candidate: Candidate,
    earlier: list[Note],
    *,
    draft: bool = False,
) -> Note | None:
    """None if a note says it already. Only one of the `earlier` notes can be superseded."""
    message = candidate.message
    name = message.key or f"turn {message.turn}"
    own = list_notes(workspace, statuses=None, session_id=material.session_id, kind=candidate.kind)
    # A run that was cut short may have saved it under another title.
    if any((x.message, x.quote) == (name, candidate.quote) and x.status != "draft" for x in own):
        return None
    said = iso_time(message.time) if message.time else None
    replaced = [
        note
        for note in earlier
        if note.id in candidate.supersedes and (not said or (note.valid_from or "") <= said)
    ]
    anchors = _existing(workspace, candidate.files)
    # A model's word does not lift a rule that a person has reviewed: that waits for `note accept`.
    waits = draft or any(note.reviewed for note in replaced)
    saved = add_note(
        workspace,
        kind=candidate.kind,
        title=candidate.title,
        body=candidate.body,
        anchors=anchors or ([] if replaced else material.files_near(message)),
        supersedes=[note.id for note in replaced],
        status="draft" if waits else "active",
        source="distilled",
        session_id=material.session_id,
        message=name,
        quote=candidate.quote,
        valid_from=said,
    )
    return None if saved.duplicate else saved.note


def _existing(workspace: Workspace, names: list[str]) -> list[str]:
    """Files and folders of the repository. A symbol, which a model may invent, becomes its file."""
    paths = []
    for name in names:
        with suppress(LoreError, OSError):
            path = workspace.relative_path(name.partition("::")[0], workspace.root)
            if path and parse(path).form == "path" and os.path.exists(workspace.root / path):
                paths.append(path)
    return list(dict.fromkeys(paths))[:_MOST_ANCHORS]
