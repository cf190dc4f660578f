"""Reads OpenCode's SQLite database, leaving it and its folder as they were.

The database also holds the user's credentials. Only the tables named here are ever queried.
"""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from lore_parsers import paths
from lore_parsers.agent import Origin, Record, Source, UnreadableError
from lore_parsers.jsonl import decode
from lore_parsers.opencode.rows import moment, revert_point, row

_BUSY_SECONDS = 0.25
_MAGIC = b"SQLite format 3\0"
_WAL_FLAG = slice(18, 19)
_LOG_MAGIC = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_MAX_PAGE_BYTES = 65536
_MAX_DEPTH = 16
_ROW_BYTES = 2000
_NEVER = float("inf")
_SESSION_FIELDS = {
    "project_id": "projectID",
    "parent_id": "parentID",
    "directory": "directory",
    "title": "title",
    "version": "version",
}
# Rows only change near the end of a session, and an index counts them without reading any.
_TABLE_STAMP = """
    (SELECT count(*) FROM {0} WHERE session_id = s.id),
    (SELECT total(time_updated) FROM
        (SELECT time_updated FROM {0} WHERE session_id = s.id ORDER BY {1} DESC LIMIT 64))"""
_ORDERS = {"message": "time_created", "part": "rowid", "session_message": "seq"}


def is_sqlite(path: Path) -> bool:
    return _file_header(path).startswith(_MAGIC)


def sources(path: Path) -> list[Source]:
    with _connect(path) as db:
        tables = _tables(db)
        if not {"session", "message", "part"} <= tables:
            return []
        stamps = ",".join(
            _TABLE_STAMP.format(*item) for item in _ORDERS.items() if item[0] in tables
        )
        found = db.execute(
            f"""SELECT s.id, s.time_updated, s.title, s.directory, s.revert, parent.revert,
                parent.time_updated, {stamps}
            FROM session AS s LEFT JOIN session AS parent ON parent.id = s.parent_id
            WHERE s.id IS NOT NULL ORDER BY s.time_created, s.id"""
        ).fetchall()
    return [
        Source(
            "opencode",
            str(path),
            str(name),
            stamp=f"{updated}:{zlib.crc32(repr(state).encode())}",
            size=sum(state[5::2]) * _ROW_BYTES,
        )
        for name, updated, *state in found
    ]


def origin(source: Source) -> Origin | None:
    if not source.size:
        return None
    with _connect(Path(source.path)) as db:
        line = _lineage(db, source.name)
    if not line:
        return None
    top = line[-1].get("parentID") or line[-1]["id"]
    return Origin(str(top), paths.resolve(str(line[0].get("directory", ""))))


def rows(source: Source, problems: Counter[str]) -> Iterator[Record]:
    with _connect(Path(source.path)) as db:
        line = _lineage(db, source.name)
        if not line:
            return
        yield row("session", source.name, line[0])
        undone_from = min((_undone_from(db, session) for session in line), default=_NEVER)
        for created, record in _conversation(db, source.name, problems):
            yield record | {"undone": True} if created >= undone_from else record


def _conversation(
    db: sqlite3.Connection, session: str, problems: Counter[str]
) -> Iterator[tuple[float, Record]]:
    """Each row, with the time of its message."""
    messages = """SELECT id, time_created / 1e3, CAST(data AS BLOB) FROM message
        WHERE session_id = ? ORDER BY time_created, id"""
    parts = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
    for message_id, created, message in db.execute(messages, [session]):
        for data in decode(message or b"", problems)[:1] or [{}]:
            yield created or 0, row("message", message_id, data)
        for part_id, part in db.execute(parts, [message_id]):
            for data in decode(part or b"", problems)[:1]:
                yield created or 0, row("part", part_id, data, message_id)
    if "session_message" in _tables(db):
        query = """SELECT id, time_created, type, CAST(data AS BLOB) FROM session_message
            WHERE session_id = ? ORDER BY seq"""
        for message_id, created, kind, message in db.execute(query, [session]):
            for data in decode(message or b"", problems)[:1]:
                data = {"type": kind, "time": {"created": created}} | data
                yield moment(data, "created"), row("session_message", message_id, data)


