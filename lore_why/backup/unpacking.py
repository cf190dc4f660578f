"""Unpacks a backup into a scratch folder, and refuses it unless every part is sound."""

import math
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import msgspec
import zstandard

from lore_why.backup.layout import MANIFEST, MEMBER, VERSION, BackupManifest
from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import private_folder, read_versioned
from lore_why.scan.erasing import RESTORE_PREFIX
from lore_why.store.archive import Archive, DamagedArchiveError, Header, fits

# What the contents may come to, unpacked. Real archives grow about twentyfold.
_GROWTH, _ALLOWANCE = 300, 256 * 1024 * 1024
_DAMAGE = (
    *(zipfile.BadZipFile, zstandard.ZstdError, DamagedArchiveError, msgspec.ValidationError),
    *(ValueError, KeyError, EOFError, RuntimeError, struct.error),
)


@contextmanager
def scratch_folder(private: Path) -> Iterator[Path]:
    """Only under the scan lock, so that the next scan may remove one that a kill has left."""
    with tempfile.TemporaryDirectory(prefix=RESTORE_PREFIX, dir=private) as scratch:
        yield Path(scratch)


def unpack(backup: Path, folder: Path, *, any_size: bool = False) -> BackupManifest:
    if not backup.is_file():
        raise LoreError(f"{backup} is not a file; name one that `lore backup` wrote.", "not-found")
    size = backup.stat().st_size
    try:
        with zipfile.ZipFile(backup) as source:
            manifest = _extract(source, size, folder, backup)
        room = math.inf if any_size else size * _GROWTH + _ALLOWANCE
        _check_transcripts(Archive(folder), room, backup)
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
        if not MEMBER.fullmatch(name):
            raise ValueError("a file that has no place in the archive")
        private_folder((folder / name).parent)
        with source.open(name) as member, open(folder / name, "wb") as file:
            shutil.copyfileobj(member, file)
    return manifest


def _check_transcripts(archive: Archive, room: float, backup: Path) -> None:
    if archive.strays():
        raise ValueError("a file that has no place in the archive")
    for name in archive.names():
        try:
            header = msgspec.convert(asdict(archive.header(name)), Header)
        except NewerFormatError as error:
            raise LoreError(
                f"{backup} was written by a newer lore; upgrade lore-why.", "newer-format"
            ) from error
        if header.shared_by or not fits(header, name):
            raise ValueError("a file that is not what its name says")
        with open(archive.folder / name, "rb") as file:
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            while block := stream.read(1 << 20):
                if (room := room - len(block)) < 0:
                    raise LoreError(
                        f"{backup} unpacks to far more than a backup usually does, so nothing was "
                        "restored; pass --force if you made it.",
                        "refused",
                    )
        if not all(isinstance(record, dict) for record in archive.records(name)):
            raise ValueError("not records")
