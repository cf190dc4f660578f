"""Edits a note in the user's editor. The editor gets a copy, so a secret never reaches the file."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lore_why.cli.output import warn
from lore_why.cli.prompts import confirm
from lore_why.errors import LoreError
from lore_why.notes import edit, note_files, query
from lore_why.notes.model import Saved
from lore_why.programs import find_program
from lore_why.store.workspace import Workspace


def edit_note(workspace: Workspace, note_id: str) -> tuple[Saved, bool]:
    """The note, and whether it changed. A broken one can be opened too, in order to mend it."""
    broken = query.broken_file(workspace, note_id)
    file = broken.file if broken else edit.writable_note(workspace, note_id)[1]
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise LoreError(
            "There is no terminal for an editor; use `lore note update`, or set $EDITOR.",
            "environment",
        )
    before = note_files.read_bytes(workspace, file)
    copy = Path(tempfile.mkdtemp(prefix="lore-")) / Path(file).name
    copy.write_bytes(before)
    try:
        saved = _edit_until_valid(workspace, file, before, copy)
    except (LoreError, OSError) as error:
        if not copy.exists() or copy.read_bytes() == before:
            shutil.rmtree(copy.parent)
            raise
        cause = str(error).rstrip(".")
        raise LoreError(
            f"{cause}. Nothing was saved; your text is in {copy}.", "invalid"
        ) from error
    shutil.rmtree(copy.parent)
    return saved or Saved(query.get_note(workspace, file)), saved is not None


def _edit_until_valid(workspace: Workspace, file: str, before: bytes, copy: Path) -> Saved | None:
    while True:
        _open_editor(copy)
        after = copy.read_bytes()
        try:
            return None if after == before else edit.replace_file(workspace, file, before, after)
        except LoreError as error:
            if not sys.stdin.isatty():
                raise
            warn(str(error))
            if not confirm("Edit it again?", default=True):
                raise


def _open_editor(file: Path) -> None:
    usual = filter(find_program, ("sensible-editor", "vim", "nano", "vi"))
    editor = os.getenv("VISUAL") or os.getenv("EDITOR") or next(usual, "notepad")
    try:
        name, *options = shlex.split(editor) or [editor]
        if not (program := find_program(name)):
            raise FileNotFoundError(f"{name} was not found.")
        subprocess.run([program, *options, file], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise LoreError(f"Editing with {editor} failed: {error}", "environment") from error
