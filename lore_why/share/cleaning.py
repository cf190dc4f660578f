"""The one gate for documents, on their way out and on their way in."""

from lore_why.privacy.exclusion import PathFilter
from lore_why.share.document import Document, decode
from lore_why.store.policy import excluded_paths
from lore_why.workspace import Workspace


class Cleaner:
    def __init__(self, workspace: Workspace) -> None:
        self._redactor = workspace.redactor
        self._paths = PathFilter(excluded_paths(workspace))

    def __call__(self, data: bytes) -> Document:
        """Valid, redacted, and without control characters or the edits to excluded files."""
        # Decoded first, since an escape or a control character could hide a secret.
        document = decode(data)
        valid = document.encode()
        if (redacted := self._redactor.json_lines(valid)) != valid:
            skipped, document = document.skipped, decode(redacted)
            document.skipped += skipped
        document.edits = [edit for edit in document.edits if not self._paths.excludes(edit.path)]
        return document
