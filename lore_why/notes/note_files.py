"""Reads and writes the files of notes and entities, never through a link that leads outside."""

import os
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import write_atomically
from lore_why.git.worktree import ignoring_rule
from lore_why.notes import folders, private
from lore_why.notes.frontmatter import BrokenFileError, Document
from lore_why.store.workspace import Workspace

LARGEST_FILE = 1_000_000
_OTHER_TOOLS_RULES = ".lore/.gitignore"
_EXCEPTIONS = b"\n!/notes/\n!/notes/**/*.md\n!/entities/\n!/entities/**/*.md\n"
_LINK = "a link leads it out of the repository; put a real file or folder in its place."


def is_private(file: str) -> bool:
    return os.path.isabs(file)


def read_bytes(workspace: Workspace, file: str, limit: int = LARGEST_FILE) -> bytes:
    path = workspace.root / file
    if not is_private(file) and folders.leaves_repository(workspace, path):
        raise BrokenFileError(1, _LINK)
    try:
        if not path.is_file() or path.stat().st_size > limit:
            raise BrokenFileError(1, f"not a readable file of at most {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise BrokenFileError(1, f"cannot be read ({error.strerror}).") from error


def read(workspace: Workspace, file: str) -> Document:
    return Document(read_bytes(workspace, file))


def write(workspace: Workspace, file: str, document: Document) -> None:
    data = document.to_bytes()
    if len(data) > LARGEST_FILE:
        raise LoreError(f"A note may have at most {LARGEST_FILE:,} bytes; shorten it.", "invalid")
    Document(data)  # what could not be read again is not written
    write_atomically(_writable(workspace, file), data, private=is_private(file))


def remove(workspace: Workspace, file: str) -> None:
    if is_private(file):
        private.remember_removal(workspace.private_folder, file)
    _writable(workspace, file).unlink(missing_ok=True)


def _writable(workspace: Workspace, file: str) -> Path:
    path = workspace.root / file
    if not is_private(file):
        if workspace.repo.bare:
            raise LoreError(
                "A bare repository has no place for notes; use a checkout of it.", "no-repository"
            )
        if folders.leaves_repository(workspace, path):
            raise LoreError(f"Cannot write {file}: {_LINK}", "refused")
    return path


def show_to_git(workspace: Workspace, file: str) -> list[str]:
    """See that git can commit a new file. Returns what the user should know about that."""
    if is_private(file) or not (rule := ignoring_rule(workspace.repo, file)):
        return []
    rules = workspace.root / _OTHER_TOOLS_RULES
    # tt-a1i/lore hides its whole folder. Any other rule is the user's own choice.
    if (
        rule.startswith(_OTHER_TOOLS_RULES)
        and (workspace.root / folders.LEGACY_FILE).exists()
        and (text := rules.read_bytes().strip()) == b"*"
    ):
        write_atomically(rules, text + _EXCEPTIONS, private=False)
        return [
            f"{_OTHER_TOOLS_RULES} hid all of .lore/ from git. It now lets notes/ and entities/ "
            "through; notes.json stays hidden.",
            *show_to_git(workspace, file),
        ]
    return [f"git ignores {file} ({rule}), so it won't reach your team; use `git add -f` on it."]
