"""OpenClaw, which keeps Pi's entries in files of its own, or in newer versions in SQLite."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lore_parsers import jsonl, pi
from lore_parsers.agent import Origin, Reading, Record, Source
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.pi import CALL_LAYOUT, merge, parse
from lore_parsers.sqlite import connect, tables

__all__ = ["CALL_LAYOUT", "merge", "parse"]

_DATABASE = "openclaw-agent.sqlite"
# A session that was reset or deleted gains a suffix. A checkpoint is only a copy.
_FILE_NAME = re.compile(r"([0-9a-f]{8}-[\w-]+)\.jsonl(?:\.(?:reset|deleted)\.[\w.:-]+)?")
_STAMPS = """SELECT session_id, count(*), max(seq), total(length(event_json))
             FROM transcript_events GROUP BY session_id"""
_EVENTS = "SELECT CAST(event_json AS BLOB) FROM transcript_events WHERE session_id = ? ORDER BY seq"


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
    return pi.origin_in(next(iter(_entries(source, Counter(), most=1)), {}))


def read(source: Source, cursor: str) -> Reading:
    if not source.path.endswith(_DATABASE):
        return pi.read(source, cursor)
    problems = Counter[str]()
    return Reading(jsonl.trimmed(_entries(source, problems), pi.trim), problems=problems)


def resume_command(session_id: str) -> list[str]:
    return []  # it resumes by a key that its transcripts do not hold


def _sessions_in(path: str) -> list[Source]:
    with connect(Path(path)) as db:
        rows = db.execute(_STAMPS).fetchall() if "transcript_events" in tables(db) else []
    changed = os.path.getmtime(path)
    return [
        Source("openclaw", path, str(session), f"{count}:{last}:{size}", int(size), changed)
        for session, count, last, size in rows
    ]


def _entries(source: Source, problems: Counter[str], most: int = -1) -> list[Record]:
    with connect(Path(source.path)) as db:
        rows = db.execute(f"{_EVENTS} LIMIT ?", (source.name, most))
        return [entry for (data,) in rows for entry in jsonl.decode(data or b"", problems)]
