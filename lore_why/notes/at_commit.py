"""Project memory as a commit has it, whatever the worktree holds."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from lore_why.git.objects import Blobs
from lore_why.git.trees import files_at
from lore_why.notes import folders
from lore_why.notes.anchors import Anchor, entity_key, parse
from lore_why.notes.frontmatter import BrokenFileError
from lore_why.notes.loading.files import file_rows
from lore_why.notes.loading.trailers import trailer_rows
from lore_why.notes.model import Entity, Note, Problem
from lore_why.notes.note_files import LARGEST_FILE
from lore_why.notes.query import as_notes, unreadable
from lore_why.notes.rows import TableRow
from lore_why.notes.standing import read_records
from lore_why.notes.tables import NoteTables
from lore_why.store.index import index_in_memory
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Memory:
    notes: list[Note]  # of every status
    entities: list[Entity]
    problems: list[Problem]

    def code_of(self, note: Note) -> list[Anchor]:
        """Its anchors, with each entity replaced by the code that it lists."""
        if note.commit:  # a trailer's anchors are names of files, whatever they contain
            return [Anchor("path", path) for path in note.anchors]
        anchors = [parse(text) for text in note.anchors]
        keys = {anchor.target for anchor in anchors if anchor.form == "entity"}
        listed = (x for e in self.entities if entity_key(e.name) in keys for x in e.anchors)
        return [anchor for anchor in (*anchors, *map(parse, listed)) if anchor.form != "entity"]


def memories_at(workspace: Workspace, ancestor: str, *later: str) -> dict[str, Memory]:
    """By commit. The history that they share is read once."""
    shared = trailer_rows(workspace, [ancestor])
    memories = {ancestor: _memory(workspace, ancestor, shared)}
    for sha in set(later) - {ancestor}:
        own = trailer_rows(workspace, [sha, f"^{ancestor}"])
        memories[sha] = _memory(workspace, sha, shared + own)
    return memories


def _memory(workspace: Workspace, sha: str, trailers: list[TableRow]) -> Memory:
    with closing(index_in_memory(like=NoteTables(workspace).db)) as db:
        tables = NoteTables(workspace, db)
        tables.add([*_file_rows(workspace, sha), *trailers])
        entities = [Entity(**fields) for fields in tables.entities()]
        return Memory(as_notes(tables, read_records(tables)), entities, unreadable(tables))


def _file_rows(workspace: Workspace, sha: str) -> Iterator[TableRow]:
    with Blobs(workspace.repo) as blobs:
        for file, blob in files_at(workspace.repo, sha, folders.NOTES, folders.ENTITIES).items():
            if folders.is_listed(file):
                yield from file_rows(workspace, file, partial(_read, blobs, blob))


def _read(blobs: Blobs, blob: str) -> bytes:
    data = blobs.read(blob)
    if data is None or len(data) > LARGEST_FILE:
        raise BrokenFileError(1, "it is too large, or missing from this clone.")
    return data
