"""Keeps a clone's copy in the user's data folder, and recovers what only a copy still has."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lore_why import files
from lore_why.config import user_data_folder
from lore_why.errors import LoreError
from lore_why.git.history import Refs, first_commits, origin_url
from lore_why.notes import folders, private
from lore_why.scan.cleaning import PrivacyRules, roots_among
from lore_why.scan.clues import remote_name
from lore_why.scan.mending import drop_set_aside, merge_file, redact
from lore_why.store import decisions
from lore_why.store.archive import Archive, slug, slug_of
from lore_why.store.clones import CLONE_FILE, Clone, find_clone, known_clones, other_clones
from lore_why.store.corrections import load_checkouts
from lore_why.store.index import archive_id
from lore_why.store.mistakes import COPY
from lore_why.store.policy import RuleSet
from lore_why.store.rules import KeptRules
from lore_why.store.tables import get_meta, set_meta
from lore_why.store.workspace import Workspace
from lore_why.text import count

_VERSION = 1
_LEDGER = "copied.json"  # by file: its stamp and its copy's, when that was made


class Copies:
    """For one scan, under its lock. Trouble with a copy is a warning, and stops nothing."""

    def __init__(self, workspace: Workspace, refs: Refs) -> None:
        self._workspace, self._folder = workspace, workspace.private_folder
        self._wanted = workspace.user_settings.flag(COPY, True)
        self.warnings: list[str] = []
        self._own: Clone | None = None
        self._others: list[Clone] = []
        self._ledger: dict[str, list[str]] = {}
        self._is_new = True
        with self._trying():
            self._own = self._register(refs)
            self._others = other_clones(self._folder)
            with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
                path = self._own.copy / _LEDGER
                self._ledger = dict(
                    files.read_versioned(path.read_bytes(), path, _VERSION)["files"]
                )
                self._is_new = False
        self._gone = [clone for clone in self._others if clone.is_gone]

    @property
    def spare(self) -> Path | None:
        return self._own.copy if self._own else None

    def take_decisions(self) -> None:
        if self._own:
            with self._trying():
                self._mend_decisions(self._own.copy)
        for clone in self._others:
            with self._trying(clone):
                theirs = decisions.load_decisions(clone.copy)
                theirs = theirs if clone in self._gone else theirs.for_every_clone()
                decisions.merge_decisions(self._folder, theirs)

    def recover(self, rules: PrivacyRules) -> None:
        """From clones that are gone, from all the others at a first scan, and from its own copy."""
        for clone in list(self._others if self._is_new else self._gone):
            with self._trying(clone):
                sessions = self._take(clone.copy, Archive(clone.copy).names(), rules)
                if clone in self._gone:
                    self.warnings += private.take_in(self._workspace, clone.copy)[1]
                    if sessions:
                        self.warnings.append(
                            f"Recovered {count(sessions, 'session')} from lore's copy of the "
                            f"clone that was at {clone.path}."
                        )
        if own := self._own:
            self._own = None  # if this fails, the copy must not be made like the archive
            with self._trying():
                names = Archive(own.copy).names()
                changed = [x for x in names if not self._is_as_copied(f"archive/{x}")]
                self._take(own.copy, changed, rules)
                if not (self._folder / folders.PRIVATE).exists():
                    private.take_in(self._workspace, own.copy)
                self._own = own

    def update(self) -> None:
        """The copies of clones that are gone go once all that they held is in this one."""
        if not self._own:
            return
        with self._trying():
            self._mirror(self._own.copy)
            for clone in self._gone:
                shutil.rmtree(clone.copy, ignore_errors=True)

    def redact_orphans(self) -> None:
        """The copies of other repositories' lost clones have no scan of their own."""
        for clone in (clone for clone in known_clones() if clone.is_gone):
            with self._trying(clone):
                erasing = RuleSet(self._workspace.policy.own | KeptRules.load(clone.copy).confirmed)
                roots = roots_among(load_checkouts(clone.copy))
                rules = PrivacyRules(erasing.patterns, erasing.excluded_paths, roots)
                archive = Archive(clone.copy)
                for name in archive.names():
                    redact(archive, name, rules)
                drop_set_aside(archive, rules)
                private.clean(clone.copy, erasing.redactor, set())
                (clone.copy / _LEDGER).unlink(missing_ok=True)  # it has the notes' old names

    def _register(self, refs: Refs) -> Clone:
        repo, db = self._workspace.repo, self._workspace.db
        known = find_clone(self._folder, known_clones())
        settings = files.stamp(repo.common_dir / "config")
        if known and known.first_commits and get_meta(db, "registered") == settings:
            return known
        path = str(repo.main_worktree or repo.common_dir)
        own = known or Clone(path, str(self._folder), archive_id(self._folder), [], "")
        first = own.first_commits
        if not first and not repo.shallow_boundary():
            first = first_commits(repo, refs.tips)
        own = replace(own, first_commits=first, origin=remote_name(origin_url(repo)))
        if own != known:
            own.save()
        set_meta(db, "registered", settings)
        return own

    def _mend_decisions(self, copy: Path) -> None:
        """Losing one of these would bring back what the user has forgotten or withheld."""
        damaged = decisions.damaged_files(self._folder)
        missing = [name for name in decisions.VITAL if not (self._folder / name).exists()]
        for name in (*damaged, *missing):
            if (copy / name).exists() and name not in decisions.damaged_files(copy):
                if name in damaged:
                    decisions.set_aside(self._folder, name)
                    self.warnings.append(f"{name} was damaged, and is mended from lore's copy.")
                files.write_atomically(self._folder / name, (copy / name).read_bytes())

    def _is_as_copied(self, name: str) -> bool:
        return self._ledger.get(name, [])[:1] == [files.stamp(self._folder / name)]

    def _take(self, copy: Path, names: list[str], rules: PrivacyRules) -> int:
        """Returns how many sessions gained something."""
        source, here = Archive(copy), Archive(self._folder)
        forgotten = set(map(slug, self._workspace.policy.forgotten))
        wanted = (name for name in names if slug_of(name) not in forgotten)
        return len({slug_of(name) for name in wanted if merge_file(source, here, name, rules)})

    def _mirror(self, copy: Path) -> None:
        archive, ledger = Archive(self._folder), {}
        names = list(decisions.LOADERS)
        if self._wanted:
            names += [f"archive/{name}" for name in archive.names()]
            names += private.file_names(self._folder)
        for name in names:
            if stamp := files.stamp(self._folder / name):
                ledger[name] = [stamp, files.stamp(copy / name)]
                if ledger[name] != self._ledger.get(name) and self._deserves_copy(name):
                    # Should a power cut spoil it, its stamp differs and it is made again.
                    with files.replacing(copy / name, durable=False) as file:
                        file.write((self._folder / name).read_bytes())
                    ledger[name] = [stamp, files.stamp(copy / name)]
        for name in set(files.names_under(copy)) - {*ledger, _LEDGER, CLONE_FILE, "share.lock"}:
            (copy / name).unlink()
        if ledger != self._ledger or self._is_new:
            files.write_versioned(copy / _LEDGER, _VERSION, {"files": ledger})

    def _deserves_copy(self, name: str) -> bool:
        """Damage must not reach the copy, and pulled records need none."""
        archive, (place, _, inner) = Archive(self._folder), name.partition("/")
        if place == "archive":
            return archive.is_sound(inner) and not archive.header(inner).shared_by
        return name not in decisions.LOADERS or name not in decisions.damaged_files(self._folder)

    @contextmanager
    def _trying(self, clone: Clone | None = None) -> Iterator[None]:
        try:
            yield
        except RuntimeError:  # a job may have no home
            pass
        except (OSError, LoreError) as error:
            if clone and clone in self._gone:
                self._gone.remove(clone)  # its copy stays
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            place = clone.copy if clone else user_data_folder()
            if clone or (self._wanted and Archive(self._folder).names()):
                self.warnings.append(f"Cannot use lore's copy in {place} ({cause}).")
