"""Finds a line again in a file that has changed. Hooks load this module."""

from __future__ import annotations

from zlib import crc32

from lore_why import files
from lore_why.git.stamps import head_stamp
from lore_why.language.code import squeezed
from lore_why.store.purposes import MUTES_FILE
from lore_why.store.tables import get_meta

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from lore_why.store.workspace import Workspace


def marks_stamp(workspace: Workspace) -> str:
    """Changes whenever HEAD's deliberate lines may have."""
    muted = files.stamp(workspace.private_folder / MUTES_FILE)
    return f"{head_stamp(workspace.repo)} {get_meta(workspace.db, 'looked')} {muted}"


def fingerprints(lines: Iterable[str]) -> list[int]:
    """For each line, between two zeros, so that a line's number is its position."""
    return [0, *(crc32(squeezed(x).encode("utf-8", "replace")) for x in lines), 0]


class Finder:
    def __init__(self, lines: Sequence[str]) -> None:
        self._prints = fingerprints(lines)
        self._places: dict[int, list[int]] = {}
        for line in range(1, len(lines) + 1):
            self._places.setdefault(self._prints[line], []).append(line)

    def has(self, text: str) -> bool:
        return fingerprints([text])[1] in self._places

    def find(self, near: int, above: int, own: int, below: int) -> int | None:
        """Of equal lines, the one with the same neighbours that is nearest to where it was."""

        def fit(line: int) -> tuple[int, int]:
            same = (self._prints[line - 1] == above) + (self._prints[line + 1] == below)
            return same, -abs(line - near)

        equal = self._places.get(own, [])
        best = max(equal, key=fit, default=None)
        return best if best and (len(equal) == 1 or fit(best)[0]) else None
