"""This clone's name among those that share, and the sessions that it keeps back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec

from lore_why.errors import LoreError
from lore_why.files import private_folder, read_versioned, write_versioned
from lore_why.store.clones import everywhere
from lore_why.store.lock import exclusive

VERSION = 1
FILE = "share.json"


class ShareState(msgspec.Struct):
    clone: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")] = msgspec.field(
        default_factory=lambda: os.urandom(8).hex()
    )
    withheld: set[str] = set()
    released: set[str] = set()  # no longer withheld, which the remote learns at the next push


def load_state(folder: Path) -> ShareState:
    path = folder / FILE
    try:
        return msgspec.convert(read_versioned(path.read_bytes(), path, VERSION), ShareState)
    except FileNotFoundError:
        return ShareState()
    except ValueError as error:
        raise LoreError(
            f"{path}, which lists the withheld sessions, is damaged; mend it or remove it.",
            "damaged",
        ) from error


@contextmanager
def changing_state(folder: Path) -> Iterator[ShareState]:
    with exclusive(private_folder(folder) / "share.lock"):
        state = load_state(folder)
        yield state
        write_versioned(folder / FILE, VERSION, msgspec.to_builtins(state, order="deterministic"))


def withhold(folder: Path, session_ids: list[str], *, undo: bool = False) -> None:
    """In every clone of the repository on this machine."""
    for place in everywhere(folder):
        with changing_state(place) as state:
            if undo:
                state.withheld.difference_update(session_ids)
                state.released.update(session_ids)
            else:
                state.withheld.update(session_ids)
                state.released.difference_update(session_ids)
