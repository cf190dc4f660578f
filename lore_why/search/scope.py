"""Turns the filters into the documents that may be results, and those that are near the context."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from lore_why.notes.anchors import parse, with_parents
from lore_why.notes.model import Note
from lore_why.notes.query import list_notes
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import former_names
from lore_why.notes.tables import storable
from lore_why.search.tables import note_source
from lore_why.store.workspace import Workspace

# "0" follows "/", so the range holds a file or a folder, and lets the index on paths work.
_UNDER = "path >= name AND path < name || '0' AND instr(path || '/', name || '/') = 1"
_TOUCHING = f"""
    WITH names AS (SELECT value AS name FROM json_each(?1))
    SELECT search_documents.id FROM names CROSS JOIN changes ON {_UNDER}
    CROSS JOIN search_documents ON type = 'commit' AND source = sha
  UNION
    SELECT search_documents.id FROM names CROSS JOIN edits ON {_UNDER}
    CROSS JOIN steps USING (session_id, seq) CROSS JOIN search_documents
    ON type = 'conversation' AND source = session_id AND search_documents.turn = steps.turn"""


@dataclass(frozen=True)
class Filters:
    file: str | None
    anchor: str | None
    entity: str | None
    kind: str | None
    types: Collection[str]
    statuses: Collection[str]
    as_of: str | None


class Scope:
    """`condition` is SQL on `search_documents`. A note's status is left to `notes`."""

    def __init__(self, workspace: Workspace, filters: Filters) -> None:
        self._workspace, self.filters = workspace, filters
        self.note_tables = refreshed(workspace)
        self.tree = self.note_tables.tree
        self.until = _end_of(filters.as_of) if filters.as_of else None
        notes_only = filters.anchor or filters.entity or filters.kind
        types = [name for name in filters.types if name == "note" or not notes_only]
        self.values: dict[str, object] = {"types": json.dumps(types), "tree": f"{self.tree}\n"}
        conditions = [
            "instr(:types, type)",
            "(type != 'note' OR instr(source, :tree) = 1)",
        ]
        if self.until is not None:
            conditions.append("time <= :until")
            self.values["until"] = self.until
        self.size: int | None = None  # of a selection
        if notes_only or filters.file:
            allowed = set(self.documents_of(self.notes()).values())
            allowed |= self._touching([filters.file]) if filters.file else set()
            conditions.append("+search_documents.id IN (SELECT value FROM json_each(:allowed))")
            self.values["allowed"] = json.dumps(list(allowed))
            self.size = len(allowed)
        self.condition = " AND ".join(conditions)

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
                near = dict.fromkeys(self._touching([anchor.target]), 0.4) | near
                folder = with_parents(anchor.target)[1:2]
                rings |= {0.7: anchor.target, 0.3: "".join(folder)}
            for degree, ring in rings.items():
                if ring:
                    notes = list_notes(self._workspace, statuses=None, anchor=ring)
                    for document in self.documents_of(notes).values():
                        near[document] = max(degree, near.get(document, 0))
        return near

    def documents_of(self, notes: list[Note]) -> dict[str, int]:
        query = """SELECT source, id FROM search_documents
                   WHERE type = 'note' AND source IN (SELECT value FROM json_each(?))"""
        sources = json.dumps([self.source_of(note) for note in notes])
        return dict(self.note_tables.db.execute(query, (sources,)).fetchall())

    def _touching(self, paths: list[str]) -> set[int]:
        paths = [storable(path).strip("/") for path in paths]
        paths += [name.path for path in paths for name in former_names(self.note_tables, path)]
        return {row[0] for row in self.note_tables.db.execute(_TOUCHING, (json.dumps(paths),))}


def _end_of(day: str) -> float:
    from lore_why.notes.dates import read_moment

    return datetime.fromisoformat(read_moment(day, end_of_day=True)).timestamp()
