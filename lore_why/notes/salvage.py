"""What can still be told from a note that cannot be read."""

import re
from contextlib import suppress
from pathlib import PurePath

from lore_why.errors import LoreError
from lore_why.notes.dates import read_moment

_NAME = re.compile(r"[^\s,\[\]'\"]+")


def succession_rows(file: str, data: bytes) -> list[tuple[object, ...]]:
    """Its rows for `notes_links`. A conflict in a note must not revive the one that it replaced."""
    text = data.decode("utf-8", "replace").replace("\r", "")
    if set(_values(text, "status")) == {"draft"}:
        return []
    note_id = next(iter(_values(text, "id")), PurePath(file).stem.lower())
    recorded = _moment(text, "recorded_at")
    moments = (_moment(text, "valid_from") or recorded, recorded)
    return [(file, "supersedes", note_id, name, *moments) for name in _values(text, "supersedes")]


def _values(text: str, key: str) -> list[str]:
    """From both sides of a conflict."""
    entries = re.findall(rf"(?im)^{key}:(.*(?:\n *- .*)*)", text)
    names = (_NAME.findall(re.sub(r"(?m)\s#.*|^ *- ", " ", entry.lower())) for entry in entries)
    return list(dict.fromkeys(name for found in names for name in found))


def _moment(text: str, key: str) -> str | None:
    with suppress(LoreError):
        if found := re.search(rf"(?im)^{key}: *['\"]?([^'\"\n]+)", text):
            return read_moment(found[1])
    return None
