"""Replaces the map's estimates with what blame says, a few files at a time."""

import time
from collections.abc import Iterable
from contextlib import suppress
from threading import Lock

from lore_matcher.model import STRONG
from lore_why.browse.memo import remembered
from lore_why.errors import LoreError
from lore_why.queries.tracing import Tracer, open_file
from lore_why.store.workspace import Workspace

_STEP_SECONDS = 0.8


class Recount:
    """The traced lines of those files of one commit that have been blamed so far."""

    def __init__(self, revision: str) -> None:
        self.traced: dict[str, int] = {}
        self._revision = revision
        self._tried: set[str] = set()
        self._lock = Lock()

    def step(self, workspace: Workspace, paths: Iterable[str]) -> None:
        """Counts at least one more file, unless none is left that can be blamed."""
        with self._lock:
            tracer, before = Tracer(workspace), len(self.traced)
            deadline = time.monotonic() + _STEP_SECONDS
            # Neighbours share commits, which the tracer then reads once.
            for path in sorted(set(paths) - self._tried):
                if len(self.traced) > before and time.monotonic() > deadline:
                    return
                self._tried.add(path)
                with suppress(LoreError):  # a partial clone, say: the estimate stays
                    file = open_file(workspace, path, self._revision)
                    runs = (x.run for x in tracer.trace(file, range(1, len(file.lines) + 1)))
                    self.traced[path] = sum(run.confidence >= STRONG for run in runs if run)


@remembered(8)
def recount_of(_workspace: Workspace, revision: str) -> Recount:
    return Recount(revision)
