"""Cursor.

The editor keeps its chats in a database. It also writes a transcript of each, as the CLI does,
which has no results and hardly any times. Both are read under one name, and so into one archive.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.cursor import database, transcripts
from lore_parsers.cursor.bubbles import bubble_events
from lore_parsers.cursor.turns import transcript_events
from lore_parsers.discovery import newest_file
from lore_parsers.editors import stored_files
from lore_parsers.events import Event, Message
from lore_parsers.records import append_unseen, merge_by_id

CALL_LAYOUT = CallLayout(
    arguments=("input", "arguments"),
    call_ids=("toolCallId",),
    result_ids=(),
    outputs=("result",),
    status_lines=(),
)

_STORED = re.compile(
    r"(?:^|/)(?:globalStorage/state\.vscdb"
    r"|agent-transcripts/(?:[^/]+/(?:subagents/)?)?[^/]+\.jsonl)$"
)


def discover(location: Path) -> Iterator[Source]:
    for path in stored_files(location, "cursor", _STORED.search, ()):
        yield from database.chats(path) if path.suffix == ".vscdb" else [transcripts.source(path)]


def last_used(location: Path) -> float:
    file = location / "globalStorage/state.vscdb"
    if file.is_file():
        return database.last_used(file)
    return newest_file(location, "*/agent-transcripts/*", "*/agent-transcripts/*/*")


def origin(source: Source) -> Origin | None:
    return database.origin(source) if source.path.endswith(".vscdb") else transcripts.origin(source)


def read(source: Source, cursor: str) -> Reading:
    if source.path.endswith(".vscdb"):
        return database.read(source)
    return transcripts.read(source, cursor)


def merge(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    """A row changes in place. A line keeps the time at which it was first seen."""
    (old_rows, old_lines), (rows, lines) = _by_store(kept), _by_store(fresh)
    yield from merge_by_id(old_rows, rows)
    yield from append_unseen(old_lines, lines, lambda line: str(line | {"file": None, "cwd": None}))


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    """The transcript tells only the turns that came after all that the database has."""
    rows, lines = _by_store(records)
    told_until = 0.0
    for event in bubble_events(rows, session_id):
        told_until = max(told_until, event.time if isinstance(event, Message) else 0)
        yield event
    yield from transcript_events(lines, session_id, told_until)


def resume_command(session_id: str) -> list[str]:
    """The CLI resumes only the chats that it has stored itself."""
    own, config = os.environ.get("CURSOR_CONFIG_DIR"), os.environ.get("XDG_CONFIG_HOME")
    folders = filter(None, (own, config and f"{config}/cursor", f"{Path.home()}/.cursor"))
    pattern = f"chats/*/{glob.escape(session_id)}/store.db"
    is_stored = any(glob.glob(pattern, root_dir=folder) for folder in folders)
    return ["cursor-agent", "--resume", session_id] if is_stored else []


def _by_store(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    rows: list[Record] = []
    lines: list[Record] = []
    for record in records:
        (lines if "file" in record else rows).append(record)
    return rows, lines
