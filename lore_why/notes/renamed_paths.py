"""Follows a path through git's renames, back to its former names or on to its present one."""

from __future__ import annotations

import os

from lore_why.notes.anchors import with_parents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.notes.rows import RenameRow
    from lore_why.notes.tables import NoteTables

_END_OF_TIME = "9999"
_MOST_NAMES = 100


class FormerName:
    def __init__(self, path: str, until: str, inferred: bool) -> None:
        self.path = path
        self.until = until
        self.inferred = inferred  # only its folder was renamed: the file may be newer than that


def exists(tables: NoteTables, path: str) -> bool:
    return os.path.lexists(os.path.join(tables.workspace.root, path))


def former_names(tables: NoteTables, path: str) -> list[FormerName]:
    names = [FormerName(path, _END_OF_TIME, False)]
    seen = set()
    for name in names:  # grows as it is read
        for rename in tables.renames_to(with_parents(name.path), name.until):
            former = rename.old + name.path[len(rename.new) :]
            applies = rename.folder or rename.new == name.path
            if applies and former not in seen and len(names) < _MOST_NAMES:
                seen.add(former)
                names.append(FormerName(former, rename.time, name.inferred or bool(rename.folder)))
    return names[1:]


def present_name(tables: NoteTables, path: str, since: str = "") -> str:
    """What became of the file or folder that was `path` at that time. It need not exist."""
    followed: list[RenameRow] = []
    while renames := [x for x in tables.renames_from(path, since) if x not in followed]:
        rename = renames[0]
        # An earlier rename counts too if the path is gone: it came from another branch.
        if not (since and rename.time > since) and exists(tables, path):
            break
        followed.append(rename)
        path, since = rename.new, rename.time
    return path