def _lineage(db: sqlite3.Connection, session_id: str) -> list[Record]:
    """A session and those above it, in the shape of the JSON store."""
    line: list[Record] = []
    while len(line) < _MAX_DEPTH and (session := _session(db, session_id)):
        line.append(session)
        session_id = session.get("parentID", "")
    return line


def _session(db: sqlite3.Connection, session_id: str) -> Record | None:
    query = f"""SELECT time_created, time_updated, CAST(revert AS BLOB), {",".join(_SESSION_FIELDS)}
        FROM session WHERE id = ?"""
    found = db.execute(query, [session_id]).fetchone()
    if found is None:
        return None
    created, updated, revert, *values = found
    session: Record = {"id": session_id, "time": {"created": created, "updated": updated}}
    session |= {k: str(v) for k, v in zip(_SESSION_FIELDS.values(), values, strict=True) if v}
    for value in decode(revert or b"", Counter()):
        session["revert"] = value
    return session


def _undone_from(db: sqlite3.Connection, session: Record) -> float:
    """When the changes start that an undo in the parent took back from this subagent."""
    parent = _session(db, session.get("parentID", ""))
    if parent is None:
        return _NEVER
    query = """SELECT time_created / 1e3 FROM message
        WHERE id IN (?1, (SELECT message_id FROM part WHERE id = ?1))"""
    if reverted := db.execute(query, [revert_point(parent)]).fetchone():
        return float(reverted[0] or 0)
    return 0 if _lost_its_task(db, session) else _NEVER


def _lost_its_task(db: sqlite3.Connection, session: Record) -> bool:
    """The parent went on, but no longer has the step during which this subagent began."""
    if not session.get("title", "").endswith(" subagent)"):
        return False
    query = """SELECT CAST(data AS BLOB) FROM message
        WHERE session_id = ? AND time_created {} ? ORDER BY time_created DESC, id DESC LIMIT 1"""
    arguments = [session["parentID"], session["time"]["created"]]
    if not db.execute(query.format(">"), arguments).fetchone():
        return False
    before = db.execute(query.format("<="), arguments).fetchone()
    steps = decode(before[0] or b"", Counter()) if before else []
    return before is None or any(
        step.get("finish") == "stop" and 0 < moment(step, "completed") < moment(session, "created")
        for step in steps
    )


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. A reading without locks counts only if the files did not change."""
    path = path.resolve()
    before = _state(path)
    options, locks = _options(path)
    # SQLite takes a Windows share only as a path after an empty host.
    uri = f"file://{'' if path.as_posix().startswith('/') else '/'}{quote(path.as_posix(), '/:')}"
    uri += f"?mode=ro{options}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            if not locks:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise UnreadableError(f"cannot read {path}: {error}") from error
    if not locks and _state(path) != before:
        raise UnreadableError(f"{path} changed while it was read")


def _options(path: Path) -> tuple[str, bool]:
    """URI options, and whether they take locks. `mode=ro` alone would create -wal and -shm."""
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if log.exists() and index.exists():
        return "&readonly_shm=1", True
    if log.exists() and _holds_a_commit(log):
        return f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none", False
    if _file_header(path)[_WAL_FLAG] == b"\2":
        return "&immutable=1", False
    return "", True


def _holds_a_commit(log: Path) -> bool:
    """Without locks, SQLite would delete on closing a log that has nothing to give."""
    with log.open("rb") as file:
        header = file.read(_LOG_HEADER_BYTES)
        page_size, salt = int.from_bytes(header[8:12]), header[16:24]
        while header.startswith(_LOG_MAGIC):
            frame = file.read(_FRAME_HEADER_BYTES)
            if len(frame) < _FRAME_HEADER_BYTES or frame[8:16] != salt:
                break
            if len(file.read(min(page_size, _MAX_PAGE_BYTES))) == page_size and any(frame[4:8]):
                return True
    return False


def _file_header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_WAL_FLAG.stop)


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
