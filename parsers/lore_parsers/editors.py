"""What VS Code and its fork Cursor have in common: their folders, their URIs and going back."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lore_parsers.agent import Record, UnreadableError
from lore_parsers.discovery import files_in
from lore_parsers.events import Event, Message
from lore_parsers.jsonl import read_document
from lore_parsers.paths import is_windows, resolve
from lore_parsers.records import SHAPE_ERRORS, string

_URI = re.compile(r"([a-z][\w+.-]+)://([^/]*)(.*)", re.DOTALL)


def stored_files(
    location: Path, agent: str, wanted: Callable[[str], object], folders: Iterable[str]
) -> Iterator[Path]:
    """The files whose path, with forward slashes, is `wanted`.

    Extensions keep large trees beside the chats, so within an editor's own folders only those
    named in `folders` are entered.
    """
    entered = {"globalStorage", *folders}

    def ends_here(folder: str, name: str) -> object:
        above, inside = os.path.split(folder)
        is_editors = inside == "globalStorage" or os.path.basename(above) == "workspaceStorage"
        is_editors |= inside == "User" and os.path.isdir(os.path.join(folder, "globalStorage"))
        return (is_editors and name not in entered) or wanted(f"{folder}/{name}".replace("\\", "/"))

    found = map(Path, files_in(location, agent, ends_here))
    return (path for path in found if wanted(path.as_posix()))


def uri_path(uri: object) -> str:
    """Where a file lies on its own machine. `fsPath` is spelled for the one with the window."""
    if isinstance(uri, dict):
        scheme, host = uri.get("scheme"), string(uri.get("authority"))
        path = string(uri.get("path") or uri.get("fsPath"))
    elif parts := _URI.match(string(uri)):
        scheme, host, path = parts[1], unquote(parts[2]), unquote(parts[3])
    else:
        return resolve(string(uri))
    return resolve(f"//{host}{path}".replace("/", "\\") if scheme == "file" and host else path)


def workspace_folder(storage: Path) -> str:
    """Of a folder in `workspaceStorage`. Empty if the window had several roots, or none."""
    with suppress(OSError, UnreadableError, *SHAPE_ERRORS):
        return uri_path(read_document(str(storage / "workspace.json")).get("folder"))
    return ""


def is_absolute(path: str) -> bool:
    return path.startswith("/") or is_windows(path)


def only(record: Record, names: str) -> Record:
    """The editors store far more than a chat, so what is archived is picked by name."""
    return {name: record[name] for name in names.split() if record.get(name) is not None}


class Listing:
    """The messages that an editor still has of a chat, by the record that heads it."""

    def __init__(self, head: Record | None = None) -> None:
        self._keys = set(head["listed"] if head else ())
        self._latest = head["latest"] / 1000 if head else 0.0
        self._rewinds = 0

    def took_back(self, key: str, moment: float) -> bool:
        """Going back drops the messages after that point, and later ones take their place."""
        return key not in self._keys and moment < self._latest

    def counted(self, prompt: list[Event], is_taken_back: bool) -> list[Event]:
        """A prompt that stands says how many just before it were taken back."""
        for said in prompt:
            if isinstance(said, Message):
                said.rewinds = 0 if is_taken_back else self._rewinds
                self._rewinds = self._rewinds + 1 if is_taken_back else 0
        return prompt
