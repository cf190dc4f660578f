"""The lines that a commit brought back by undoing another, and where they were before that."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lore_matcher.alignment import aligned
from lore_matcher.keys import is_distinctive, line_keys
from lore_matcher.model import ADDED, FLOOR_LINES, REMOVED, RESTORED, FileDiff
from lore_matcher.origins import Origin
from lore_why.git.diffs import range_patches
from lore_why.git.history import ancestors_among
from lore_why.queries.commits import Mentions, commit_info
from lore_why.store.workspace import Workspace

_MOST_UNDONE = 20


class _Line(NamedTuple):
    number: int
    key: bytes
    block: range  # the unbroken lines of the diff that it is one of


class Reverts:
    """A message only says where to look. The lines must be those that the other commit removed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._undone = cache(self._read_undone)

    def restored(
        self, sha: str, mentions: Mentions, files: list[FileDiff], path: str
    ) -> dict[int, Origin]:
        """By line, among the commit's `files`. Raises GitError if the clone lacks some."""
        found: dict[int, Origin] = {}
        for diff in (x for x in files if x.path == path and ADDED in x.marks):
            added = _lines(diff, ADDED)
            for before, theirs in self._undone(sha, mentions):
                for other in _counterparts(diff, files, theirs):
                    for line, was in _returned(added, _lines(other, REMOVED)):
                        origin = Origin(other.old_path, was, RESTORED, revision=before)
                        found.setdefault(line, origin)
        return found

    def _read_undone(self, sha: str, mentions: Mentions) -> list[tuple[str, list[FileDiff]]]:
        """For each commit that it may undo, the one before that and the diff between them."""
        repo, tip = self._workspace.repo, f"{sha}^" if sha else "HEAD"
        undone = ancestors_among(repo, mentions.by_id, tip)
        found = []
        for other in (undone or ancestors_among(repo, mentions.by_subject, tip))[:_MOST_UNDONE]:
            parents = commit_info(self._workspace, other).parents.split()
            # The revert of a merge names the side that it keeps.
            for before in ([x for x in parents if x in mentions.by_id] or parents)[:1]:
                patches = range_patches(repo, before, other)
                found.append((before, [x.for_matching() for x in patches if x.removed]))
        return found


def _counterparts(diff: FileDiff, own: list[FileDiff], theirs: list[FileDiff]) -> list[FileDiff]:
    """The same file, or else any that may have been renamed to it since."""
    if same := [x for x in theirs if x.old_path == diff.path or x.path == diff.old_path]:
        return same
    paths = {x.path for x in own}
    return [x for x in theirs if x.old_path not in paths]


def _lines(diff: FileDiff, side: int) -> list[_Line]:
    numbers, keys = diff.numbers(side), line_keys(diff.text)
    blocks = (range(*x.span()) for x in re.finditer(b"[%c]+" % side, diff.marks))
    return [_Line(numbers[row], keys[row], block) for block in blocks for row in block]


def _returned(added: list[_Line], removed: list[_Line]) -> Iterator[tuple[int, int]]:
    """Each with its old number. An idiom that two blocks share by chance has not come back."""
    by_blocks = defaultdict(list)
    for new, old in aligned([x.key for x in added], [x.key for x in removed]).items():
        by_blocks[added[new].block, removed[old].block].append((added[new], removed[old]))
    for (new_block, old_block), pairs in by_blocks.items():
        telling = sum(is_distinctive(line.key) for line, _ in pairs)
        signs = telling > 0, len(pairs) == len(old_block), 2 * len(pairs) > len(new_block)
        if telling >= FLOOR_LINES or sum(signs) > 1:
            yield from ((line.number, was.number) for line, was in pairs)
