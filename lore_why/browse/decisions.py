"""Notes as they stood at a moment, with the titles of those they point to."""

from collections import Counter
from dataclasses import dataclass

from lore_why.browse.paging import page_of
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note
from lore_why.notes.query import get_note, list_notes
from lore_why.queries.gate import tracked_paths
from lore_why.store.sessions import session_row
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


@dataclass(slots=True)
class Decisions:
    items: list[Note]
    total: int
    next_offset: int | None
    kinds: dict[str, int]  # whichever kind was asked for
    titles: dict[str, str]  # by id, of the notes that the items point to


@dataclass(slots=True)
class AnchorTarget:
    anchor: str
    path: str | None  # none if the anchor names nothing that is tracked
    folder: bool


@dataclass(slots=True)
class NoteDetail:
    note: Note
    titles: dict[str, str]
    places: list[AnchorTarget]
    session_known: bool  # a teammate's note may come from a session that is not here


def notes_at(workspace: Workspace, until: int | None) -> list[Note]:
    return list_notes(workspace, statuses=None, as_of=None if until is None else iso_time(until))


def decisions(
    workspace: Workspace, kind: str | None, until: int | None, offset: int, limit: int
) -> Decisions:
    notes = notes_at(workspace, until)
    page = page_of([note for note in notes if kind in (None, note.kind)], offset, limit)
    kinds = dict(Counter(note.kind for note in notes))
    return Decisions(page.items, page.total, page.next_offset, kinds, _titles(page.items, notes))


def note_detail(workspace: Workspace, note_id: str, until: int | None) -> NoteDetail:
    note, notes = get_note(workspace, note_id), notes_at(workspace, until)
    note = next((then for then in notes if then.id == note.id), note)
    paths = set(tracked_paths(workspace))
    places = [_place(anchor, paths) for anchor in note.anchors]
    known = session_row(workspace.db, note.session_id) is not None
    return NoteDetail(note, _titles([note], notes), places, known)


def _place(anchor: str, paths: set[str]) -> AnchorTarget:
    form, target, _ = parse(anchor)
    if form != "entity" and target in paths:
        return AnchorTarget(anchor, target, False)
    prefix = f"{target}/".lstrip("/")
    folder = form != "entity" and any(path.startswith(prefix) for path in paths)
    return AnchorTarget(anchor, target if folder else None, folder)


def _titles(shown: list[Note], notes: list[Note]) -> dict[str, str]:
    wanted = {x for n in shown for x in (*n.supersedes, *n.superseded_by, *n.links, *n.backlinks)}
    return {note.id: note.title for note in notes if note.id in wanted}
