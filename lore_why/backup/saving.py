"""Writes everything private that lore keeps for a repository to one zip file."""

import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec

from lore_why.distill.bookmarks import Bookmarks, Mark
from lore_why.errors import LoreError
from lore_why.files import replacing
from lore_why.git import history
from lore_why.git.repository import Repository
from lore_why.notes.folders import private_notes
from lore_why.scan.run import scan, scan_lock
from lore_why.share.withholding import load_state
from lore_why.store.archive import Archive, DamagedArchiveError, slug
from lore_why.store.corrections import Corrections, load_checkouts
from lore_why.store.sessions import all_sessions
from lore_why.store.workspace import Workspace

VERSION = 1
MANIFEST = "lore-backup.json"
ARCHIVE, NOTES = "archive", "notes"


class BackupManifest(msgspec.Struct):
    version: int
    first_commits: set[str]  # which tell one repository from another
    files: set[str]
    forgotten: set[str]
    rejected: set[tuple[str, str, str]]
    withheld: set[str]
    checkouts: dict[str, str]
    distilled: dict[str, Mark]


@dataclass(slots=True)
class Backup:
    file: str
    sessions: int
    notes: int
    size: int
    warnings: list[str]


def first_commits(repo: Repository) -> set[str]:
    """None are known in a shallow clone."""
    if repo.shallow_boundary():
        return set()
    return set(history.first_commits(repo, history.read_refs(repo).tips))


def back_up(workspace: Workspace, target: Path, *, force: bool = False) -> Backup:
    """Pulled records are left out: a pull brings them back, unless they have been withdrawn."""
    if target.is_dir():
        raise LoreError(
            f"{target} is a folder; name a file, such as {target / 'lore.zip'}.", "invalid"
        )
    folder, warnings = workspace.private_folder, scan(workspace).warnings
    with scan_lock(workspace):
        files = _own_transcripts(Archive(folder), warnings)
        sessions = _sessions(set(files))
        notes = private_notes(workspace)
        files |= {f"{NOTES}/{x.relative_to(notes).as_posix()}": x for x in notes.rglob("*.md")}
        corrections = Corrections.load(folder)
        if not force:
            _check_replaceable(target, sessions | set(map(slug, corrections.forgotten)))
        manifest = BackupManifest(
            version=VERSION,
            first_commits=first_commits(workspace.repo),
            files=set(files),
            forgotten=corrections.forgotten,
            rejected=corrections.rejected,
            withheld=load_state(folder).withheld,
            checkouts=load_checkouts(folder),
            distilled=_distilled(workspace),
        )
        with replacing(target) as file, zipfile.ZipFile(file, "w", strict_timestamps=False) as out:
            out.writestr(MANIFEST, msgspec.json.encode(manifest, order="deterministic"))
            for name, path in sorted(files.items()):
                out.write(path, name)
    note_count = sum(name.startswith(NOTES) for name in files)
    return Backup(str(target), len(sessions), note_count, target.stat().st_size, warnings)


def _own_transcripts(archive: Archive, warnings: list[str]) -> dict[str, Path]:
    """A damaged file is left out, or it would make `restore` refuse all the others."""
    found = {}
    for name in (name for names in archive.listing().values() for name in names):
        try:
            if not archive.header(name).shared_by:
                for _ in archive.records(name):
                    pass
                found[f"{ARCHIVE}/{name}"] = archive.folder / name
        except DamagedArchiveError:
            warnings.append(f"The archive's file {name} is damaged, so it is not in the backup.")
    return found


def _distilled(workspace: Workspace) -> dict[str, Mark]:
    """So that no model is paid to read the same sessions again."""
    bookmarks = Bookmarks(workspace.private_folder)
    marks = {session.id: bookmarks.get(session.id) for session in all_sessions(workspace.db)}
    return {name: mark for name, mark in marks.items() if mark != Mark()}


def _sessions(files: set[str]) -> set[str]:
    paths = map(PurePosixPath, files)
    return {path.name.partition(".")[0] for path in paths if path.parent.name == ARCHIVE}


def _check_replaceable(target: Path, sessions: set[str]) -> None:
    """Typing `backup` for `restore` in a new clone must not cost the only copy."""
    if not target.exists() or not target.stat().st_size:
        return
    try:
        with zipfile.ZipFile(target) as earlier:
            earlier.getinfo(MANIFEST)
            if _sessions(set(earlier.namelist())) <= sessions:
                return
        cause = "holds sessions that are not here; restore it first"
    except (zipfile.BadZipFile, KeyError, ValueError, NotImplementedError):
        cause = "exists and is not a backup; name another file"
    raise LoreError(f"{target} {cause}, or pass --force to replace it.", "refused")
