"""Follows a path through git's renames, back to its former names or on to its present one."""

from __future__ import annotations

import json
import os

from lore_why.notes.anchors import with_parents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.notes.cache import Cache

_END_OF_TIME = "9999"


class FormerName:
    def __init__(self, path: str, until: str, inferred: bool) -> None:
        self.path = path
        self.until = until
        self.inferred = inferred  # only its folder was renamed: the file may be newer than that


def exists(cache: Cache, path: str) -> bool:
    return os.path.lexists(os.path.join(cache.workspace.root, path))


def was_renamed(cache: Cache, path: str) -> bool:
    query = "SELECT 1 FROM notes_moves WHERE tree = ?1 AND old = ?2"
    return cache.select(query, path).fetchone() is not None


def former_names(cache: Cache, path: str) -> list[FormerName]:
    query = """SELECT old, new, time, folder FROM notes_moves WHERE tree = ?1 AND time <= ?3
               AND new IN (SELECT value FROM json_each(?2)) ORDER BY folder, time DESC"""
    names = [FormerName(path, _END_OF_TIME, False)]
    seen = set()
    for name in names:  # grows as it is read
        for old, new, time, folder in cache.select(query, _scopes(name.path), name.until):
            former = old + name.path[len(new) :]
            if (folder or new == name.path) and former not in seen and len(names) < 100:
                seen.add(former)
                names.append(FormerName(former, time, name.inferred or bool(folder)))
    return names[1:]


def present_name(cache: Cache, path: str, since: str = "") -> str:
    """What became of the file or folder that was `path` at that time. It need not exist."""
    query = """SELECT rowid, new, time FROM notes_moves WHERE tree = ?1 AND old = ?2
               ORDER BY time <= ?3, iif(time > ?3, time, ''), time DESC"""
    used: set[int] = set()
    while move := next((x for x in cache.select(query, path, since) if x[0] not in used), None):
        # An earlier rename counts too if the path is gone: it came from another branch.
        if not (since and move["time"] > since) and exists(cache, path):
            break
        used.add(move[0])
        path, since = move["new"], move["time"]
    return path


def _scopes(path: str) -> str:
    return json.dumps(with_parents(path))
