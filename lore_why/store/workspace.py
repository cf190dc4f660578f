"""A repository together with what lore keeps for it. Every query starts from one."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from lore_why.config import Settings, user_config_file
from lore_why.errors import LoreError
from lore_why.git.repository import Repository, require_recent_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from sqlite3 import Connection

    from lore_why.privacy.redaction import Redactor
    from lore_why.store.policy import Policy


# Hears how far a scan is: the stage's name, the work done and the work in all.
Progress = Callable[[str, int, int], None]


class Workspace:
    """Cheap to open, and meant for one thread: a server opens one for each request."""

    def __init__(
        self, path: Path | str = ".", progress: Progress = lambda *_: None, *, parallel: bool = True
    ) -> None:
        self.progress = progress
        self.parallel = parallel  # whether a large scan may start processes
        self.repo = Repository.find(path)
        self.root = self.repo.root
        self.project_folder = self.root / ".lore"  # committed with the code
        self.private_folder = self.repo.common_dir / "lore"  # shared by worktrees, never committed
        main = self.repo.main_worktree
        self.index_file = (main / ".lore" if main else self.private_folder) / "lore.db"

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if db := self.__dict__.pop("db", None):
            db.close()

    @cached_property
    def db(self) -> Connection:
        """The index, created empty if there is none. It commits by itself outside `transaction`."""
        from lore_why.store.index import open_index

        return open_index(self.index_file, self.private_folder, self.repo.exclude_file)

    @cached_property
    def user_settings(self) -> Settings:
        return Settings(user_config_file())

    @cached_property
    def repo_settings(self) -> Settings:
        """Never a source of commands, URLs or folders to read."""
        return Settings(self.project_folder / "config.toml")

    @cached_property
    def policy(self) -> Policy:
        from lore_why.store.policy import Policy

        return Policy(self.user_settings, self.repo_settings, self.repo, self.private_folder)

    def reload_policy(self) -> None:
        self.__dict__.pop("policy", None)

    @property
    def redactor(self) -> Redactor:
        return self.policy.redactor

    def git_version(self) -> str:
        """Raises LoreError if it is too old."""
        return require_recent_git()

    def expecting_why(self, path: str, first: int, last: int) -> AbstractContextManager[None]:
        """Lets git blame these lines of the worktree while the modules that explain them load."""
        from lore_why.git.blame import expecting_blame

        return expecting_blame(self.repo, path, first, last)

    def relative_path(self, path: str, directory: Path | None = None) -> str:
        """A path as the user gave it, spelled from the root (which is itself the empty string).

        A relative one starts at `directory` or the working directory, or at the root if that
        lies outside the repository.
        """
        start = Path(os.path.realpath(directory or os.getcwd()))
        start = start if self._below_root(start) is not None else self.root
        if "\0" not in path:
            full = Path(os.path.normpath(start / path))
            # The last part stays unresolved at first: a tracked link is a file of its own.
            for place in (Path(os.path.realpath(full.parent), full.name), full.resolve()):
                if (name := self._below_root(place)) is not None:
                    return self._in_tracked_case(name)
        raise LoreError(
            f"{path} is outside {self.root}; name a file in it, or pass --repo PATH.",
            "no-repository",
        )

    def _below_root(self, place: Path) -> str | None:
        depth = len(self.root.parts)
        head = Path(*place.parts[:depth])
        alike = str(head).lower() == str(self.root).lower()
        inside = head == self.root or (alike and self.repo.ignores_case)
        return "/".join(place.parts[depth:]) if inside else None

    def _in_tracked_case(self, name: str) -> str:
        if not self.repo.ignores_case:
            return name
        from lore_why.git.worktree import in_tracked_case

        return in_tracked_case(self.repo, name)
