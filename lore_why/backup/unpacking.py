"""Unpacks a backup into a scratch folder, and refuses it unless every part is sound."""

import re
import shutil
import struct
import zipfile
from dataclasses import asdict
from pathlib import Path

import msgspec
import zstandard

from lore_why.backup.saving import ARCHIVE, MANIFEST, NOTES, VERSION, BackupManifest
from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import private_folder, read_versioned
from lore_why.store.archive import Archive, DamagedArchiveError, Header

_PART = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,240}"
_NAME = re.compile(rf"{ARCHIVE}/[\w-]+\.[0-9a-f]+\.jsonl\.zst|{NOTES}(?:/{_PART}){{1,8}}\.md")
# What the contents may come to, unpacked. Real archives grow about twentyfold.
_GROWTH, _ALLOWANCE = 300, 256 * 1024 * 1024
_DAMAGE = (
    *(zipfile.BadZipFile, zstandard.ZstdError, DamagedArchiveError, msgspec.ValidationError),
    *(ValueError, KeyError, EOFError, RuntimeError, struct.error),
)


def unpack(backup: Path, folder: Path) -> BackupManifest:
    if not backup.is_file():
        raise LoreError(f"{backup} is not a file; name one that `lore backup` wrote.", "not-found")
    size = backup.stat().st_size
    try:
        with zipfile.ZipFile(backup) as source:
            manifest = _extract(source, size, folder, backup)
        _check_transcripts(Archive(folder), size * _GROWTH + _ALLOWANCE, backup)
    except _DAMAGE as error:
        raise LoreError(
            f"{backup} is damaged or was not written by `lore backup`, so nothing was restored; "
            "use another copy.",
            "damaged",
        ) from error
    return manifest


def _extract(source: zipfile.ZipFile, size: int, folder: Path, backup: Path) -> BackupManifest:
    members = source.infolist()
    packed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
    misplaced = any(not 0 <= member.header_offset < size for member in members)
    if packed or misplaced or sum(member.file_size for member in members) > size:
        raise ValueError("not laid out as lore writes it")
    read_versioned(data := source.read(MANIFEST), backup, VERSION)
    manifest = msgspec.json.decode(data, type=BackupManifest)  # json lets bad Unicode pass
    if sorted(source.namelist()) != sorted({MANIFEST, *manifest.files}):
        raise ValueError("other files than its manifest lists")
    for name in manifest.files:
        if not _NAME.fullmatch(name):
            raise ValueError("a file that has no place in the archive")
        private_folder((folder / name).parent)
        with source.open(name) as member, open(folder / name, "wb") as file:
            shutil.copyfileobj(member, file)
    return manifest


def _check_transcripts(archive: Archive, room: int, backup: Path) -> None:
    for name in (name for names in archive.listing().values() for name in names):
        try:
            header = msgspec.convert(asdict(archive.header(name)), Header)
        except NewerFormatError as error:
            raise LoreError(
                f"{backup} was written by a newer lore; upgrade lore-why.", "newer-format"
            ) from error
        if header.shared_by or name != archive.file_name(
            header.agent, header.session_id, header.name
        ):
            raise ValueError("a file that is not what its name says")
        with open(archive.folder / name, "rb") as file:
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            while block := stream.read(1 << 20):
                if (room := room - len(block)) < 0:
                    raise ValueError("too large once unpacked")
        if not all(isinstance(record, dict) for record in archive.records(name)):
            raise ValueError("not records")
