"""Reads the files of notes and entities into rows."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from lore_why.errors import LoreError
from lore_why.files import decode_text
from lore_why.notes import folders, formats, note_files
from lore_why.notes.anchors import entity_key, parse
from lore_why.notes.dates import read_moment
from lore_why.notes.frontmatter import BrokenFileError, Document
from lore_why.notes.model import Entity, Note
from lore_why.notes.rows import (
    AnchorRow,
    EntityRow,
    FileRow,
    LinkRow,
    NoteRow,
    ProblemRow,
    TableRow,
)
from lore_why.notes.tables import NoteTables, storable
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace

_NAME = re.compile(r"[^\s,\[\]'\"]+")


def load_files(tables: NoteTables, rules_stamp: str = "") -> None:
    """Those of the worktree that have changed, and all of them if the rules may have."""
    workspace = tables.workspace
    with transaction(tables.db):
        if tables.state("rules") != rules_stamp:
            tables.remove(list(tables.file_stamps()))
            tables.set_state("rules", rules_stamp)
        known = tables.file_stamps()
        listing = folders.listing(workspace)
        legacy = listing.get(folders.LEGACY_FILE)
        if legacy and legacy != known.get(folders.LEGACY_FILE):
            _import_legacy(tables, legacy)
            listing = folders.listing(workspace)
        present = {storable(file): stamp for file, stamp in listing.items()}
        tables.remove([origin for origin in known if origin not in present])
        for file, stamp in listing.items():
            origin = storable(file)
            if file != folders.LEGACY_FILE and known.get(origin) != stamp:
                if origin in known:
                    tables.remove([origin])
                rows = file_rows(workspace, file, partial(note_files.read_bytes, workspace, file))
                tables.add([FileRow(origin=origin, stamp=stamp), *rows])
        tables.set_state("files", folders.digest(listing))


def _import_legacy(tables: NoteTables, stamp: str) -> None:
    from lore_why.notes.loading.legacy import import_notes

    tables.remove([folders.LEGACY_FILE])
    tables.add([FileRow(origin=folders.LEGACY_FILE, stamp=stamp)])
    problems = import_notes(tables.workspace)
    tables.add(ProblemRow(origin=x.file, line=x.line, message=x.message) for x in problems)


def file_rows(workspace: Workspace, file: str, read: Callable[[], bytes]) -> list[TableRow]:
    """`read` gives the file's content, from the worktree or a commit, or raises BrokenFileError."""
    origin, data = storable(file), b""
    try:
        if origin != file:
            raise BrokenFileError(1, "its name is not UTF-8; rename it.")
        data = read()
        if file.startswith(folders.ENTITIES):
            entity = formats.read_entity(Document(data), file)
            return _entity_rows(replace(entity, **_hidden(workspace, entity, "description")))
        note = formats.read_note(Document(data), file, private=note_files.is_private(file))
        return _note_rows(file, replace(note, **_hidden(workspace, note, "title", "body", "quote")))
    except BrokenFileError as error:
        problem = ProblemRow(origin=origin, line=error.line, message=error.message)
        return [problem, *_links_of_broken_note(origin, decode_text(data, "replace"))]


def _hidden(workspace: Workspace, record: Note | Entity, *fields: str) -> dict[str, Any]:
    """A pattern also hides what was written before it, or by someone who lacks it."""
    if not workspace.policy.patterns:
        return {}
    texts = {name: getattr(record, name) for name in fields}
    return {name: workspace.redactor.text(text) for name, text in texts.items() if text}


def _entity_rows(entity: Entity) -> list[TableRow]:
    row = EntityRow(origin=entity.file, key=entity_key(entity.name), data=json.dumps(vars(entity)))
    return [row, *_anchor_rows(entity.file, entity.anchors, "")]


def _note_rows(file: str, note: Note) -> list[TableRow]:
    link = partial(
        LinkRow, origin=file, id=note.id, valid_from=note.valid_from, recorded_at=note.recorded_at
    )
    superseded = [] if note.status == "draft" else note.supersedes
    return [
        NoteRow(origin=file, id=note.id, data=json.dumps(vars(note))),
        *_anchor_rows(file, note.anchors, note.updated_at or note.recorded_at or ""),
        *(link(relation="links", target=target) for target in note.links),
        *(link(relation="supersedes", target=target) for target in superseded),
    ]


def _anchor_rows(file: str, anchors: list[str], time: str) -> list[AnchorRow]:
    return [AnchorRow(origin=file, time=time, **parse(text)._asdict()) for text in anchors]


def _links_of_broken_note(file: str, text: str) -> list[LinkRow]:
    """A conflict in a note must not revive the one that it replaced."""
    text = text.replace("\r", "")
    if set(_names_under(text, "status")) == {"draft"}:
        return []
    recorded = _moment_under(text, "recorded_at")
    return [
        LinkRow(
            origin=file,
            relation="supersedes",
            id=next(iter(_names_under(text, "id")), PurePath(file).stem.lower()),
            target=name,
            valid_from=_moment_under(text, "valid_from") or recorded,
            recorded_at=recorded,
        )
        for name in _names_under(text, "supersedes")
    ]


def _names_under(text: str, key: str) -> list[str]:
    """From both sides of a conflict."""
    entries = re.findall(rf"(?im)^{key}:(.*(?:\n *- .*)*)", text)
    names = (_NAME.findall(re.sub(r"(?m)\s#.*|^ *- ", " ", entry.lower())) for entry in entries)
    return list(dict.fromkeys(name for found in names for name in found))


def _moment_under(text: str, key: str) -> str | None:
    with suppress(LoreError):
        if found := re.search(rf"(?im)^{key}: *['\"]?([^'\"\n]+)", text):
            return read_moment(found[1])
    return None
