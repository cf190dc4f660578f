"""The one kind of failure that lore expects."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Literal

    # docs/python.md says what each means. Programs act on them, so none is ever renamed.
    Code = Literal[
        "absent",
        "ambiguous",
        "binary",
        "busy",
        "damaged",
        "environment",
        "excluded",
        "git",
        "incomplete-clone",
        "invalid",
        "model",
        "newer-format",
        "no-repository",
        "not-found",
        "refused",
        "remote",
        "settings",
        "unreadable",
        "untracked",
    ]


class LoreError(Exception):
    """Its message is one sentence for people, with the cause and the way out.

    Its `code` names the kind of cause, for programs.
    """

    def __init__(self, message: str, code: Code) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[type[LoreError], tuple[str, str]]:
        return LoreError, (str(self), self.code)  # so that it can cross from a worker process


class NewerFormatError(LoreError):
    def __init__(self, what: object, version: object) -> None:
        super().__init__(
            f"{what} has format version {version}, which this lore does not know; "
            "upgrade lore-why.",
            "newer-format",
        )


def from_os_error(error: OSError) -> LoreError:
    where = f" at {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes) else ""
    cause = f"{error.strerror or error}{where}"
    return LoreError(f"{cause}; nothing was lost, so mend that and run lore again.", "unreadable")
