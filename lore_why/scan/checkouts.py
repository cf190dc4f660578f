"""The folders that hold, or once held, this repository."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property

from lore_parsers.paths import is_windows, relative, resolve
from lore_why.errors import LoreError
from lore_why.files import decode_text
from lore_why.git.history import Refs, first_commits, remote_urls
from lore_why.git.jujutsu import find_checkout
from lore_why.git.objects import probe
from lore_why.git.repository import Repository
from lore_why.scan.clues import is_shared_folder, remote_name
from lore_why.store.clues import OTHER, OURS, UNKNOWN
from lore_why.store.corrections import load_checkouts, save_checkouts
from lore_why.store.workspace import Workspace

_COMMITS_TRIED = 40
_LARGEST_FILE = 8 << 20


class Checkouts:
    def __init__(self, workspace: Workspace, refs: Refs) -> None:
        self._workspace, self._repo, self.refs = workspace, workspace.repo, refs
        self._saved = load_checkouts(workspace.private_folder)
        # Folder -> the part of the repository that it holds: all of it, but for a link.
        self.roots = dict(self._saved)
        self._disk_ignores_case = self._repo.ignores_case
        self._related = {self._repo.common_dir: True}
        self._verdicts: dict[str, str] = {}
        for folder in (*refs.worktrees, str(self._repo.root)):
            if folder != str(self._repo.common_dir):
                self.roots[resolve(folder)] = ""

    def save(self) -> None:
        if self.roots != self._saved:
            save_checkouts(self._workspace.private_folder, self.roots)
            self._saved = dict(self.roots)

    def adopt(self, folders: Iterable[str]) -> None:
        """Take the user's word that the repository used to be in these folders."""
        for folder in folders:
            root = resolve(folder if is_windows(folder) else os.path.abspath(folder))
            if self.judge(root) == OTHER or (os.path.isdir(root) and self.root_of(root) is None):
                raise LoreError(
                    f"{folder} still exists; name the folder that this one replaced.", "refused"
                )
            self.roots.setdefault(root, "")
        self._verdicts.clear()

    def root_of(self, path: str) -> str | None:
        """The innermost one, since a worktree may lie inside another."""
        roots = (root for root in self.roots if relative(path, root) is not None)
        return max(roots, key=len, default=None)

    def ignores_case(self, path: str) -> bool:
        """Whether a recorded path may name its file in another case than git does."""
        return self._disk_ignores_case or is_windows(path)

    def is_shared(self, path: str) -> bool:
        """Whether being there says nothing, since other projects are at that place too."""
        shared = filter(is_shared_folder, self.roots)
        return any(relative(path, root) is not None for root in shared)

    def read_lines(self, path: str) -> list[str]:
        """Of the file that a recorded path names, as this worktree has it."""
        file = self._repo.root / (self.locate(path) or "")
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            return []
        return decode_text(file.read_bytes(), "replace").splitlines()

    def locate(self, path: str) -> str | None:
        """A recorded path as spelled from the repository's root."""
        if not path.startswith("/") and not is_windows(path):
            return path  # a teammate's shared edits are spelled so already
        root = self.root_of(path)
        if root is None:
            return None
        return posixpath.join(self.roots[root], relative(path, root) or "").rstrip("/")

    def judge(self, directory: str) -> str:
        """Ask the disk which repository holds a folder. One of ours is remembered."""
        if directory not in self._verdicts:
            self._verdicts[directory] = self._judge(directory)
        return self._verdicts[directory]

    def _judge(self, directory: str) -> str:
        try:
            on_disk = os.path.isabs(directory) and os.path.isdir(directory)
            found = find_checkout(directory) if on_disk else None
        except (LoreError, OSError, ValueError):
            found = None
        if found is None:
            return UNKNOWN if self.root_of(directory) is None else OURS
        root, repo = found
        if not self._is_related(repo):
            return OTHER
        inside = relative(resolve(os.path.realpath(directory)), resolve(str(root))) or ""
        if self.locate(directory) != inside:
            if directory.endswith(f"/{inside}"):
                self.roots[directory.removesuffix(f"/{inside}")] = ""
            else:
                self.roots[directory] = inside
        return OURS

    @cached_property
    def remotes(self) -> set[str]:
        return set(map(remote_name, remote_urls(self._repo)))

    @cached_property
    def _landmarks(self) -> list[str]:
        """Commits that another clone would have too."""
        first = first_commits(self._repo, self.refs.tips)
        return [*first[-_COMMITS_TRIED:], *self.refs.tips[:_COMMITS_TRIED]]

    def _is_related(self, other: Repository) -> bool:
        if other.common_dir not in self._related:
            self._related[other.common_dir] = (
                _has_any(other, self._landmarks)
                or _has_any(self._repo, [other.commit_id() or ""])
                or not self.remotes.isdisjoint(map(remote_name, remote_urls(other)))
            )
        return self._related[other.common_dir]


def _has_any(repo: Repository, commits: list[str]) -> bool:
    return any(facts.kind == "commit" for facts in probe(repo, commits).values())
