"""The user's clones on this machine. Each has a folder in the user's data folder, for its copy."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from lore_why.config import user_data_folder
from lore_why.errors import LoreError
from lore_why.files import read_versioned, write_versioned
from lore_why.store.index import holds_archive

VERSION = 1
CLONE_FILE = "clone.json"


@dataclass(slots=True)
class Clone:
    path: str  # of its main worktree
    private_folder: str
    archive_id: str  # a clone made anew in the same place has another
    first_commits: list[str]  # none are known in a shallow clone
    origin: str  # as `scan.clues.remote_name` spells it

    @property
    def copy(self) -> Path:
        """Laid out as the private folder is."""
        name = os.fsencode(f"{self.private_folder} {self.archive_id}")
        label = re.sub(r"[^A-Za-z0-9_]+", "-", os.path.basename(self.path))[:40].strip("-")
        return _folder() / f"{label or 'clone'}-{hashlib.blake2b(name, digest_size=6).hexdigest()}"

    @property
    def is_gone(self) -> bool:
        try:
            return not holds_archive(Path(self.private_folder), self.archive_id)
        except LoreError:
            return not os.path.lexists(self.private_folder)

    def save(self) -> None:
        write_versioned(self.copy / CLONE_FILE, VERSION, asdict(self))

    def is_same_repository(self, other: "Clone") -> bool:
        """Projects begun from one template share a first commit, but not their origin's name."""
        if not (self.first_commits and other.first_commits):
            return bool(self.origin and self.origin == other.origin) or any(
                one.origin == two.path.lower() for one, two in ((self, other), (other, self))
            )
        if set(self.first_commits).isdisjoint(other.first_commits):
            return False
        names = {self._hosted_name(), other._hosted_name()}
        return "" in names or len(names) == 1

    def _hosted_name(self) -> str:
        """A fork keeps it. Empty for an origin on the disk, whose name says nothing."""
        is_hosted = re.match(r"[^./][^/]+/", self.origin)
        return self.origin.rpartition("/")[2] if is_hosted else ""


def known_clones() -> list[Clone]:
    clones = []
    with suppress(RuntimeError):  # a job may have no home
        for file in sorted(_folder().glob(f"*/{CLONE_FILE}")):
            with suppress(OSError, ValueError, TypeError, LookupError, LoreError):
                values = read_versioned(file.read_bytes(), file, VERSION)
                clone = Clone(**{name: values[name] for name in Clone.__slots__})
                if clone.copy == file.parent:
                    clones.append(clone)
    return clones


def find_clone(private_folder: Path, among: list[Clone]) -> Clone | None:
    """None until it has been scanned."""
    here = (clone for clone in among if clone.private_folder == str(private_folder))
    return next((clone for clone in here if not clone.is_gone), None)


def other_clones(private_folder: Path) -> list[Clone]:
    """Of the same repository, including those that are gone."""
    clones = known_clones()
    own = find_clone(private_folder, clones)
    return [x for x in clones if own and x is not own and own.is_same_repository(x)]


def everywhere(private_folder: Path) -> list[Path]:
    """The folders that hold the user's decisions about this repository, this one first."""
    own, others = find_clone(private_folder, known_clones()), other_clones(private_folder)
    living = [Path(clone.private_folder) for clone in others if not clone.is_gone]
    folders = [*living, *(clone.copy for clone in (own, *others) if clone)]
    return [private_folder, *(folder for folder in folders if os.access(folder, os.W_OK))]


def _folder() -> Path:
    return user_data_folder() / "clones"
