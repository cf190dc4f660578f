"""The files of private notes, as they are copied, merged and redacted. Nothing here needs git."""

import hashlib
from pathlib import Path, PurePath

from lore_why.files import decode_text, names_under, write_atomically, write_versioned
from lore_why.notes import folders
from lore_why.privacy.redaction import Redactor
from lore_why.store.corrections import VERSION, load_fields
from lore_why.store.workspace import Workspace

_BESIDE = ".restored"
_REMOVED = "removed-notes.json"


def file_names(private_folder: Path) -> list[str]:
    """Spelled from the private folder, with the other versions that a restore has left."""
    names = names_under(private_folder / folders.PRIVATE)
    wanted = (x for x in names if x.lower().removesuffix(_BESIDE).endswith(".md"))
    found = (f"{folders.PRIVATE}/{name}" for name in wanted)
    return [name for name in found if "/." not in name and (private_folder / name).is_file()]


def take_in(workspace: Workspace, source: Path) -> tuple[int, list[str]]:
    """From a copy or a backup. Returns how many were added, and warnings."""
    added, warnings = 0, []
    erased = workspace.policy.erasing.redactor, workspace.policy.forgotten
    clean(workspace.private_folder, *erased)
    for name in file_names(source):
        found = cleaned(name, (source / name).read_bytes(), *erased)
        if found is None or is_accepted(workspace, name):
            continue
        target, data = workspace.private_folder / found[0], found[1]
        if not target.exists():
            write_atomically(target, data)
            added += 1
        elif target.read_bytes() != data and not name.endswith(_BESIDE):
            write_atomically(beside := target.with_name(target.name + _BESIDE), data)
            warnings.append(f"Kept {target} as it is; the other version is {beside.name}.")
    return added, warnings


def is_accepted(workspace: Workspace, name: str) -> bool:
    return (workspace.root / folders.NOTES / name.removeprefix(f"{folders.PRIVATE}/")).exists()


def clean(private_folder: Path, redactor: Redactor, forgotten: set[str]) -> None:
    for name in file_names(private_folder):
        data = (private_folder / name).read_bytes()
        found = cleaned(name, data, redactor, forgotten)
        if found and found != (name, data):
            write_atomically(private_folder / found[0], found[1])
        if not found or found[0] != name:
            remember_removal(private_folder, name)
            (private_folder / name).unlink()


def cleaned(
    name: str, data: bytes, redactor: Redactor, forgotten: set[str]
) -> tuple[str, bytes] | None:
    """Without what is erased. None for a note that was made from a forgotten session."""
    from lore_why.notes.formats import file_stem
    from lore_why.notes.frontmatter import BrokenFileError, Document

    try:
        document = Document(data)
        if document.text("session_id") in forgotten:
            return None
        title, before = document.text("title"), document.to_bytes()
        document.redact(redactor.text)
        folder, _, base = name.rpartition("/")  # a note's name repeats its title
        base = base.replace(file_stem(title) or "/", file_stem(document.text("title")), 1)
        return f"{folder}/{base}", data if document.to_bytes() == before else document.to_bytes()
    except BrokenFileError:
        text = decode_text(data, "replace")
        if any(session_id in text for session_id in forgotten):
            return None
        return name, data if (redacted := redactor.text(text)) == text else redacted.encode()


def remember_removal(private_folder: Path, name: str) -> None:
    """So that a backup without the note is not taken for a worse one."""
    removed = {*_removed(private_folder), _digest(name)}
    write_versioned(private_folder / _REMOVED, VERSION, {"names": sorted(removed)})


def was_removed(private_folder: Path, name: str) -> bool:
    return _digest(name) in _removed(private_folder)


def _removed(private_folder: Path) -> list[str]:
    return list(load_fields(private_folder / _REMOVED, names=list)["names"])


def _digest(name: str) -> str:
    return hashlib.blake2b(ascii(PurePath(name).name).encode(), digest_size=4).hexdigest()
