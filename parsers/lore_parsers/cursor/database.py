"""The editor's `state.vscdb`, which also holds the user's login.

Only the rows of chats are selected, each by its key, and only the fields named here are kept.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from lore_parsers import sqlite
from lore_parsers.agent import Origin, Reading, Record, Source, UnreadableError
from lore_parsers.cursor.bulk import bubble_time, trim_bubble
from lore_parsers.editors import only, uri_path, workspace_folder
from lore_parsers.jsonl import decode
from lore_parsers.records import SHAPE_ERRORS
from lore_parsers.tools import first_text

_HEAD = "composerData:"
_CONTENT = "composer.content."
_NO_CONTENT = f"{_CONTENT}e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
_ROW_BYTES = 4096  # about
_WATCHED_CHATS = 3
# The index of keys answers this alone. Cursor writes a row by replacing it, under a new rowid.
_CHATS = f"""
    SELECT substr(chat.key, {len(_HEAD) + 1}) AS id, chat.rowid, count(row.key), max(row.rowid)
    FROM cursorDiskKV AS chat LEFT JOIN cursorDiskKV AS row
        ON row.key > 'bubbleId:' || id || ':' AND row.key < 'bubbleId:' || id || ';'
    WHERE chat.key > '{_HEAD}' AND chat.key < 'composerData;' GROUP BY chat.key"""


def chats(path: Path) -> list[Source]:
    """Only the latest few are opened, for their time and for a row that was updated in place."""
    with sqlite.connect(path) as db:
        found, sources = _listed(db), []
        watched = _latest(found)
        for name, *marks in found:
            checksum, changed = 0, 0.0
            if name in watched:
                head = _value(db, _HEAD + name) or b""
                checksum, changed = zlib.crc32(head), _updated(_object(head))
                for _, value in _bubble_rows(db, name):
                    checksum = zlib.crc32(value or b"", checksum)
            stamp, size = f"{marks} {checksum}", (marks[1] + 1) * _ROW_BYTES
            sources.append(Source("cursor", str(path), name, stamp, size, changed))
    return sources


def last_used(path: Path) -> float:
    """The file itself changes whenever the editor runs, and each window starts an empty chat."""
    with sqlite.connect(path) as db:
        heads = (_head(db, name) for name in _latest(_listed(db)))
        return max((_updated(head) for head in heads if _messages(head)), default=0.0)


def origin(source: Source) -> Origin | None:
    with sqlite.connect(Path(source.path)) as db:
        head = _head(db, source.name)
        has_rows = any(value for _, value in _bubble_rows(db, source.name))
        return _origin(db, source, head) if has_rows or head.get("conversation") else None


def read(source: Source) -> Reading:
    problems = Counter[str]()
    with sqlite.connect(Path(source.path)) as db:
        return Reading(iter(list(_records(db, source, problems))), problems=problems)


def _records(db: Connection, source: Source, problems: Counter[str]) -> Iterator[Record]:
    def content(key: object) -> str | None:
        value = _value(db, str(key)) if str(key).startswith(_CONTENT) else None
        return (
            "" if key == _NO_CONTENT else None if value is None else value.decode(errors="replace")
        )

    head = _head(db, source.name)
    listed = {str(x.get("bubbleId")): x for x in _messages(head)}
    bubbles = dict(listed) if head.get("conversation") else {}
    for key, value in _bubble_rows(db, source.name):
        for bubble in decode(value or b"", problems) if value != b"null" else ():
            bubbles[key.rpartition(":")[2]] = bubble
    if listed and not bubbles:
        problems["chat whose messages are not found"] += 1
    place = _origin(db, source, head)
    yield only(head, "name createdAt") | {
        "type": "chat",
        "id": "chat",
        "cwd": place.directory,
        "thread": "" if place.session_id == source.name else source.name,
        "model": _within(head, "modelConfig", "modelName"),
        "listed": list(listed),
        "latest": max((bubble_time(bubbles[x]) for x in listed if x in bubbles), default=0),
    }
    for key in filter(bubbles.__contains__, listed | bubbles):
        yield from trim_bubble(key, bubbles[key], content, problems)


def _origin(db: Connection, source: Source, head: Record) -> Origin:
    """A subagent is a chat of its own, which names its parent."""
    line = [source.name]
    while (parent := _within(head, "subagentInfo", "parentComposerId")) and parent not in line:
        line.append(parent)
        head = _head(db, parent)
    storage = Path(source.path).parent.parent / "workspaceStorage"
    if "workspaceIdentifier" not in head:
        head = _sidebar(db, Path(source.path), line[-1])
    with suppress(*SHAPE_ERRORS):
        workspace = head["workspaceIdentifier"]
        folder = uri_path(workspace.get("uri")) or workspace_folder(storage / workspace["id"])
        return Origin(line[-1], folder)
    return Origin(line[-1], "")


def _sidebar(db: Connection, path: Path, name: str) -> Record:
    """Before version 3.12 a chat's folder is only in the sidebar's list, which has moved twice."""
    if "composerHeaders" in sqlite.tables(db):
        query = "SELECT CAST(value AS BLOB) FROM composerHeaders WHERE composerId = ?"
        for (value,) in db.execute(query, (name,)):
            return _object(value)
    entry = _entries(_value(db, "composer.composerHeaders", "ItemTable")).get(name, {})
    if "workspaceIdentifier" in entry:
        return entry
    return _by_window(path.parent.parent / "workspaceStorage", path.stat().st_mtime_ns).get(
        name, {}
    )


@lru_cache(maxsize=1)
def _by_window(storage: Path, _changed: int) -> dict[str, Record]:
    found: dict[str, Record] = {}
    for file in storage.glob("*/state.vscdb"):
        with suppress(UnreadableError, OSError), sqlite.connect(file) as db:
            names = _entries(_value(db, "composer.composerData", "ItemTable"))
            found |= {name: {"workspaceIdentifier": {"id": file.parent.name}} for name in names}
    return found


@lru_cache(maxsize=1)
def _entries(value: bytes | None) -> dict[str, Record]:
    return {str(x.get("composerId")): x for x in _objects(_object(value).get("allComposers"))}


def _listed(db: Connection) -> list[Any]:
    """Each chat's id and rowid, the number of its messages and their highest rowid."""
    return db.execute(_CHATS).fetchall() if "cursorDiskKV" in sqlite.tables(db) else []


