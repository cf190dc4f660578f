"""The archive: each transcript's own records, redacted, in one compressed file.

A file is a header in a skippable zstd frame followed by frames of JSON lines, so that
`zstd -dc FILE` prints the records. It is only ever replaced whole.
"""

import hashlib
import os
import re
import shutil
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, BinaryIO

import orjson
import zstandard

from lore_parsers.agent import Record
from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import PARTIAL_SUFFIX, read_versioned, replacing
from lore_why.store import frames
from lore_why.store.frames import FrameWriter

VERSION = 1
SUFFIX = ".jsonl.zst"
FILE_NAME = re.compile(r"[A-Za-z0-9_-]+\.[0-9a-f]{16}\.jsonl\.zst")
LOST = "damaged archive file"  # among a header's problems while records may be missing
_ASIDE = ".damaged"
_FRAME = struct.Struct("<II")
_SKIPPABLE = 0x184D2A5C


class DamagedArchiveError(LoreError):
    def __init__(self, file: str) -> None:
        super().__init__(f"{file} is damaged; run `lore scan`, which mends what it can.", "damaged")


@dataclass(slots=True)
class Header:
    agent: str
    session_id: str
    name: str  # the transcript's, unique for the agent; empty if damage took it
    source: str = ""  # where it was last read from
    stamp: str = ""  # of the source at that time
    cursor: str = ""
    policy: str = ""  # a digest of the redaction rules and excluded paths that were applied
    problems: dict[str, int] = field(default_factory=dict)
    shared_by: str = ""  # set where the records are a teammate's, and not the agent's own
    reading: int = 1  # the parsers' READING_VERSION, which says how much of the source was kept


def slug(session_id: str) -> str:
    """A session id as part of a file name, on any system."""
    plain = re.fullmatch(r"[A-Za-z0-9_-]{1,80}", session_id)
    return session_id if plain else _digest(session_id)


def slug_of(file_name: str) -> str:
    return file_name.partition(".")[0]


def file_name(agent: str, session_id: str, name: str) -> str:
    return f"{slug(session_id)}.{_digest(f'{agent}/{name}')}{SUFFIX}"


def fits(header: Header, name: str) -> bool:
    """Whether a file of this name can have this header."""
    if header.name:
        return name == file_name(header.agent, header.session_id, header.name)
    return slug_of(name) == slug(header.session_id)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "backslashreplace"), digest_size=8).hexdigest()


