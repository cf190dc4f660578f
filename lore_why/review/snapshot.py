"""Project memory as a commit has it, whatever the worktree holds."""

import json
from dataclasses import dataclass

from lore_why.git.objects import Blobs
from lore_why.git.trees import files_at
from lore_why.notes import folders, formats
from lore_why.notes.anchors import Anchor, entity_key, parse
from lore_why.notes.cache import Cache
from lore_why.notes.frontmatter import BrokenFileError, Document
from lore_why.notes.history import Rows
from lore_why.notes.loading import cache_entity, cache_note
from lore_why.notes.model import Entity, Note, Problem
from lore_why.notes.query import as_notes
from lore_why.notes.records import read_records
from lore_why.store.index import index_in_memory
from lore_why.store.workspace import Workspace

_LARGEST_FILE = 1_000_000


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


def memory_at(workspace: Workspace, sha: str, trailers: list[Rows]) -> Memory:
    """`trailers` are the rows of the commit's history."""
    db = index_in_memory()
    try:
        cache = Cache(workspace, db)
        problems = _load_files(cache, sha)
        for rows in trailers:
            for table, found in rows.items():
                cache.insert(table, found)
        entities = cache.select("SELECT data FROM notes_entities WHERE tree = ?1")
        known = [Entity(**json.loads(row[0])) for row in entities]
        return Memory(as_notes(cache, read_records(cache)), known, problems)
    finally:
        db.close()


def _load_files(cache: Cache, sha: str) -> list[Problem]:
    repo, problems = cache.workspace.repo, []
    listing = files_at(repo, sha, folders.NOTES, folders.ENTITIES)
    with Blobs(repo) as blobs:
        for file, blob in listing.items():
            if not _is_listed(file):
                continue
            try:
                data = blobs.read(blob)
                if data is None or len(data) > _LARGEST_FILE:
                    raise BrokenFileError(1, "it is too large, or missing from this clone.")
                if file.startswith(folders.ENTITIES):
                    cache_entity(cache, formats.read_entity(Document(data), file))
                else:
                    cache_note(cache, file, formats.read_note(Document(data), file))
            except BrokenFileError as error:
                problems.append(Problem(file, error.line, error.message))
    return problems


def _is_listed(file: str) -> bool:
    """As in `folders.listing`."""
    names = file.lower().split("/")[2:]
    hidden = any(name.startswith(".") or name == "readme.md" for name in names)
    return bool(names) and names[-1].endswith(".md") and not hidden
