"""Reads JSON Lines files as agents really leave them: growing, cut short, or damaged."""

import codecs
import json
import os
import re
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from heapq import nlargest
from io import BufferedReader
from itertools import islice
from typing import IO, Any

import orjson

from lore_parsers.agent import Reading, Record, Source, UnreadableError
from lore_parsers.records import SHAPE_ERRORS

MAX_RECORD_BYTES = 64 * 1024 * 1024
MAX_NESTING = 250
TOO_DEEP = f"record nested over {MAX_NESTING} levels deep"
UNFINISHED = "last record unfinished"
_MAX_SALVAGE_TRIES = 64
_BUFFER_BYTES = 256 * 1024
_CHECKED_BYTES = 4096
_OPENING_RECORDS = 20
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_ZEROS = re.compile(rb"[^\0]+")
# Inside a whole record, an object follows one of `:[,`. After any other byte a new record began.
_RECORD_START = re.compile(rb'(?<![:\[,])(?<![:,] )\{"\w+": ?')
_RECORD_START_ANYWHERE = re.compile(rb'\{"(?:parentUuid|timestamp|type)": ?')

Trim = Callable[[Record], Record | None]


def _untrimmed(record: Record) -> Record:
    return record


def file_source(agent: str, path: str, name: str) -> Source:
    try:
        status = os.stat(path)
    except OSError:
        return Source(agent, path, name, stamp="", size=0)  # reading it will name the cause
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return Source(agent, path, name, stamp, status.st_size, status.st_mtime)


def read_jsonl(path: str, cursor: str = "", trim: Trim = _untrimmed) -> Reading:
    """Read a plain or `.zst` file. `trim` returns None for a record that is all bulk.

    The file is closed as soon as the records are read or dropped: on Windows, an agent cannot
    move or delete a transcript that is open.
    """
    compressed = path.endswith(".zst")
    offset = 0 if compressed else _resume_offset(path, cursor)
    reading = Reading(iter(()), resumed=offset > 0)
    if compressed:
        read = _read_compressed(path, reading.problems)
    else:  # a cycle would keep the file open until the next collection of garbage
        read = _read_plain(path, offset, reading.problems, weakref.ref(reading))
    reading.records = trimmed(read, trim)
    return reading


def first_record(path: str, having: str = "") -> Record:
    """The header of a file of lines, or a whole document. Empty if there is none yet."""
    if path.endswith(".json"):
        return read_document(path)
    opening = islice(read_jsonl(path).records, _OPENING_RECORDS)
    return next((record for record in opening if not having or having in record), {})


def read_document(path: str) -> Record:
    """A file that is rewritten whole. One caught halfway is tried again at the next scan."""
    with open(path, "rb") as file:
        data = file.read()
    if (document := _load_piece(data)) is None and data.strip()[:1] not in (b"", b"["):
        raise UnreadableError("not valid JSON")
    return document or {}


def read_list(path: str) -> list[Record]:
    """The same for a file that holds a list of records."""
    with open(path, "rb") as file:
        data = file.read().removeprefix(codecs.BOM_UTF8).strip() or b"[]"
    found = (_load_piece(b'{"list":%s}' % data) or {}).get("list")
    if not isinstance(found, list):
        raise UnreadableError("not valid JSON")
    return [record for record in found if isinstance(record, dict)]


def decode(data: bytes, problems: Counter[str]) -> list[Record]:
    """The records in one line or document: normally one, but see `_salvage`."""
    return [record for record in _decode(data, problems) if encode(record, problems)]


def encode(record: Record, problems: Counter[str]) -> bytes:
    """The record as a line, or nothing if it is nested too deeply."""
    try:
        # orjson writes 254 levels. Asking it is far quicker than any walk in Python.
        return orjson.dumps([[[[record]]]])[4:-4] + b"\n"
    except orjson.JSONEncodeError:
        problems[TOO_DEEP] += 1
        return b""


def _decode(data: bytes, problems: Counter[str]) -> list[Record]:
    try:
        record = _load(data)
    except RecursionError:
        problems[TOO_DEEP] += 1
        return []
    if record is not None:
        return [record]
    return _salvage(data, problems) if data.strip() else []


