"""Writes everything private that lore keeps for a repository to one zip file."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lore_why.backup.layout import (
    ARCHIVE,
    MANIFEST,
    MEMBER,
    NOTES,
    VERSION,
    BackupManifest,
    first_commits,
)
from lore_why.backup.replacing import check_replaceable
from lore_why.errors import LoreError
from lore_why.files import replacing
from lore_why.notes import private
from lore_why.scan.mending import find_damage
from lore_why.scan.run import scan, scan_lock
from lore_why.store.archive import Archive, DamagedArchiveError, slug_of
from lore_why.store.decisions import load_decisions
from lore_why.store.index import archive_id
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Backup:
    file: str
    sessions: int
    notes: int
    size: int
    warnings: list[str]


def back_up(workspace: Workspace, target: Path, *, force: bool = False) -> Backup:
    """Pulled records are left out: a pull brings them back, unless they have been withdrawn."""
    if target.is_dir():
        raise LoreError(
            f"{target} is a folder; name a file, such as {target / 'lore.zip'}.", "invalid"
        )
    folder, archive = workspace.private_folder, Archive(workspace.private_folder)
    find_damage(archive)  # the scan then mends it
    warnings = scan(workspace).warnings
    with scan_lock(workspace):
        transcripts, notes = _own_transcripts(archive), _notes(folder)
        files = notes | {f"{ARCHIVE}/{name}": archive.folder / name for name in transcripts}
        manifest = BackupManifest(
            version=VERSION,
            first_commits=first_commits(workspace.repo),
            files=set(files),
            archive_id=archive_id(folder),
            **msgspec.structs.asdict(load_decisions(folder)),
        )
        if not force:
            check_replaceable(workspace, target, manifest)
        with replacing(target) as file, zipfile.ZipFile(file, "w", strict_timestamps=False) as out:
            out.writestr(MANIFEST, msgspec.json.encode(manifest, order="deterministic"))
            for name, path in sorted(files.items()):
                out.write(path, name)
    sessions = len(set(map(slug_of, transcripts)))
    return Backup(str(target), sessions, len(notes), target.stat().st_size, warnings)


def _own_transcripts(archive: Archive) -> list[str]:
    """One damaged file would make `restore` refuse all the others."""
    for name in archive.names():
        if not archive.is_sound(name):
            raise DamagedArchiveError(str(archive.folder / name))
    return [name for name in archive.names() if not archive.header(name).shared_by]


def _notes(folder: Path) -> dict[str, Path]:
    """A name that not every system could restore gives way to one that any can."""
    found = {}
    for name in private.file_names(folder):
        if name.lower().endswith(".md"):
            digest = hashlib.blake2b(ascii(name).encode(), digest_size=4).hexdigest()
            found[name if MEMBER.fullmatch(name) else f"{NOTES}/note-{digest}.md"] = folder / name
    return found
