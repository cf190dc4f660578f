"""Says what a user probably meant to type."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.queries.places import read_place
from lore_why.store.workspace import Workspace

# Words that other tools have taught, and no spelling check would find.
_HABITS = {
    "annotate": "blame",
    "explain": "why",
    "find": "ask",
    "grep": "ask",
    "index": "scan",
    "install": "setup",
    "list": "sessions",
    "log": "history",
    "ls": "sessions",
    "notes": "note list",
    "open": "serve",
    "pull": "share pull",
    "push": "share push",
    "ui": "serve",
    "version": "--version",
    "web": "serve",
}


def unknown_command(name: str, commands: list[str]) -> str:
    from difflib import get_close_matches

    if read_place(name):
        meant = [f"why {name}"]
    elif name in _HABITS:
        meant = [_HABITS[name]]
    elif os.path.isfile(name):
        meant = [f"blame {name}"]
    else:
        meant = get_close_matches(name.lower(), commands, 2, 0.65)
    offers = " or ".join(f"`lore {each}`" for each in meant)
    return f"No such command {name!r}." + (f" Did you mean {offers}?" if meant else "")


@contextmanager
def explaining_paths(workspace: Workspace, given: str, rev: str | None) -> Iterator[None]:
    """Where a query fails because `given` names no file, say which file it may have meant."""
    try:
        yield
    except LoreError as error:
        if better := _mistaken_path(workspace, given, rev):
            raise LoreError(better, error.code) from error
        raise


def _mistaken_path(workspace: Workspace, given: str, rev: str | None) -> str | None:
    from lore_why.browse.tracked import files_like

    path = workspace.relative_path(given)
    if os.path.isdir(workspace.root / path) and not os.path.islink(workspace.root / path):
        return None if rev else f"{given} is a folder; name a file in it."
    if os.path.lexists(workspace.root / path) and not rev:
        return None
    place = read_place(given)
    if place and os.path.isfile(workspace.root / workspace.relative_path(place.file)):
        return f"This command takes a whole file; for lines, run `lore why {given}`."
    start = Path.cwd().resolve()
    start = start if start.is_relative_to(workspace.root) else workspace.root
    meant = [os.path.relpath(workspace.root / x, start) for x in files_like(workspace, path, rev)]
    where = f" at {rev}" if rev else ""
    return f"There is no file {given}{where}; did you mean {' or '.join(meant)}?" if meant else None
