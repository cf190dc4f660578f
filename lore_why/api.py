"""The Python API. docs/python.md is its manual."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from lore_why.errors import LoreError
from lore_why.queries.files import Blame, History, blame_file, history
from lore_why.queries.recovery import answered
from lore_why.queries.why import Why, why
from lore_why.scan.run import ScanReport, scan
from lore_why.search.ask import ask
from lore_why.search.results import Answer
from lore_why.store.workspace import Workspace

StrPath = str | os.PathLike[str]
Value = TypeVar("Value")


class Lore:
    """The repository at or around `path`.

    Each method returns what the command of its name prints with `--json`, as typed values, and
    raises LoreError where the command would fail. A file is named from the repository's root, from
    `path`, or absolutely. Nothing stays open between calls, so threads can share one object.
    """

    def __init__(self, path: StrPath = ".") -> None:
        self._start = Path(path).absolute()
        self.root: Path = Workspace(self._start).root

    def __repr__(self) -> str:
        return f"Lore({str(self.root)!r})"

    def scan(self, *, transcripts: Iterable[StrPath] = ()) -> ScanReport:
        """Read what is new in transcripts and commits. `transcripts` are more folders to search."""
        folders = [Path(folder) for folder in transcripts]
        return self._run(lambda workspace: scan(workspace, folders=folders))

    def why(
        self,
        file: StrPath,
        line: int,
        last_line: int | None = None,
        *,
        rev: str | None = None,
        include_weak: bool = False,
    ) -> Why:
        """Which conversation wrote a line, or a range, and why. Lines count from 1."""
        if last_line is not None and last_line < line:
            raise LoreError(
                "The range ends before it begins; give its first line first.", "invalid"
            )
        return self._about(
            file,
            lambda at, path: why(at, path, line, last_line, rev=rev, include_weak=include_weak),
        )

    def blame(self, file: StrPath, *, rev: str | None = None, include_weak: bool = False) -> Blame:
        """Every line of a file, with its agent and request."""
        return self._about(
            file, lambda at, path: blame_file(at, path, rev=rev, include_weak=include_weak)
        )

    def history(
        self,
        file: StrPath,
        *,
        rev: str | None = None,
        limit: int | None = None,
        include_weak: bool = False,
    ) -> History:
        """A file's commits, newest first and across renames, with the requests behind them."""
        if limit is not None and limit < 1:
            raise LoreError("The limit must be 1 or more.", "invalid")
        return self._about(
            file,
            lambda at, path: history(at, path, rev=rev, limit=limit, include_weak=include_weak),
        )

    def ask(
        self, question: str, *, file: StrPath | None = None, limit: int | None = None
    ) -> Answer:
        """Search the project's memory, or what of it is about `file`. It downloads nothing."""
        if file is not None:
            return self._about(file, lambda at, path: ask(at, question, file=path, limit=limit))
        if not question.strip():
            raise LoreError("Give a question, or a file for the notes that bind it.", "invalid")
        return self._run(lambda workspace: ask(workspace, question, limit=limit))

    def _about(self, file: StrPath, query: Callable[[Workspace, str], Value]) -> Value:
        name = os.fspath(file)
        places = (self.root, self._start)
        start = next((place for place in places if os.path.lexists(place / name)), self.root)
        return self._run(lambda workspace: query(workspace, workspace.relative_path(name, start)))

    def _run(self, query: Callable[[Workspace], Value]) -> Value:
        # Elsewhere a new process would run the caller's script again, and a fork needs one thread.
        parallel = sys.platform == "linux" and threading.active_count() == 1
        return answered(self.root, query, parallel=parallel)
