"""The registry of domain entities. A note anchored to one binds the code that it lists."""

import os
from collections.abc import Sequence

from lore_why.errors import LoreError
from lore_why.notes import folders, formats, note_files
from lore_why.notes.anchors import ENTITY_PREFIX, entity_key, parse
from lore_why.notes.cleaning import clean_anchors, clean_line, clean_text
from lore_why.notes.edit import changed_anchors, rename_anchor, writing
from lore_why.notes.model import Entity
from lore_why.notes.query import broken_file, list_entities, list_notes
from lore_why.store.workspace import Workspace


def find_entity(workspace: Workspace, name: str) -> Entity | None:
    key = entity_key(name.removeprefix(ENTITY_PREFIX))
    return next((x for x in list_entities(workspace) if entity_key(x.name) == key), None)


def get_entity(workspace: Workspace, name: str) -> Entity:
    if entity := find_entity(workspace, name):
        return entity
    broken = broken_file(workspace, _stem(name))
    raise LoreError(
        str(broken or f"No entity is called {name}; see `lore entity list`."), "not-found"
    )


def create_entity(
    workspace: Workspace, name: str, description: str = "", anchors: Sequence[str] = ()
) -> Entity:
    with writing(workspace):
        name = _free_name(workspace, name)
        file = f"{folders.ENTITIES}/{_stem(name)}.md"
        if broken := broken_file(workspace, file):
            raise LoreError(str(broken), "damaged")
        if os.path.lexists(workspace.root / file) or _stem(name) == "readme":
            file = f"{file.removesuffix('.md')}-{os.urandom(2).hex()}.md"
        code = _code_only(clean_anchors(workspace, anchors))
        document = formats.entity_document(name, clean_text(workspace, description), code)
        note_files.write(workspace, file, document)
        return get_entity(workspace, name)


def update_entity(
    workspace: Workspace,
    name: str,
    *,
    new_name: str | None = None,
    description: str | None = None,
    anchors: Sequence[str] | None = None,
    add_anchors: Sequence[str] = (),
    remove_anchors: Sequence[str] = (),
) -> Entity:
    """A new name is carried into the notes that are anchored to the entity."""
    with writing(workspace):
        entity = get_entity(workspace, name)
        document = note_files.read(workspace, entity.file)
        name = entity.name if new_name is None else _free_name(workspace, new_name, entity)
        code = changed_anchors(workspace, entity.anchors, anchors, add_anchors, remove_anchors)
        if code != entity.anchors:
            document.set("anchors", _code_only(code))
        if description is not None:
            document.set("description", None)
            document.set_body(clean_text(workspace, description))
        if name != entity.name:
            document.set("name", name)
        note_files.write(workspace, entity.file, document)
        if name != entity.name:
            rename_anchor(workspace, ENTITY_PREFIX + entity.name, ENTITY_PREFIX + name)
        return get_entity(workspace, name)


def remove_entity(workspace: Workspace, name: str, *, force: bool = False) -> Entity:
    with writing(workspace):
        entity = get_entity(workspace, name)
        notes = list_notes(workspace, statuses=("active", "draft"), entity=entity.name)
        if notes and not force:
            raise LoreError(
                f"Notes are anchored to {entity.name} ({', '.join(x.id for x in notes[:5])}); "
                "move them with `lore rename-anchor`, or pass --force.",
                "refused",
            )
        note_files.remove(workspace, entity.file)
        return entity


def _stem(name: str) -> str:
    return formats.file_stem(name) or "entity"


def _free_name(workspace: Workspace, name: str, own: Entity | None = None) -> str:
    name = clean_line(workspace, name.removeprefix(ENTITY_PREFIX), "entity's name")
    if (taken := find_entity(workspace, name)) and taken != own:
        raise LoreError(
            f"The entity {taken.name} exists; change it with `lore entity update`.", "refused"
        )
    return name


def _code_only(anchors: list[str]) -> list[str]:
    if any(parse(anchor).form == "entity" for anchor in anchors):
        raise LoreError(
            "An entity cannot be anchored to another; name files, globs or symbols.", "invalid"
        )
    return anchors
