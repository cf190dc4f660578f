"""Reads JSON Lines files as agents really leave them: growing, cut short, or damaged."""

import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from io import BufferedReader
from typing import IO, Any

import orjson

from lore_parsers.agent import Reading, Record, Source
from lore_parsers.records import SHAPE_ERRORS

MAX_RECORD_BYTES = 64 * 1024 * 1024
UNFINISHED = "last record unfinished"
_MAX_SALVAGE_TRIES = 64
_BUFFER_BYTES = 1024 * 1024
_CHECKED_BYTES = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")
# Inside a whole record, an object follows one of `:[,`. After any other byte a new record began.
_RECORD_START = re.compile(rb'(?<![:\[,])(?<![:,] )\{"\w+": ?')
_RECORD_START_ANYWHERE = re.compile(rb'\{"(?:parentUuid|timestamp|type)": ?')

Trim = Callable[[Record], Record | None]


def file_source(agent: str, path: str, name: str) -> Source:
    try:
        status = os.stat(path)
    except OSError:
        return Source(agent, path, name, stamp="", size=0)  # reading it will name the cause
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return Source(agent, path, name, stamp, status.st_size)


def read_jsonl(path: str, cursor: str = "", trim: Trim = lambda record: record) -> Reading:
    """Read a plain or `.zst` file. `trim` returns None for a record that is all bulk."""
    compressed = path.endswith(".zst")
    offset = 0 if compressed else _resume_offset(path, cursor)
    reading = Reading(iter(()), resumed=offset > 0)
    read = _read_compressed(path, reading) if compressed else _read_plain(path, offset, reading)
    reading.records = _trimmed(read, trim)
    return reading


def decode(data: bytes, problems: Counter[str]) -> list[Record]:
    """The records in one line or document: normally one, but see `_salvage`."""
    record = _load(data)
    if record is not None:
        return [record]
    return _salvage(data, problems) if data.strip() else []


def _trimmed(records: Iterator[Record], trim: Trim) -> Iterator[Record]:
    for record in records:
        try:
            kept = trim(record)
        except SHAPE_ERRORS:
            kept = record  # a shape we don't know is archived as it is
        if kept is not None:
            yield kept


def _read_plain(path: str, offset: int, reading: Reading) -> Iterator[Record]:
    with open(path, "rb", buffering=_BUFFER_BYTES) as file:
        file.seek(offset)
        unfinished = yield from _read_lines(file, reading.problems)
        reading.cursor = _cursor(file, file.tell() - unfinished)


def _read_compressed(path: str, reading: Reading) -> Iterator[Record]:
    import zstandard

    with open(path, "rb") as file:
        stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            yield from _read_lines(BufferedReader(stream), reading.problems)
        except zstandard.ZstdError:
            reading.problems["damaged compressed file"] += 1


def _read_lines(file: IO[bytes], problems: Counter[str]) -> Generator[Record, None, int]:
    """Returns the length of a last line that is still being written."""
    while line := file.readline(MAX_RECORD_BYTES):
        if line[-1] != ord("\n"):
            if len(line) == MAX_RECORD_BYTES:
                problems[f"record over {MAX_RECORD_BYTES >> 20} MB"] += 1
                while line and not line.endswith(b"\n"):
                    line = file.readline(_BUFFER_BYTES)
                continue
            if _load(line) is None:
                problems[UNFINISHED] += 1
                return len(line)
        yield from decode(line, problems)
    return 0


def _load(data: bytes) -> Record | None:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = _load_leniently(data)
    return value if isinstance(value, dict) else None


def _load_leniently(data: bytes) -> object:
    """Accepts half a surrogate pair, bytes that are not UTF-8, a BOM and raw control codes."""
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
        text = _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False, allow_nan=False))
        return orjson.loads(text)
    except (ValueError, RecursionError):
        return None


def _salvage(data: bytes, problems: Counter[str]) -> list[Record]:
    """Whole records in a line where a crash left zero bytes, or a cut record, before them."""
    problems["damaged record"] += 1
    found: list[Record] = []
    for piece in filter(None, data.split(b"\0")):
        starts = {m.start() for m in _RECORD_START.finditer(piece)}
        starts.update(m.start() for m in _RECORD_START_ANYWHERE.finditer(piece))
        whole: list[Record] = []
        end = len(piece)
        tries = sorted(starts, reverse=True)
        for start in [*tries[:_MAX_SALVAGE_TRIES], 0]:
            if start < end and (record := _load(piece[start:end])) is not None:
                whole.append(record)
                end = start
        found.extend(reversed(whole))
    return found


def _cursor(file: IO[bytes], offset: int) -> str:
    """An offset, with a checksum of both ends of what precedes it to notice a rewrite."""
    file.seek(0)
    checksum = zlib.crc32(file.read(min(offset, _CHECKED_BYTES)))
    file.seek(max(offset - _CHECKED_BYTES, 0))
    return f"{offset}:{zlib.crc32(file.read(min(offset, _CHECKED_BYTES)), checksum)}"


def _resume_offset(path: str, cursor: str) -> int:
    if not cursor:
        return 0
    offset = int(cursor.partition(":")[0])
    with open(path, "rb") as file:
        # A file that changed without growing was rewritten, perhaps only in the middle.
        grew = os.fstat(file.fileno()).st_size > offset
        return offset if grew and _cursor(file, offset) == cursor else 0