def _latest(chats: list[Any]) -> set[str]:
    """Those last written to. Empty ones are counted apart, since they are many."""
    recent = sorted(chats, key=lambda chat: -max(chat[1], chat[3] or 0))
    groups = ([chat[0] for chat in recent if bool(chat[2]) == has] for has in (True, False))
    return {name for names in groups for name in names[:_WATCHED_CHATS]}


def _bubble_rows(db: Connection, name: str) -> Iterator[tuple[str, bytes | None]]:
    query = "SELECT key, CAST(value AS BLOB) FROM cursorDiskKV WHERE key > ? AND key < ?"
    return db.execute(query, (f"bubbleId:{name}:", f"bubbleId:{name};"))


def _value(db: Connection, key: str, table: str = "cursorDiskKV") -> bytes | None:
    row = db.execute(f"SELECT CAST(value AS BLOB) FROM {table} WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _head(db: Connection, name: str) -> Record:
    return _object(_value(db, _HEAD + name))


def _object(value: bytes | None) -> Record:
    return next(iter(decode(value or b"", Counter())), {})


def _objects(items: object) -> list[Record]:
    return [x for x in items if isinstance(x, dict)] if isinstance(items, list) else []


def _messages(head: Record) -> list[Record]:
    """Old versions have them whole here, and newer ones only their ids."""
    return _objects(head.get("conversation") or head.get("fullConversationHeadersOnly"))


def _within(head: Record, name: str, key: str) -> str:
    return first_text(head.get(name), (key,)) or ""


def _updated(head: Record) -> float:
    moment = head.get("lastUpdatedAt") or head.get("createdAt")
    return moment / 1000 if isinstance(moment, int | float) and 0 < moment < 1e14 else 0.0
