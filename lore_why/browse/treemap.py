"""A folder's files by size and traceable share, in as much detail as a screen can hold."""

import heapq
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock

from lore_matcher.model import STRONG
from lore_why.browse.caching import cached_per_scan
from lore_why.browse.coverage import Measure, measure_tree
from lore_why.browse.tracked import revision_at
from lore_why.errors import LoreError
from lore_why.queries.tracing import Tracer, open_file
from lore_why.store.workspace import Workspace

_MOST_CHILDREN = 150
_TRACED_WEIGHT = 20
_STEP_SECONDS = 0.8


@dataclass(slots=True)
class Tile:
    path: str
    folder: bool
    files: int
    lines: int
    traced: int
    estimated: int  # the files whose part of `traced` is an estimate
    children: list["Tile"] = field(default_factory=list)  # the largest, so they may not add up


def treemap(
    workspace: Workspace, folder: str, until: int | None, limit: int, refine: bool = False
) -> Tile:
    """Large and traceable folders are opened first, until there are about `limit` tiles.

    Each call with `refine` blames some more of the folder's files.
    """
    revision = revision_at(workspace, until)
    measures = measure_tree(workspace, revision) if revision else {}
    prefix = f"{folder}/".lstrip("/")
    files = {path: measure for path, measure in measures.items() if path.startswith(prefix)}
    recount = _recount_of(workspace, revision or "")
    if refine:
        recount.step(workspace, files)
    exact = recount.traced.copy()
    root = _tile(folder, True, files, exact)
    closed, tiles = [(0, folder, root, files)], 0
    while closed and tiles < limit:
        _, _, parent, inside = heapq.heappop(closed)
        most = limit if parent is root else _MOST_CHILDREN
        for child, own in _children(parent.path, inside, exact)[:most]:
            parent.children.append(child)
            tiles += 1
            if child.folder:
                # By the estimate, so that tiles stay where they are while it is refined.
                interest = child.lines + _TRACED_WEIGHT * sum(x.traced for x in own.values())
                heapq.heappush(closed, (-interest, child.path, child, own))
    return root


def _children(
    folder: str, files: dict[str, Measure], exact: dict[str, int]
) -> list[tuple[Tile, dict[str, Measure]]]:
    groups: dict[str, dict[str, Measure]] = defaultdict(dict)
    start = len(folder) + bool(folder)
    for path, measure in files.items():
        groups[path[start:].partition("/")[0]][path] = measure
    children = []
    for name, own in groups.items():
        path = f"{folder}/{name}".lstrip("/")
        is_folder = path not in own
        tile = _tile(_shared_folder(own) if is_folder else path, is_folder, own, exact)
        children.append((tile, own))
    return sorted(children, key=lambda child: -child[0].lines)


def _shared_folder(files: dict[str, Measure]) -> str:
    """A folder that holds only another folder is skipped."""
    first, last = min(files), max(files)
    length = next((n for n, letter in enumerate(first) if letter != last[n]), len(first))
    return first[:length].rpartition("/")[0]


def _tile(path: str, folder: bool, files: dict[str, Measure], exact: dict[str, int]) -> Tile:
    lines = sum(measure.lines for measure in files.values())
    traced = sum(exact.get(name, measure.traced) for name, measure in files.items())
    return Tile(path, folder, len(files), lines, traced, sum(name not in exact for name in files))


class _Recount:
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


@cached_per_scan(8)
def _recount_of(_workspace: Workspace, revision: str) -> _Recount:
    return _Recount(revision)
