"""Imports the .lore/notes.json of tt-a1i/lore as private notes, each once. The file stays."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import read_versioned, write_versioned
from lore_why.notes import folders, formats, note_files
from lore_why.notes.anchors import split_list
from lore_why.notes.cleaning import clean_anchors, clean_line, clean_text
from lore_why.notes.dates import read_moment
from lore_why.notes.frontmatter import BrokenFileError
from lore_why.notes.model import KINDS, Note, Problem
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_LEDGER_VERSION = 1
_LARGEST_FILE = 50_000_000


def import_notes(workspace: Workspace) -> list[Problem]:
    try:
        return _import(workspace, _entries(workspace))
    except json.JSONDecodeError as error:
        return [_problem(f"not valid JSON ({error.msg}); correct it.", error.lineno)]
    except (ValueError, RecursionError):
        return [_problem("not JSON in UTF-8; save it as such.")]
    except BrokenFileError as error:
        return [_problem(error.message)]
    except LoreError as error:
        return [_problem(str(error))]
    except OSError as error:
        advice = "run `lore reindex` where git's directory is writable"
        return [_problem(f"not imported ({error.strerror}); {advice}.")]


def _problem(message: str, line: int = 1) -> Problem:
    return Problem(folders.LEGACY_FILE, line, message)


def _entries(workspace: Workspace) -> list[Any]:
    content = json.loads(note_files.read_bytes(workspace, folders.LEGACY_FILE, _LARGEST_FILE))
    if not isinstance(content, dict) or not isinstance(content.get("notes"), list):
        raise LoreError("it has no list of notes, so nothing was imported.", "damaged")
    if content.get("schemaVersion", 1) not in (1, "1"):
        raise NewerFormatError("it", content["schemaVersion"])
    return list(content["notes"])


def _import(workspace: Workspace, entries: list[Any]) -> list[Problem]:
    folder = folders.private_notes(workspace)
    # The ledger keeps a note that was accepted, deleted or forgotten from coming back.
    ledger = folder / "imported.json"
    done = _read_ledger(ledger)
    predecessors = defaultdict(list)
    for entry in entries:
        if isinstance(entry, dict) and entry.get("supersededBy"):
            predecessors[_id(entry["supersededBy"])].append(_id(entry.get("id")))
    problems, imported = [], set()
    for number, entry in enumerate(entries, 1):
        try:
            note = _note(workspace, entry, predecessors)
            digest = hashlib.sha256(note.id.encode()).hexdigest()[:16]
            if digest in imported:
                raise LoreError("an earlier note has the same id.", "damaged")
            if digest not in done:
                file = folder / f"{formats.file_stem(note.title) or 'note'}-{digest[:8]}.md"
                note_files.write(workspace, file.as_posix(), formats.note_document(note))
            imported.add(digest)
        except LoreError as error:
            problems.append(_problem(f"note {number} was not imported: {error}"))
    if imported - done:
        write_versioned(ledger, _LEDGER_VERSION, {"imported": sorted(done | imported)})
    return problems


def _read_ledger(ledger: Path) -> set[str]:
    try:
        return set(read_versioned(ledger.read_bytes(), ledger, _LEDGER_VERSION)["imported"])
    except FileNotFoundError:
        return set()
    except (ValueError, LookupError, TypeError) as error:
        raise LoreError(
            f"{ledger} is damaged; remove it to import every note again.", "damaged"
        ) from error


def _id(value: object) -> str:
    return "-".join(str(value or "").lower().encode("utf-8", "replace").decode().split())


def _anchors(workspace: Workspace, files: Iterable[str]) -> list[str]:
    """A model listed the files, and one outside the repository is no reason to lose the note."""
    anchors = []
    for file in files:
        with suppress(LoreError):
            anchors += clean_anchors(workspace, [file])
    return list(dict.fromkeys(anchors))


def _note(workspace: Workspace, entry: Any, predecessors: dict[str, list[str]]) -> Note:
    if not isinstance(entry, dict) or not _id(entry.get("id")):
        raise LoreError("it has no id.", "damaged")

    def text(key: str) -> str:
        return clean_text(workspace, str(entry.get(key) or "")).strip()

    files = entry.get("files") or []
    files = map(str, files) if isinstance(files, list) else split_list(str(files))
    start, end = (read_moment(x) if x else None for x in (text("validAt"), text("invalidAt")))
    return Note(
        id=_id(entry["id"]),
        kind=formats.choose("kind", text("kind"), KINDS),
        title=clean_line(workspace, text("title") or shorten(text("body"), 80), "title"),
        body=text("body"),
        status="superseded" if end or entry.get("supersededBy") else "active",
        anchors=_anchors(workspace, files),
        source=formats.choose("source", text("source") or "distilled", formats.WRITTEN_SOURCES),
        session_id=text("sessionId") or None,
        valid_from=start,
        valid_until=end,
        recorded_at=start,
        supersedes=predecessors.get(_id(entry["id"]), []),
    )
