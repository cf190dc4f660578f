"""The repositories that this user has scanned, for `scan --all`."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from lore_why.config import user_state_folder
from lore_why.errors import NewerFormatError
from lore_why.files import read_versioned, write_versioned
from lore_why.store.workspace import Workspace

VERSION = 1


def remember_repository(workspace: Workspace) -> None:
    """One file each, so that scans of different repositories need no lock."""
    root = workspace.repo.main_worktree or workspace.root
    name = hashlib.blake2b(os.fsencode(root), digest_size=8).hexdigest()
    with suppress(OSError, RuntimeError):  # a job may have no home, or a read-only one
        entry = user_state_folder() / "repositories" / f"{name}.json"
        if not entry.exists():
            write_versioned(entry, VERSION, {"path": str(root)})


def known_repositories() -> list[Path]:
    paths = []
    for entry in (user_state_folder() / "repositories").glob("*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError, NewerFormatError):
            paths.append(Path(read_versioned(entry.read_bytes(), entry, VERSION)["path"]))
    return sorted(paths)
