"""How much project memory there is."""

from collections import Counter
from dataclasses import dataclass

from lore_why.notes.anchors import parse
from lore_why.notes.model import KINDS, SOURCES, STATUSES
from lore_why.notes.query import list_entities, list_notes, problems
from lore_why.notes.tables import NoteTables
from lore_why.store.workspace import Workspace


@dataclass(frozen=True)
class Stats:
    notes: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    by_source: dict[str, int]
    unreviewed: int
    anchors: dict[str, int]  # by form; the files of a trailer's commit are not counted
    links: int
    entities: int
    problems: int


def stats(workspace: Workspace) -> Stats:
    notes = list_notes(workspace, statuses=None)
    forms = Counter(parse(text).form for note in notes if note.file for text in note.anchors)
    return Stats(
        notes=len(notes),
        by_kind={kind: sum(x.kind == kind for x in notes) for kind in KINDS},
        by_status={status: sum(x.status == status for x in notes) for status in STATUSES},
        by_source={source: sum(x.source == source for x in notes) for source in SOURCES},
        unreviewed=sum(not note.reviewed for note in notes),
        anchors={form: forms[form] for form in ("path", "glob", "symbol", "entity")},
        links=sum(len(note.links) for note in notes),
        entities=len(list_entities(workspace)),
        problems=len(problems(workspace)),
    )


def reindex_notes(workspace: Workspace) -> Stats:
    """Read every file, trailer and rename anew."""
    NoteTables(workspace).clear()
    return stats(workspace)
