"""What the user and the repository have asked never to be stored or shown.

Every rule hides. Only the user's own erase, and those of the repository that the user has
confirmed: anyone who can open a pull request can write one, and erasing cannot be undone.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lore_why.config import Settings
from lore_why.errors import LoreError
from lore_why.git.repository import Repository
from lore_why.privacy.redaction import Redactor
from lore_why.store.clones import other_clones
from lore_why.store.corrections import Corrections
from lore_why.store.rules import PATH, PATTERN, SESSION, KeptRules, Rule, rules_in, values_of

if TYPE_CHECKING:
    from lore_why.privacy.exclusion import PathFilter

DECIDED = "decided"  # in the index: the stamp of the policy that it follows
REPO_CONFIG = ".lore/config.toml"
_ORDINARY_TEXT = "Please fix the failing test, then commit it.\nif (total > 10) { return value; }"
_ORDINARY_PATH = "any/ordinary/file"


class RuleSet:
    def __init__(self, rules: set[Rule]) -> None:
        self.rules = rules
        self.patterns, self.excluded_paths = values_of(rules, PATTERN), values_of(rules, PATH)
        self._sessions = [rule for rule in rules if rule.key == SESSION]

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.patterns)

    def excludes(self, path: str) -> bool:
        return bool(self.excluded_paths) and self._path_filter.excludes(path)

    def excludes_session(self, session_id: str) -> bool:
        return any(rule.covers_session(session_id) for rule in self._sessions)

    @cached_property
    def _path_filter(self) -> PathFilter:
        from lore_why.privacy.exclusion import PathFilter

        return PathFilter(self.excluded_paths)


class Policy(RuleSet):
    """All the rules: of the user, and of every worktree and clone of the repository."""

    def __init__(self, user: Settings, here: Settings, repo: Repository, folder: Path) -> None:
        self._folder = folder
        self.passed_over: list[str] = []  # what is wrong with other worktrees' settings
        self.own = checked_rules(user, trusted=True)
        self.declared = dict.fromkeys(checked_rules(here), str(here.path))  # rule -> where
        self.confirmed = self._gather(repo, folder, but=repo.root)
        self._others = other_clones(folder)
        for clone in self._others:
            if not clone.is_gone:
                with self._passing_over():
                    other = Repository.find(clone.path)
                    self.confirmed |= self._gather(other, Path(clone.private_folder))
        self.erasing = RuleSet(self.own | self.confirmed)
        super().__init__(self.erasing.rules | self.declared.keys())

    @property
    def unconfirmed(self) -> set[Rule]:
        return self.rules - self.erasing.rules

    @cached_property
    def forgotten(self) -> set[str]:
        found = Corrections.load(self._folder).forgotten
        for clone in self._others:
            with self._passing_over():
                found |= Corrections.load(clone.copy).forgotten
        return found

    def hides_session(self, session_id: str) -> bool:
        return session_id in self.forgotten or self.excludes_session(session_id)

    def refuses_session(self, session_id: str) -> bool:
        """Whether nothing more of it may be archived."""
        return session_id in self.forgotten or self.erasing.excludes_session(session_id)

    @cached_property
    def stamp(self) -> str:
        """Changes whenever something else is to be hidden or erased."""
        rules = sorted(self.rules), sorted(self.unconfirmed)
        parts = Redactor().fingerprint, rules, sorted(self.forgotten)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]

    def _gather(self, repo: Repository, folder: Path, but: Path | None = None) -> set[Rule]:
        """Adds what one clone declares, and returns what was confirmed there."""
        kept, worktrees = KeptRules.load(folder), repo.worktrees()
        for root in (each.root for each in worktrees if each.root != but):
            with self._passing_over():
                for rule in checked_rules(Settings(root / REPO_CONFIG)):
                    self.declared.setdefault(rule, str(root / REPO_CONFIG))
        # Where the main branch is checked out, its file is newer than what a scan remembered.
        if not any(not each.bare and each.has_checked_out(kept.branch) for each in worktrees):
            for rule in kept.of_branch:
                self.declared.setdefault(rule, f"{kept.branch}:{REPO_CONFIG}")
        return kept.confirmed

    @contextmanager
    def _passing_over(self) -> Iterator[None]:
        """A mistake on another branch must not stop the work on this one."""
        try:
            yield
        except (LoreError, OSError) as error:
            self.passed_over.append(f"Another checkout's rules do not apply: {error}")


def checked_rules(settings: Settings, *, trusted: bool = False) -> set[Rule]:
    found = RuleSet(rules_in(settings))
    checks: dict[str, Callable[[], object]] = {
        PATTERN: lambda: found.patterns and found.redactor.text(_ORDINARY_TEXT) != _ORDINARY_TEXT,
        PATH: lambda: found.excludes(_ORDINARY_PATH),
    }
    for key, is_too_broad in checks.items():
        try:
            if is_too_broad() and not trusted:
                raise LoreError(
                    f"{key} in {settings.path} matches ordinary text and would hide much of the "
                    "archive; narrow it, or move it to your own config.",
                    "settings",
                )
        except ValueError as error:
            cause = str(error).rstrip(".")
            raise LoreError(f"{cause}; correct {key} in {settings.path}.", "settings") from error
    return found.rules
