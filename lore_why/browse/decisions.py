"""Notes as they stood at a moment, with the titles of those they point to."""

from collections import Counter
from dataclasses import dataclass, replace

from lore_why.browse.contributions import seconds
from lore_why.browse.paging import page_of
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note, Problem
from lore_why.notes.query import get_note, list_notes, problems
from lore_why.queries.gate import tracked_paths
from lore_why.store.sessions import session_row, whole_id
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time


@dataclass(slots=True)
class Decisions:
    items: list[Note]
    total: int
    next_offset: int | None
    kinds: dict[str, int]  # whichever kind was asked for
    titles: dict[str, str]  # by id, of the notes that the items point to
    problems: list[Problem]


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
    upcoming: bool  # it was not there yet at that moment, so it is as it stands today


def notes_at(workspace: Workspace, until: int | None) -> list[Note]:
    """Each names its session in full, however it was typed."""
    notes = list_notes(workspace, statuses=None, as_of=None if until is None else iso_time(until))
    return [_with_whole_id(workspace, note) for note in notes]


def note_moments(workspace: Workspace) -> tuple[list[int], list[int]]:
    """When notes began or ended: all of them, and those that have a file."""
    notes = list_notes(workspace, statuses=None)
    found = {(seconds(x), bool(n.file)) for n in notes for x in (n.valid_from, n.valid_until) if x}
    return sorted({moment for moment, _ in found}), [x for x, has_file in found if has_file]


def decisions(
    workspace: Workspace, kind: str | None, until: int | None, offset: int, limit: int
) -> Decisions:
    notes = notes_at(workspace, until)
    page = page_of([note for note in notes if kind in (None, note.kind)], offset, limit)
    kinds, titles = (
        dict(Counter(note.kind for note in notes)),
        _titles(workspace, page.items, notes),
    )
    return Decisions(page.items, page.total, page.next_offset, kinds, titles, problems(workspace))


def note_detail(workspace: Workspace, note_id: str, until: int | None) -> NoteDetail:
    today = _with_whole_id(workspace, get_note(workspace, note_id))
    notes = notes_at(workspace, until)
    then = next((x for x in notes if x.id == today.id), None)
    note, paths = then or today, set(tracked_paths(workspace))
    places = [_place(anchor, paths) for anchor in note.anchors]
    known = session_row(workspace.db, note.session_id) is not None
    return NoteDetail(note, _titles(workspace, [note], notes), places, known, then is None)


def _with_whole_id(workspace: Workspace, note: Note) -> Note:
    given = note.session_id
    return replace(note, session_id=whole_id(workspace.db, given)) if given else note


def _place(anchor: str, paths: set[str]) -> AnchorTarget:
    form, target, _ = parse(anchor)
    if form != "entity" and target in paths:
        return AnchorTarget(anchor, target, False)
    prefix = f"{target}/".lstrip("/")
    folder = form != "entity" and any(path.startswith(prefix) for path in paths)
    return AnchorTarget(anchor, target if folder else None, folder)


def _titles(workspace: Workspace, shown: list[Note], notes: list[Note]) -> dict[str, str]:
    wanted = {x for n in shown for x in (*n.supersedes, *n.superseded_by, *n.links, *n.backlinks)}
    if wanted - {note.id for note in notes}:  # some came after that moment
        notes = list_notes(workspace, statuses=None)
    return {note.id: note.title for note in notes if note.id in wanted}
