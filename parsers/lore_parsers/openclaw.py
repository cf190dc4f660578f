"""OpenClaw, which keeps Pi's entries in files of its own, or in newer versions in SQLite."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

import zstandard

from lore_parsers import jsonl, pi
from lore_parsers.agent import Origin, Reading, Record, Source
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.pi import CALL_LAYOUT, merge, parse
from lore_parsers.sqlite import connect, tables

__all__ = ["CALL_LAYOUT", "merge", "parse"]

_DATABASE = "openclaw-agent.sqlite"
# A session that was reset or deleted gains a suffix. A checkpoint is only a copy.
_FILE_NAME = re.compile(r"([0-9a-f]{8}-[\w-]+)\.jsonl(?:\.(?:reset|deleted)\.[\w.:-]+)?")
_STAMPS = """SELECT session_id, count(*), max(seq), total(length({entry})), max({written}) / 1e3
             FROM transcript_events GROUP BY session_id"""
_ENTRIES = "SELECT CAST({entry} AS BLOB) FROM transcript_events WHERE session_id = ? ORDER BY seq"


def discover(location: Path) -> Iterator[Source]:
    def is_store(folder: str, name: str) -> bool:
        is_filed = os.path.basename(folder) == "sessions"
        return name == _DATABASE or (is_filed and bool(_FILE_NAME.fullmatch(name)))

    for path in files_in(location, "openclaw", is_store):
        if path.endswith(_DATABASE):
            yield from _sessions_in(path)
        else:
            yield jsonl.file_source("openclaw", path, os.path.basename(path).partition(".")[0])


def last_used(location: Path) -> float:
    return newest_file(location, "*/sessions/*.jsonl*", "*/agent/*.sqlite")


def origin(source: Source) -> Origin | None:
    if not source.path.endswith(_DATABASE):
        return pi.origin(source)
    return pi.origin_in(next(_entries(source, Counter(), most=1), {}))


def read(source: Source, cursor: str) -> Reading:
    if not source.path.endswith(_DATABASE):
        return pi.read(source, cursor)
    problems = Counter[str]()
    return Reading(jsonl.trimmed(_entries(source, problems), pi.trim), problems=problems)


def resume_command(session_id: str) -> list[str]:
    return []  # it resumes by a key that its transcripts do not hold


def _sessions_in(path: str) -> list[Source]:
    with connect(Path(path)) as db:
        has_entries = "transcript_events" in tables(db)
        rows = db.execute(_fitted(db, _STAMPS)).fetchall() if has_entries else []
    saved = os.path.getmtime(path)
    return [
        Source("openclaw", path, str(name), f"{count}:{last}:{size}", int(size), written or saved)
        for name, count, last, size, written in rows
    ]


def _entries(source: Source, problems: Counter[str], most: int = -1) -> Iterator[Record]:
    with connect(Path(source.path)) as db:
        rows = db.execute(f"{_fitted(db, _ENTRIES)} LIMIT ?", (source.name, most)).fetchall()
    for (data,) in rows:
        try:
            is_packed = data and data.startswith(zstandard.FRAME_HEADER)
            yield from jsonl.decode(
                zstandard.decompress(data) if is_packed else data or b"", problems
            )
        except zstandard.ZstdError:
            problems["damaged compressed record"] += 1


def _fitted(db: Connection, query: str) -> str:
    """Newer versions date each entry, and keep a long one compressed, in a column of its own."""
    columns = {name for _, name, *_ in db.execute("PRAGMA table_info(transcript_events)")}
    return query.format(
        entry="coalesce(event_json, event_zstd)" if "event_zstd" in columns else "event_json",
        written="created_at" if "created_at" in columns else "0",
    )
