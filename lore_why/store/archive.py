"""The archive: each transcript's own records, redacted, in one compressed file.

A file is a header in a skippable zstd frame followed by frames of JSON lines, so that
`zstd -dc FILE` prints the records. It is only ever replaced whole.
"""

import hashlib
import os
import re
import shutil
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from io import BufferedReader, BytesIO, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO

import orjson
import zstandard

from lore_parsers.agent import Record
from lore_why.errors import LoreError
from lore_why.files import PARTIAL_SUFFIX, read_versioned, replacing

VERSION = 1
SUFFIX = ".jsonl.zst"
_FRAME = struct.Struct("<II")
_SKIPPABLE = 0x184D2A5C


class DamagedArchiveError(LoreError):
    def __init__(self, file: str) -> None:
        super().__init__(f"{file} is damaged; restore a backup.", "damaged")


@dataclass(slots=True)
class Header:
    agent: str
    session_id: str
    name: str  # the transcript's, unique for the agent
    source: str = ""  # where it was last read from
    stamp: str = ""  # of the source at that time
    cursor: str = ""
    policy: str = ""  # a digest of the redaction rules and excluded paths that were applied
    problems: dict[str, int] = field(default_factory=dict)
    shared_by: str = ""  # set where the records are a teammate's, and not the agent's own


def slug(session_id: str) -> str:
    """A session id as part of a file name, on any system."""
    plain = re.fullmatch(r"[A-Za-z0-9_-]{1,80}", session_id)
    return session_id if plain else _digest(session_id)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "backslashreplace"), digest_size=8).hexdigest()


class Archive:
    def __init__(self, private_folder: Path) -> None:
        self.folder = private_folder / "archive"

    def file_name(self, agent: str, session_id: str, name: str) -> str:
        return f"{slug(session_id)}.{_digest(f'{agent}/{name}')}{SUFFIX}"

    def listing(self) -> dict[str, list[str]]:
        """The names of the files, by the `slug` of their session."""
        sessions = defaultdict(list)
        for name in sorted(os.listdir(self.folder)) if self.folder.is_dir() else ():
            if name.endswith(SUFFIX):
                sessions[name.partition(".")[0]].append(name)
        return dict(sessions)

    def stamp(self, names: list[str]) -> str:
        """Changes whenever one of the files does."""
        found = ((name, os.stat(f"{self.folder}/{name}")) for name in sorted(names))
        return _digest(str([(name, s.st_size, s.st_mtime_ns, s.st_ino) for name, s in found]))

    def remove_session(self, session_id: str) -> None:
        for path in self.folder.glob(f"{slug(session_id)}.*"):
            path.unlink()

    def remove_partial_files(self) -> None:
        """What a killed scan left behind. Only the holder of the scan lock may call this."""
        for path in self.folder.glob(f".*{PARTIAL_SUFFIX}"):
            path.unlink(missing_ok=True)

    def set_aside(self, name: str) -> None:
        """Keep a damaged file for the user while a new one takes its place."""
        shutil.copy2(self.folder / name, self.folder / f"{name}.{os.urandom(4).hex()}.damaged")

    def header(self, name: str) -> Header:
        with open(self.folder / name, "rb") as file:
            return _read_header(file)

    def records(self, name: str) -> Iterator[Record]:
        """Raises DamagedArchiveError after the records that precede any damage."""
        with open(self.folder / name, "rb") as file:
            _read_header(file)
            try:
                for line in BufferedReader(_Frames(file)):
                    yield orjson.loads(line)
            except (zstandard.ZstdError, orjson.JSONDecodeError) as error:
                raise DamagedArchiveError(file.name) from error

    @contextmanager
    def writing(
        self, header: Header, *, append: bool = False, durable: bool = True
    ) -> Iterator["RecordWriter"]:
        """Nothing changes unless the block ends well. `header` may be completed inside it."""
        writer = RecordWriter()
        yield writer
        path = self.folder / self.file_name(header.agent, header.session_id, header.name)
        encoded = orjson.dumps({"version": VERSION, **asdict(header)})
        with replacing(path, durable=durable) as file:
            file.write(_FRAME.pack(_SKIPPABLE, len(encoded)) + encoded)
            if append:
                with open(path, "rb") as earlier:
                    _read_header(earlier)
                    shutil.copyfileobj(earlier, file)
            file.write(writer.finish())


class RecordWriter:
    def __init__(self) -> None:
        self._frame = BytesIO()
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True).compressobj()

    def write(self, json_lines: bytes) -> None:
        """Whole lines, already redacted."""
        self._frame.write(self._compressor.compress(json_lines))

    def finish(self) -> bytes:
        return self._frame.getvalue() + self._compressor.flush()


class _Frames(RawIOBase):
    """Unlike zstandard's own reader, this notices a file that ends in the middle of a frame."""

    def __init__(self, file: BinaryIO) -> None:
        self._blocks = self._decompress(file)
        self._pending = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._pending))
        buffer[:size], self._pending = self._pending[:size], self._pending[size:]
        return size

    @staticmethod
    def _decompress(file: BinaryIO) -> Iterator[bytes]:
        decompressor, frame = zstandard.ZstdDecompressor(), None
        data = b""
        while data := data or file.read(1 << 16):
            frame = frame or decompressor.decompressobj()
            if block := frame.decompress(data):
                yield block
            data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        if frame:
            raise zstandard.ZstdError("the last frame is cut short")


def _read_header(file: BinaryIO) -> Header:
    try:
        magic, size = _FRAME.unpack(file.read(_FRAME.size))
        values = read_versioned(file.read(size) if magic == _SKIPPABLE else b"", file.name, VERSION)
        return Header(**{each.name: values[each.name] for each in fields(Header)})
    except (struct.error, ValueError, LookupError, TypeError) as error:
        raise DamagedArchiveError(file.name) from error
