"""Where setup writes: in one repository, or in the user's home for all of them."""

import os
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.notes.folders import leaves_repository
from lore_why.store.workspace import Workspace


class Scope:
    def __init__(self, workspace: Workspace | None) -> None:
        """No workspace means the user's home."""
        if workspace and workspace.repo.bare:
            raise LoreError(
                f"{workspace.root} is a bare repository; run this in a worktree.", "no-repository"
            )
        self.workspace = workspace
        self.base = workspace.root if workspace else Path.home()

    @property
    def setup_command(self) -> str:
        return "lore setup" if self.workspace else "lore setup --global"

    def name(self, path: Path) -> str:
        if not path.is_relative_to(self.base):
            return str(path)
        return ("" if self.workspace else "~/") + path.relative_to(self.base).as_posix()

    def check_links(self, path: Path) -> None:
        """The user's own links are followed anywhere. One that came with a clone is not."""
        workspace = self.workspace
        if not workspace or not path.is_relative_to(self.base):
            return
        for place in (path, *path.parents[: len(path.relative_to(self.base).parts) - 1]):
            suspect = place.is_symlink() and leaves_repository(workspace, place)
            if suspect and self._is_tracked(place):
                raise LoreError(
                    f"{self.name(place)} is a committed link to {os.path.realpath(place)}, outside "
                    "the project, so nothing was changed; remove the link or leave that agent out.",
                    "refused",
                )

    def _is_tracked(self, link: Path) -> bool:
        assert self.workspace
        place = Path(os.path.realpath(link.parent), link.name)
        inside = place.is_relative_to(self.base)
        return inside and self.workspace.repo.tracks(self.name(place))
