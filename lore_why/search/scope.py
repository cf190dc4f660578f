"""Turns the filters into the documents that may be results, and those that are near the context."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from lore_why.notes.anchors import parse, with_parents
from lore_why.notes.model import Note
from lore_why.notes.query import list_notes
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import former_names
from lore_why.notes.tables import storable
from lore_why.search.tables.documents import Selection, ids_changing, ids_of_notes, note_source
from lore_why.store.workspace import Workspace


@dataclass(frozen=True)
class Filters:
    file: str | None
    anchor: str | None
    entity: str | None
    kind: str | None
    types: Collection[str]
    statuses: Collection[str]
    as_of: str | None


class SearchScope:
    """`selection` lets through notes of any status. That is left to `notes`."""

    def __init__(self, workspace: Workspace, filters: Filters) -> None:
        self._workspace, self.filters = workspace, filters
        self.note_tables = refreshed(workspace)
        self.tree = self.note_tables.tree
        until = _end_of(filters.as_of) if filters.as_of else None
        notes_only = filters.anchor or filters.entity or filters.kind
        types = [name for name in filters.types if name == "note" or not notes_only]
        types = [name for name in types if name != "document" or not until]  # known only as of now
        only = None
        if notes_only or filters.file:
            only = set(self.documents_of(self.notes()).values())
            only |= self._changing(filters.file) if filters.file else set()
        self.selection = Selection(types, self.tree, until, only)

    def notes(self, origins: Collection[str] | None = None) -> list[Note]:
        """Those that pass the filters, of the given files and commits or of all."""
        wanted = self.filters
        return list_notes(
            self._workspace,
            statuses=wanted.statuses,
            kind=wanted.kind,
            path=wanted.file or None,
            anchor=wanted.anchor,
            entity=wanted.entity,
            as_of=wanted.as_of,
            origins=origins,
        )

    def source_of(self, note: Note) -> str:
        return note_source(self.tree, note.id, note.commit or note.file or "")

    def nearness(self, context: Sequence[str]) -> dict[int, float]:
        """1 for what is on one of these anchors, and less for notes on its file or folder."""
        near: dict[int, float] = {}
        for text in context:
            anchor = parse(text)
            rings = {1.0: text}
            if anchor.form != "entity":
                near = dict.fromkeys(self._changing(anchor.target), 0.4) | near
                folder = with_parents(anchor.target)[1:2]
                rings |= {0.7: anchor.target, 0.3: "".join(folder)}
            for degree, ring in rings.items():
                if ring:
                    notes = list_notes(self._workspace, statuses=None, anchor=ring)
                    for document in self.documents_of(notes).values():
                        near[document] = max(degree, near.get(document, 0))
        return near

    def documents_of(self, notes: list[Note]) -> dict[str, int]:
        return ids_of_notes(self._workspace.db, [self.source_of(note) for note in notes])

    def _changing(self, path: str) -> set[int]:
        path = storable(path).strip("/")
        former = [name.path for name in former_names(self.note_tables, path)]
        return ids_changing(self._workspace.db, [path, *former])


def _end_of(day: str) -> float:
    from lore_why.notes.dates import read_moment

    return datetime.fromisoformat(read_moment(day, end_of_day=True)).timestamp()
