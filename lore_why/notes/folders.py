"""Where notes and entities lie, and a cheap way to tell that one has changed."""

from __future__ import annotations

import os
from pathlib import Path

from lore_why.files import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.store.workspace import Workspace

NOTES = ".lore/notes"
ENTITIES = ".lore/entities"
LEGACY_FILE = ".lore/notes.json"
PRIVATE = "notes"  # in the private folder


def private_notes(workspace: Workspace) -> Path:
    return workspace.private_folder / PRIVATE


def listing(workspace: Workspace) -> dict[str, str]:
    """The stamp of each file, by its path from the root (absolute for a private note)."""
    stamps: dict[str, str] = {}
    for folder in (NOTES, ENTITIES):
        if leaves_repository(workspace, workspace.root / folder):
            stamps[folder] = "link"
        else:
            _list_folder(str(workspace.root / folder), folder, stamps)
    private = private_notes(workspace).as_posix()
    _list_folder(private, private, stamps)
    if legacy := stamp(workspace.root / LEGACY_FILE):
        stamps[LEGACY_FILE] = legacy
    return stamps


def digest(stamps: dict[str, str]) -> str:
    """Of a listing, and short enough for every hook to fetch and compare."""
    data = os.fsencode("\0".join([*stamps, *stamps.values()]))
    return str(hash(int.from_bytes(data)))  # that of bytes would differ in each process


def is_listed(file: str) -> bool:
    """Whether `listing` would have this path, which lies in the folder of notes or entities."""
    names = file.lower().split("/")[2:]
    return bool(names) and names[-1].endswith(".md") and not any(map(_is_skipped, names))


def _is_skipped(name: str) -> bool:
    return name[0] == "." or name == "readme.md"


def _list_folder(folder: str, shown_as: str, stamps: dict[str, str]) -> None:
    try:
        with os.scandir(folder) as found:
            entries = list(found)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        stamps[shown_as] = "unreadable"
        return
    for entry in entries:
        name = entry.name.lower()
        if _is_skipped(name):
            continue
        if name.endswith(".md"):
            stamps[f"{shown_as}/{entry.name}"] = stamp(entry)
        elif entry.is_dir(follow_symlinks=False):
            _list_folder(entry.path, f"{shown_as}/{entry.name}", stamps)


def leaves_repository(workspace: Workspace, path: Path) -> bool:
    """Whether a link, which anyone who can commit may have made, leads out or into .git."""
    real = os.path.realpath(path)
    inside_git = not workspace.repo.bare and _is_inside(real, workspace.repo.common_dir)
    return inside_git or not _is_inside(real, workspace.root)


def _is_inside(path: str, folder: Path) -> bool:
    """`Path.is_relative_to`, which is too slow to ask about every note."""
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))
