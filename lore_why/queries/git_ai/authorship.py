"""The text of a git-ai authorship note: attested lines, a line of `---`, and one JSON object."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

SCHEMA = "authorship/3.0.0"
# git-ai keeps a session's custom attributes when it rewrites a note, and drops unknown keys.
MARK = {"exported_by": "lore-why"}
_DIVIDER = re.compile(rb"^---\r?\n", re.MULTILINE)
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class UnreadableNoteError(ValueError):
    pass


class Attestation(NamedTuple):
    key: str  # opaque: real notes have many that the standard does not
    ranges: list[list[int]]


@dataclass(slots=True)
class Authorship:
    files: dict[str, list[Attestation]]
    metadata: dict[str, Any]

    def key_at(self, path: str, line: int) -> str | None:
        """Where entries overlap, the later one holds."""
        entries = reversed(self.files.get(path, []))
        return next((x.key for x in entries if any(a <= line <= b for a, b in x.ranges)), None)

    def record(self, key: str) -> dict[str, Any] | None:
        for table in ("sessions", "humans", "prompts"):
            records = self.metadata.get(table)
            found = records.get(key.partition("::")[0]) if isinstance(records, dict) else None
            if isinstance(found, dict):
                return found
        return None


def parse(data: bytes) -> Authorship:
    divider = _DIVIDER.search(data)
    if not divider:
        raise UnreadableNoteError("it has no line of ---")
    try:
        metadata = orjson.loads(data[divider.end() :])
    except ValueError as error:
        raise UnreadableNoteError("its JSON is not valid") from error
    if not isinstance(metadata, dict) or metadata.get("schema_version") != SCHEMA:
        raise UnreadableNoteError(f"it is not {SCHEMA}")
    return Authorship(_attestations(data[: divider.start()].decode("utf-8", "replace")), metadata)


def _attestations(text: str) -> dict[str, list[Attestation]]:
    files: dict[str, list[Attestation]] = {}
    entries = None
    for row in filter(None, map(str.rstrip, text.split("\n"))):
        if not row.startswith("  "):
            quoted = len(row) > 1 and row[0] == row[-1] == '"'
            entries = files.setdefault(row[1:-1] if quoted else row, [])
        elif entries is None:
            raise UnreadableNoteError("an entry comes before any file")
        else:
            key, _, ranges = row.strip().partition(" ")
            entries.append(Attestation(key, [_range(x.strip()) for x in ranges.split(",") if x]))
    return files


def _range(text: str) -> list[int]:
    if found := _RANGE.fullmatch(text):
        return [int(found[1]), int(found[2] or found[1])]
    raise UnreadableNoteError("a range of lines is malformed")


def can_hold(path: str) -> bool:
    """The format escapes nothing."""
    return path != "---" and not re.search(r"[\r\n]", path)


def serialize(note: Authorship) -> str:
    rows = []
    for path, entries in note.files.items():
        rows.append(f'"{path}"' if re.search(r'\s|^"', path) else path)
        for key, ranges in entries:
            rows.append(f"  {key} " + ",".join(str(a) if a == b else f"{a}-{b}" for a, b in ranges))
    return "\n".join([*rows, "---", json.dumps(note.metadata, indent=2), ""])


def session_key(tool: str, session_id: str) -> str:
    return "s_" + digest(f"{tool}:{session_id}")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:14]
