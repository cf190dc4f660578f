"""The files that the editor has open, each with its repository."""

import asyncio
import logging
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pygls.uris import to_fs_path

from lore_why.errors import LoreError
from lore_why.queries.buffers import EditedFile
from lore_why.queries.recovery import answered
from lore_why.queries.why import Why
from lore_why.store.workspace import Workspace

MOST_LINES = 50_000
T = TypeVar("T")


@dataclass(eq=False)
class Document:
    uri: str
    root: Path
    file: EditedFile
    lines: list[str]  # replaced and never changed, since threads read them

    async def ask(self, question: Callable[[Workspace], T]) -> T:
        return await asyncio.to_thread(answered, self.root, question, warn=logging.warning)

    async def about_line(self, index: int, tell: Callable[[Workspace, Why], T]) -> T | None:
        """None for a line that is not saved yet."""
        lines = self.lines

        def question(workspace: Workspace) -> T | None:
            answer = self.file.why(workspace, lines, index + 1)
            return tell(workspace, answer) if answer else None

        return await self.ask(question) if len(lines) <= MOST_LINES else None


def lines_of(text: str) -> list[str]:
    """As the protocol counts them. `splitlines` would also break at a form feed."""
    return re.split(r"\r\n|\r|\n", text)


def open_document(uri: str, text: str, folders: Iterable[str]) -> Document | None:
    """None unless it is in one of the editor's folders, or in a repository that lore knows.

    A jump to a definition can land in any clone on the machine, and a scan would write there.
    """
    if not (name := to_fs_path(uri)):
        return None
    try:
        file = Path(os.path.realpath(name))
        workspace = Workspace(next(x for x in file.parents if x.is_dir()))
        path = workspace.relative_path(str(file))
    except (LoreError, OSError, ValueError):
        return None
    places = (Path(os.path.realpath(folder)) for folder in folders)
    if workspace.index_file.exists() or any(map(file.is_relative_to, places)):
        return Document(uri, workspace.root, EditedFile(path), lines_of(text))
    return None
