"""A backup never holds less than the file that it replaces, but for what the user has erased."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from lore_why.backup.layout import ARCHIVE, MANIFEST, MEMBER, VERSION, BackupManifest
from lore_why.backup.unpacking import scratch_folder
from lore_why.errors import LoreError
from lore_why.files import read_versioned, write_atomically
from lore_why.notes import private
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.mending import joined, read_version
from lore_why.store.archive import Archive, slug, slug_of
from lore_why.store.withholding import load_state
from lore_why.store.workspace import Workspace


def check_replaceable(workspace: Workspace, target: Path, new: BackupManifest) -> None:
    """Under the scan lock."""
    if not target.exists() or not target.stat().st_size:
        return
    try:
        with zipfile.ZipFile(target) as earlier:
            missing = next(_missing(workspace, earlier, new), None)
        if not missing:
            return
        cause = f"holds {missing} not here; restore it first"
    except (zipfile.BadZipFile, KeyError, ValueError, NotImplementedError, EOFError, zlib.error):
        cause = "exists and is not a backup, or a damaged one; name another file"
    raise LoreError(f"{target} {cause}, or pass --force to replace it.", "refused")


def _missing(workspace: Workspace, earlier: zipfile.ZipFile, new: BackupManifest) -> Iterator[str]:
    read_versioned(data := earlier.read(MANIFEST), earlier.filename, VERSION)
    old, folder = msgspec.json.decode(data, type=BackupManifest), workspace.private_folder
    forgotten, rules = (
        set(map(slug, new.forgotten)),
        PrivacyRules.of(workspace.policy, new.checkouts),
    )
    for member in filter(MEMBER.fullmatch, earlier.namelist()):
        place, _, name = member.partition("/")
        if place != ARCHIVE:
            if member not in new.files and not _is_given_up(
                workspace, member, earlier.read(member)
            ):
                yield f"a private note, {name}, that is"
        elif slug_of(name) in forgotten:
            continue
        elif member not in new.files:
            yield "sessions that are"
        elif _has_more(folder, earlier, name, rules):
            yield f"records of session {slug_of(name)} that are"
    released = load_state(folder).released
    # Only in the clone that made them can rejections and withholdings have been undone.
    undoable = (old.rejected - new.rejected) or (old.withheld - new.withheld - released)
    if old.forgotten - new.forgotten or (undoable and old.archive_id != new.archive_id):
        yield "corrections that are"


def _is_given_up(workspace: Workspace, name: str, data: bytes) -> bool:
    policy, folder = workspace.policy, workspace.private_folder
    if private.is_accepted(workspace, name) or private.was_removed(folder, name):
        return True
    now = private.cleaned(name, data, policy.erasing.redactor, policy.forgotten)
    return now is None or (folder / now[0]).exists()


def _has_more(folder: Path, earlier: zipfile.ZipFile, name: str, rules: PrivacyRules) -> bool:
    here, member = Archive(folder), earlier.getinfo(f"{ARCHIVE}/{name}")
    data = (here.folder / name).read_bytes()
    if (member.file_size, member.CRC) == (len(data), zlib.crc32(data)):
        return False
    with scratch_folder(folder) as scratch:
        write_atomically(Archive(scratch).folder / name, earlier.read(member))
        theirs = read_version(Archive(scratch), name)
    header, ours = here.header(name), list(here.records(name))
    if theirs.header and theirs.header.policy != header.policy and len(ours) >= len(theirs.records):
        known = rules.stored(header, theirs.records[:1])
        if list(known) == ours[:1]:
            return False  # a rule that has since been dropped may have changed any record
    return len(joined(header.agent, ours, list(rules.stored(header, theirs.records)))) > len(ours)
