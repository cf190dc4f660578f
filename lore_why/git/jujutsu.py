"""Jujutsu keeps its commits in a git repository, but its workspaces are no git worktrees."""

import os
from pathlib import Path

from lore_why.git.repository import Repository


def find_checkout(start: str) -> tuple[Path, Repository]:
    """The root of the jj workspace or git worktree that holds a folder, and its repository."""
    place = Path(os.path.realpath(start))
    for folder in (place, *place.parents):
        if os.path.exists(folder / ".git"):
            break
        if os.path.exists(marker := folder / ".jj/repo"):
            store = (_target(marker) if marker.is_file() else marker) / "store"
            return folder, Repository.find(_target(store / "git_target"))
    repo = Repository.find(place)
    return repo.root, repo


def _target(pointer: Path) -> Path:
    return Path(os.path.realpath(pointer.parent / os.fsdecode(pointer.read_bytes()).strip()))
