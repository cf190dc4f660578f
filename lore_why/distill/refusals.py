"""Finds the file of an edit that the user rejected. The index has only edits that were made."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lore_why.distill.material import Message
from lore_why.git.history import read_refs
from lore_why.scan.checkouts import Checkouts
from lore_why.store.archive import Archive, DamagedArchiveError, slug
from lore_why.store.workspace import Workspace

_PATH_FIELDS = ("file_path", "filePath")
_TEXT_FIELDS = ("new_string", "newString", "content", "edits")


def refused_file(workspace: Workspace, session_id: str, feedback: Message) -> str | None:
    """None if what the user rejected was a command, a plan or a file outside the repository."""
    archive = Archive(workspace.private_folder)
    for name in archive.listing().get(slug(session_id), ()):
        with suppress(DamagedArchiveError):
            for call in (call for record in archive.records(name) for call in _edits(record)):
                if _was_refused(call, feedback):
                    path = next(call["input"][x] for x in _PATH_FIELDS if x in call["input"])
                    checkouts = Checkouts(workspace, read_refs(workspace.repo))
                    return checkouts.locate(str(path).replace("\\", "/"))
    return None


def _was_refused(call: dict[str, Any], feedback: Message) -> bool:
    """Claude Code's feedback has the call's id, and OpenCode keeps it as the call's error."""
    same_id = bool(feedback.key) and call.get("id") == feedback.key
    error = call.get("error")
    said = error.get("message") if isinstance(error, dict) else error
    return same_id or str(said).rstrip().endswith(f": {feedback.text}")


def _edits(record: object) -> Iterator[dict[str, Any]]:
    pending = [record]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            given = item.get("input")
            if not isinstance(given, dict):
                pending += item.values()
            elif given.keys() & _PATH_FIELDS and given.keys() & _TEXT_FIELDS:
                yield item
