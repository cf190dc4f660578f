"""Tells which changed files and symbols an anchor binds."""

from collections import defaultdict
from functools import cached_property

from lore_why.git.objects import Blobs
from lore_why.git.trees import list_tree
from lore_why.notes.anchors import Anchor, glob_matches, with_parents
from lore_why.notes.loading.renames import load_renames
from lore_why.notes.renamed_paths import former_names
from lore_why.notes.tables import NoteTables
from lore_why.notes.worktree_symbols import names_touching
from lore_why.review.commit_range import ChangedFile, Range
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges


class BoundFiles:
    def __init__(self, workspace: Workspace, span: Range, files: list[ChangedFile]) -> None:
        self._workspace, self._span = workspace, span
        self._names = [(name, file) for file in files for name in {file.path, file.old_path}]
        self._below = _by_folder(self._names)
        self._symbols: dict[str, dict[str, int] | None] = {}

    def of(self, anchor: Anchor) -> list[ChangedFile]:
        found = self._below.get(anchor.target, [])
        if anchor.target not in self._paths_before:  # it may have been renamed since it was written
            found = found + self._formerly_below.get(anchor.target, [])
        if anchor.form == "glob":
            return [file for name, file in found if glob_matches(anchor.detail, name)]
        if anchor.form == "symbol":
            return [f for name, f in found if name == anchor.target and self._has(f, anchor.detail)]
        return [file for _, file in found]

    def first_line(self, anchor: Anchor, file: ChangedFile) -> int:
        """Where the change first touches it, for a file that `of` gave."""
        symbols = self._symbols.get(file.path) if anchor.form == "symbol" else None
        return symbols[anchor.detail] if symbols else file.first_change

    @cached_property
    def _paths_before(self) -> set[str]:
        return {entry.path for entry in list_tree(self._workspace.repo, self._span.merge_base)}

    @cached_property
    def _formerly_below(self) -> dict[str, list[tuple[str, ChangedFile]]]:
        tables = NoteTables(self._workspace)
        if not tables.has_anchors():
            load_renames(tables, "")  # they are kept current only while the worktree has anchors
        return _by_folder(
            [(old.path, file) for name, file in self._names for old in former_names(tables, name)]
        )

    def _has(self, file: ChangedFile, symbol: str) -> bool:
        if file.path not in self._symbols:
            self._symbols[file.path] = self._changed_symbols(file)
        names = self._symbols[file.path]
        return names is None or symbol in names

    def _changed_symbols(self, file: ChangedFile) -> dict[str, int] | None:
        """Each with a changed line of the head. None if lore cannot tell: then the file counts."""
        from lore_why.notes.symbols import supported, symbols_in

        if not file.rewritten:
            return {}
        if not (file.diff and supported(file.path) and supported(file.old_path)):
            return None
        sides = (
            (self._span.merge_base, file.old_path, file.deleted),
            (self._span.head, file.path, file.added),
        )
        names: dict[str, int] = {}
        with Blobs(self._workspace.repo) as blobs:
            for sha, path, lines in sides:
                found = symbols_in(path, blobs.read(f"{sha}:{path}") or b"") if lines else []
                for first, last in reversed(line_ranges([(line, line) for line in lines])):
                    for name in names_touching(found, (first, last)):
                        names[name] = first if lines is file.added else file.landings[first]
        return names


def _by_folder(names: list[tuple[str, ChangedFile]]) -> dict[str, list[tuple[str, ChangedFile]]]:
    """Each under its own path, and under every folder around it."""
    below = defaultdict(list)
    for name, file in names:
        for scope in with_parents(name):
            below[scope].append((name, file))
    return below
