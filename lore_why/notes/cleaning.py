"""Checks and cleans what is about to be written into a note or an entity."""

import os
from collections.abc import Iterable
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.notes.anchors import ENTITY_PREFIX, parse
from lore_why.store.workspace import Workspace
from lore_why.text import printable


def clean_text(workspace: Workspace, text: str) -> str:
    """Without secrets, and without anything that a terminal would obey."""
    return workspace.redactor.text(printable(text.replace("\r\n", "\n")))


def clean_line(workspace: Workspace, text: str, what: str) -> str:
    if line := " ".join(clean_text(workspace, text).split()):
        return line
    raise LoreError(f"The {what} is empty; give one.", "invalid")


def clean_anchors(
    workspace: Workspace, anchors: Iterable[str], directory: Path | None = None
) -> list[str]:
    """Anchors as a file spells them. Their paths start at `directory`, or else at the root."""
    cleaned = (
        _clean_anchor(workspace, text.strip(), directory) for text in anchors if text.strip()
    )
    return list(dict.fromkeys(cleaned))


def _clean_anchor(workspace: Workspace, text: str, directory: Path | None) -> str:
    text = clean_text(workspace, text)
    if parse(text).form == "entity":
        return ENTITY_PREFIX + clean_line(workspace, text[len(ENTITY_PREFIX) :], "entity's name")
    given, _, symbol = text.partition("::")
    path = workspace.relative_path(given.replace("\\", "/"), directory or workspace.root)
    if symbol:
        return f"{path}::{symbol.strip()}"
    if given.endswith("/") or os.path.isdir(workspace.root / path):
        return f"{path or '.'}/"
    return path
