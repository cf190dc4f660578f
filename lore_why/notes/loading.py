"""Reads the files that have changed into the cache."""

import json

from lore_why.notes import folders, formats, storage
from lore_why.notes.anchors import entity_key, parse
from lore_why.notes.cache import CONTENT_TABLES, Cache, files_stamp, storable
from lore_why.notes.frontmatter import BrokenFileError, Document
from lore_why.notes.model import Entity, Note
from lore_why.notes.salvage import succession_rows
from lore_why.store.tables import transaction


def load_files(cache: Cache) -> None:
    with transaction(cache.db):
        words = cache.state("files").split("\0")
        known = dict(zip(words[::2], words[1::2], strict=False))
        listing = folders.listing(cache.workspace)
        legacy = listing.get(folders.LEGACY_FILE)
        if legacy != known.get(folders.LEGACY_FILE):
            _import_legacy(cache, exists=bool(legacy))
            listing = folders.listing(cache.workspace)
        present = set(map(storable, listing))
        cache.remove(CONTENT_TABLES, [file for file in known if file not in present])
        for file, stamp in listing.items():
            if file != folders.LEGACY_FILE and known.get(storable(file)) != stamp:
                _load(cache, file)
        cache.set_state("files", files_stamp(listing))


def _import_legacy(cache: Cache, *, exists: bool) -> None:
    from lore_why.notes.legacy import import_notes

    cache.remove(("problems",), [folders.LEGACY_FILE])
    found = import_notes(cache.workspace) if exists else []
    cache.insert("problems", [(problem.file, problem.line, problem.message) for problem in found])


def _load(cache: Cache, file: str) -> None:
    origin = storable(file)
    cache.remove(CONTENT_TABLES, [origin])
    data = b""
    try:
        if origin != file:
            raise BrokenFileError(1, "its name is not UTF-8; rename it.")
        document = Document(data := storage.read_bytes(cache.workspace, file))
        if file.startswith(folders.ENTITIES):
            cache_entity(cache, formats.read_entity(document, file))
        else:
            note = formats.read_note(document, file, private=storage.is_private(file))
            cache_note(cache, file, note)
    except BrokenFileError as error:
        cache.insert("problems", [(origin, error.line, error.message)])
        cache.insert("links", succession_rows(origin, data))


def cache_entity(cache: Cache, entity: Entity) -> None:
    cache.insert("entities", [(entity.file, entity_key(entity.name), json.dumps(vars(entity)))])
    cache.insert("anchors", [(entity.file, *parse(anchor), "") for anchor in entity.anchors])


def cache_note(cache: Cache, file: str, note: Note) -> None:
    cache.insert("records", [(file, note.id, json.dumps(vars(note)))])
    written = note.updated_at or note.recorded_at or ""
    cache.insert("anchors", [(file, *parse(anchor), written) for anchor in note.anchors])
    links = [("links", target) for target in note.links]
    if note.status != "draft":
        links += [("supersedes", target) for target in note.supersedes]
    moments = (note.valid_from, note.recorded_at)
    cache.insert("links", [(file, how, note.id, target, *moments) for how, target in links])
