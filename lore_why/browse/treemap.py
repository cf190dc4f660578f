"""A folder's files by size and traceable share, in as much detail as a screen can hold."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from lore_why.browse.caching import cached_per_scan
from lore_why.browse.contributions import mapped_files
from lore_why.browse.tracked import revision_at
from lore_why.queries.freshness import ensure_complete
from lore_why.store.workspace import Workspace

_MOST_CHILDREN = 150
_TRACED_WEIGHT = 20


class Measure(NamedTuple):
    lines: int
    traced: int


@dataclass(slots=True)
class Tile:
    path: str
    folder: bool
    files: int
    lines: int
    traced: int
    estimated: int = 0  # always: programs written for 0.1 wait for that
    children: list["Tile"] = field(default_factory=list)  # the largest, so they may not add up


def treemap(workspace: Workspace, folder: str, until: int | None, limit: int) -> Tile:
    """Large and traceable folders are opened first, until there are about `limit` tiles."""
    ensure_complete(workspace, workspace.repo.commit_id())
    revision = revision_at(workspace, until)
    measures = measure_tree(workspace, revision) if revision else {}
    prefix = f"{folder}/".lstrip("/")
    files = {path: measure for path, measure in measures.items() if path.startswith(prefix)}
    root = _tile(folder, True, files)
    closed, tiles = [(0, folder, root, files)], 0
    while closed and tiles < limit:
        _, _, parent, inside = heapq.heappop(closed)
        most = limit if parent is root else _MOST_CHILDREN
        for child, own in _children(parent.path, inside)[:most]:
            parent.children.append(child)
            tiles += 1
            if child.folder:
                interest = child.lines + _TRACED_WEIGHT * child.traced
                heapq.heappush(closed, (-interest, child.path, child, own))
    return root


def _children(folder: str, files: dict[str, Measure]) -> list[tuple[Tile, dict[str, Measure]]]:
    groups: dict[str, dict[str, Measure]] = defaultdict(dict)
    start = len(folder) + bool(folder)
    for path, measure in files.items():
        groups[path[start:].partition("/")[0]][path] = measure
    children = []
    for name, own in groups.items():
        path = f"{folder}/{name}".lstrip("/")
        is_folder = path not in own
        tile = _tile(_shared_folder(own) if is_folder else path, is_folder, own)
        children.append((tile, own))
    return sorted(children, key=lambda child: -child[0].lines)


def _shared_folder(files: dict[str, Measure]) -> str:
    """A folder that holds only another folder is skipped."""
    first, last = min(files), max(files)
    length = next((n for n, letter in enumerate(first) if letter != last[n]), len(first))
    return first[:length].rpartition("/")[0]


def _tile(path: str, folder: bool, files: dict[str, Measure]) -> Tile:
    lines = sum(measure.lines for measure in files.values())
    return Tile(path, folder, len(files), lines, sum(x.traced for x in files.values()))


@cached_per_scan(8)
def measure_tree(workspace: Workspace, revision: str) -> dict[str, Measure]:
    return {
        path: Measure(file.lines, file.explained)
        for path, file in mapped_files(workspace, revision).items()
    }
