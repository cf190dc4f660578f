"""What the user and the repository have asked never to be stored or shown."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lore_why.config import Settings
from lore_why.errors import LoreError
from lore_why.privacy.redaction import Redactor
from lore_why.store.corrections import Corrections

if TYPE_CHECKING:
    from lore_why.privacy.exclusion import PathFilter

# A new pattern rewrites the archive for good, so one commit must not be able to blank it.
_ORDINARY_TEXT = "Please fix the failing test, then commit it.\nif (total > 10) { return value; }"
_ORDINARY_PATH = "any/ordinary/file"


class Policy:
    def __init__(self, user: Settings, repository: Settings, private_folder: Path) -> None:
        self._user, self._repository, self._private_folder = user, repository, private_folder

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        own = self._user.strings("redact.patterns")
        shared = self._repository.strings("redact.patterns")
        try:
            if own:
                Redactor(own)
            if shared and Redactor(shared).text(_ORDINARY_TEXT) != _ORDINARY_TEXT:
                raise self._too_broad("redact.patterns")
        except ValueError as error:
            raise _malformed("redact.patterns", error) from error
        return (*own, *shared)

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.patterns)

    @cached_property
    def excluded_paths(self) -> tuple[str, ...]:
        shared = self._repository.strings("exclude.paths")
        patterns = (*self._user.strings("exclude.paths"), *shared)
        if not patterns:
            return ()
        from lore_why.privacy.exclusion import PathFilter

        try:
            PathFilter(patterns)
            if PathFilter(shared).excludes(_ORDINARY_PATH):
                raise self._too_broad("exclude.paths")
        except ValueError as error:
            raise _malformed("exclude.paths", error) from error
        return patterns

    def excludes(self, path: str) -> bool:
        return bool(self.excluded_paths) and self._path_filter.excludes(path)

    @cached_property
    def _path_filter(self) -> PathFilter:
        from lore_why.privacy.exclusion import PathFilter

        return PathFilter(self.excluded_paths)

    def unwanted_sessions(self) -> set[str]:
        """Those that are forgotten or excluded."""
        both = (self._user, self._repository)
        excluded = {name for settings in both for name in settings.strings("exclude.sessions")}
        return excluded | Corrections.load(self._private_folder).forgotten

    def _too_broad(self, key: str) -> LoreError:
        return LoreError(
            f"{key} in {self._repository.path} matches ordinary text and would erase much of "
            "the archive; narrow it, or move it to your own config.",
            "settings",
        )


def _malformed(key: str, error: ValueError) -> LoreError:
    return LoreError(f"{str(error).rstrip('.')}; correct {key}.", "settings")