class Archive:
    def __init__(self, private_folder: Path) -> None:
        self.folder = private_folder / "archive"

    def names(self) -> list[str]:
        return list(filter(FILE_NAME.fullmatch, self._entries()))

    def listing(self) -> dict[str, list[str]]:
        """The names of the files, by the `slug` of their session."""
        sessions = defaultdict(list)
        for name in self.names():
            sessions[slug_of(name)].append(name)
        return dict(sessions)

    def strays(self) -> list[str]:
        """Copies under other names, as a tool that syncs folders leaves after a conflict."""
        others = (x for x in self._entries() if not FILE_NAME.fullmatch(x))
        return [x for x in others if ".zst" in x and x[0] != "." and not x.endswith(_ASIDE)]

    def put_aside(self) -> dict[str, str]:
        """The damaged files that were kept, each with the name that it had."""
        return {x: x.rsplit(".", 2)[0] for x in self._entries() if x.endswith(_ASIDE)}

    def _entries(self) -> list[str]:
        return sorted(os.listdir(self.folder)) if self.folder.is_dir() else []

    def stamp(self, names: list[str]) -> str:
        """Changes whenever one of the files does."""
        found = ((name, os.stat(f"{self.folder}/{name}")) for name in sorted(names))
        return _digest(str([(name, s.st_size, s.st_mtime_ns, s.st_ino) for name, s in found]))

    def remove_sessions(self, session_ids: set[str]) -> None:
        slugs = set(map(slug, session_ids))
        for name in self._entries() if slugs else ():
            if slug_of(name) in slugs:
                (self.folder / name).unlink()

    def remove_partial_files(self) -> None:
        """What a killed scan left behind. Only the holder of the scan lock may call this."""
        for path in self.folder.glob(f".*{PARTIAL_SUFFIX}"):
            path.unlink(missing_ok=True)

    def set_aside(self, name: str) -> None:
        """Keep a damaged file for the user while a new one takes its place."""
        shutil.copy2(self.folder / name, self.folder / f"{name}.{os.urandom(4).hex()}{_ASIDE}")

    def header(self, name: str) -> Header:
        with open(self.folder / name, "rb") as file:
            return _read_header(file)

    def is_sound(self, name: str) -> bool:
        """Whether every byte of the file is as it was written."""
        try:
            with open(self.folder / name, "rb") as file:
                _read_header(file)
                frames.check(file)
        except (DamagedArchiveError, zstandard.ZstdError):
            return False
        return True

    def records(self, name: str) -> Iterator[Record]:
        """Raises DamagedArchiveError, perhaps after records that the damage has changed."""
        with open(self.folder / name, "rb") as file:
            _read_header(file)
            try:
                yield from map(orjson.loads, frames.lines(file))
            except (zstandard.ZstdError, orjson.JSONDecodeError) as error:
                raise DamagedArchiveError(file.name) from error

    def remains(self, name: str) -> tuple[Header | None, list[Record]]:
        """What can be read of a damaged file. The header's values may be wrong."""
        data, header, records = (self.folder / name).read_bytes(), None, []
        with suppress(ValueError, LookupError, TypeError):
            header = _header_of(orjson.loads(data[_FRAME.size :].split(zstandard.FRAME_HEADER)[0]))
        for line in frames.intact_lines(data):
            with suppress(orjson.JSONDecodeError):
                records.append(orjson.loads(line))
        return header, [record for record in records if isinstance(record, dict)]

    @contextmanager
    def writing(
        self, header: Header, name: str = "", *, append: bool = False, durable: bool = True
    ) -> Iterator[FrameWriter]:
        """Nothing changes unless the block ends well. `header` may be completed inside it."""
        writer = FrameWriter()
        yield writer
        path = self.folder / (name or file_name(header.agent, header.session_id, header.name))
        body = writer.finish()
        if append:
            with open(path, "rb") as earlier:
                _read_header(earlier)
                body = earlier.read() + body
        values = {**asdict(header), "length": len(body)}
        encoded = orjson.dumps({"version": VERSION, **values, "checksum": _checksum(values)})
        with replacing(path, durable=durable) as file:
            file.write(_FRAME.pack(_SKIPPABLE, len(encoded)) + encoded)
            file.write(body)


def _read_header(file: BinaryIO) -> Header:
    """Files from before `length` and `checksum` have only their name to vouch for the header."""
    try:
        magic, size = _FRAME.unpack(file.read(_FRAME.size))
        room = os.fstat(file.fileno()).st_size - _FRAME.size - size
        values = _versioned(file.read(size) if magic == _SKIPPABLE and room >= 0 else b"", file)
        header, name = _header_of(values), os.path.basename(file.name)
        if values.keys() & {"length", "checksum"} and (
            values.pop("checksum") != _checksum(values) or room < values["length"]
        ):
            raise ValueError("not as it was written")
        if FILE_NAME.fullmatch(name) and not fits(header, name):
            raise ValueError("another file's header")
    except (struct.error, ValueError, LookupError, TypeError) as error:
        raise DamagedArchiveError(file.name) from error
    return header


def _versioned(data: bytes, file: BinaryIO) -> dict[str, Any]:
    try:
        values = read_versioned(data, file.name, VERSION)
    except NewerFormatError:
        values = orjson.loads(data)
        flipped = isinstance(values["version"], int) and values["version"] in (3, 5, 9)
        # One bit turns a 1 into these, and the checksum still is that of version 1.
        if not (flipped and values.pop("checksum", None) == _checksum(values)):
            raise
    if values["version"] != VERSION:
        raise ValueError("a version that never was")
    return values


def _checksum(values: dict[str, Any]) -> int:
    return zlib.crc32(orjson.dumps({**values, "version": VERSION}, option=orjson.OPT_SORT_KEYS))


def _header_of(values: dict[str, Any]) -> Header:
    values = {"reading": 1, **values}
    return Header(**{each.name: values[each.name] for each in fields(Header)})