def trimmed(records: Iterable[Record], trim: Trim) -> Iterator[Record]:
    for record in records:
        try:
            kept = trim(record)
        except SHAPE_ERRORS:
            kept = record  # a shape we don't know is archived as it is
        if kept is not None:
            yield kept


def _read_plain(
    path: str, offset: int, problems: Counter[str], owner: weakref.ref[Reading]
) -> Iterator[Record]:
    with open(path, "rb", buffering=_BUFFER_BYTES) as file:
        file.seek(offset)
        unfinished = yield from _read_lines(file, problems)
        if reading := owner():
            reading.cursor = _cursor(file, file.tell() - unfinished)


def _read_compressed(path: str, problems: Counter[str]) -> Iterator[Record]:
    import zstandard

    with open(path, "rb") as file:
        stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            yield from _read_lines(BufferedReader(stream), problems)
        except zstandard.ZstdError:
            problems["damaged compressed file"] += 1


def _read_lines(file: IO[bytes], problems: Counter[str]) -> Generator[Record, None, int]:
    """Returns the length of a last line that is still being written."""
    while line := file.readline(MAX_RECORD_BYTES):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if isinstance(record, dict):
            del line  # it can be tens of megabytes
            yield record
        elif line.endswith(b"\n"):
            yield from _decode(line, problems)
        elif len(line) == MAX_RECORD_BYTES:
            problems[f"record over {MAX_RECORD_BYTES >> 20} MB"] += 1
            while line and not line.endswith(b"\n"):
                line = file.readline(_BUFFER_BYTES)
        elif (record := _load_piece(line)) is not None:
            yield record
        else:
            problems[UNFINISHED] += 1
            return len(line)
    return 0


def _load(data: bytes) -> Record | None:
    """Raises RecursionError for nesting that is too deep even to read."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = _load_leniently(data)
    return value if isinstance(value, dict) else None


def _load_leniently(data: bytes) -> object:
    """Accepts half a surrogate pair, bytes that are not UTF-8, a BOM, NaN and raw control codes."""
    try:
        text = data.decode("utf-8-sig", "replace")
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        text = _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False, allow_nan=False))
        return json.loads(text, parse_int=orjson.loads)  # which keeps integers within 64 bits
    except ValueError:
        return None


def _load_piece(data: bytes) -> Record | None:
    try:
        return _load(data)
    except RecursionError:
        return None


def _salvage(data: bytes, problems: Counter[str]) -> list[Record]:
    """Whole records in a line where a crash left zero bytes, or a cut record, before them."""
    problems["damaged record"] += 1
    pieces = _BETWEEN_ZEROS.finditer(data)
    return [record for piece in pieces for record in _whole_records(piece[0])]


def _whole_records(piece: bytes) -> list[Record]:
    certain = {0, *(match.start() for match in _RECORD_START.finditer(piece))}
    possible = {match.start() for match in _RECORD_START_ANYWHERE.finditer(piece)}
    tries = {*nlargest(_MAX_SALVAGE_TRIES, certain), *nlargest(_MAX_SALVAGE_TRIES, possible)}
    whole: list[Record] = []
    end = len(piece)
    for start in sorted(tries, reverse=True):
        # An object that ends where a record was cut is only a part of that record.
        if (start in certain or not whole) and (record := _load_piece(piece[start:end])):
            whole.append(record)
            end = start
    return whole[::-1]


def _cursor(file: IO[bytes], offset: int) -> str:
    """An offset, with a checksum of both ends of what precedes it to notice a rewrite."""
    file.seek(0)
    checksum = zlib.crc32(file.read(min(offset, _CHECKED_BYTES)))
    file.seek(max(offset - _CHECKED_BYTES, 0))
    return f"{offset}:{zlib.crc32(file.read(min(offset, _CHECKED_BYTES)), checksum)}"


def _resume_offset(path: str, cursor: str) -> int:
    digits = cursor.partition(":")[0]
    if not digits.isdecimal():
        return 0
    offset = int(digits)
    with open(path, "rb") as file:
        # A file that changed without growing was rewritten, perhaps only in the middle.
        grew = os.fstat(file.fileno()).st_size > offset
        return offset if grew and _cursor(file, offset) == cursor else 0
