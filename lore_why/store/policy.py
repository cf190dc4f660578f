"""What the user and the repository have asked never to be stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lore_why.errors import LoreError
from lore_why.privacy.redaction import Redactor

if TYPE_CHECKING:
    from lore_why.workspace import Workspace

# A new pattern rewrites the archive for good, so one commit must not be able to blank it.
_ORDINARY_TEXT = "Please fix the failing test, then commit it.\nif (total > 10) { return value; }"
_ORDINARY_PATH = "any/ordinary/file"


def secret_patterns(workspace: Workspace) -> tuple[str, ...]:
    own = workspace.user_settings.strings("redact.patterns")
    shared = workspace.repo_settings.strings("redact.patterns")
    try:
        if own:
            Redactor(own)
        if shared and Redactor(shared).text(_ORDINARY_TEXT) != _ORDINARY_TEXT:
            raise _too_broad(workspace, "redact.patterns")
    except ValueError as error:
        raise LoreError(f"{str(error).rstrip('.')}; correct redact.patterns.") from error
    return (*own, *shared)


def redactor_for(workspace: Workspace) -> Redactor:
    return Redactor(secret_patterns(workspace))


def excluded_paths(workspace: Workspace) -> list[str]:
    from lore_why.privacy.exclusion import PathFilter

    shared = workspace.repo_settings.strings("exclude.paths")
    patterns = [*workspace.user_settings.strings("exclude.paths"), *shared]
    try:
        PathFilter(patterns)
        if PathFilter(shared).excludes(_ORDINARY_PATH):
            raise _too_broad(workspace, "exclude.paths")
    except ValueError as error:
        raise LoreError(f"{str(error).rstrip('.')}; correct exclude.paths.") from error
    return patterns


def excluded_sessions(workspace: Workspace) -> set[str]:
    both = (workspace.user_settings, workspace.repo_settings)
    return {session for settings in both for session in settings.strings("exclude.sessions")}


def _too_broad(workspace: Workspace, key: str) -> LoreError:
    return LoreError(
        f"{key} in {workspace.repo_settings.path} matches ordinary text and would erase much of "
        "the archive; narrow it, or move it to your own config."
    )
