"""The queries that read sessions from the tables of OpenCode 1, of OpenCode 2, or of both.

OpenCode 2 copies each old session into its own tables once, under the same ids, and leaves the old
ones to OpenCode 1. The originals are read, since the copies lack diffs and forget a pending undo.

The database also holds the user's credentials. Only the tables named here are ever queried.
"""

import heapq
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from operator import itemgetter

from lore_parsers.agent import Record
from lore_parsers.jsonl import decode
from lore_parsers.opencode.rows import SUBAGENT_OPENING, moment, revert_point, row
from lore_parsers.records import SHAPE_ERRORS

_MAX_DEPTH = 16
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

_Timed = Iterator[tuple[float, Record]]  # each row, with the time of its message


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._names = {x for (x,) in db.execute("SELECT name FROM sqlite_master")}
        self._has_first = {"session", "message", "part"} <= self._names
        self._has_second = {"session_v2", "session_message"} <= self._names

    def stamps(self) -> Iterator[tuple[str, str, int, float]]:
        """Each session's id, a text that changes with its content, its number of rows and time."""
        stamps = ",".join(_TABLE_STAMP.format(*x) for x in _ORDERS.items() if x[0] in self._names)
        found: dict[str, tuple[str, int, float]] = {}
        for table in ["session"] * self._has_first + ["session_v2"] * self._has_second:
            query = f"""SELECT s.id, s.time_updated, s.title, s.directory, s.revert, parent.revert,
                    parent.time_updated, {stamps}
                FROM {table} AS s LEFT JOIN {table} AS parent ON parent.id = s.parent_id
                WHERE s.id IS NOT NULL ORDER BY s.time_created, s.id"""
            for name, updated, *state in self._db.execute(query):
                earlier, _, changed = found.get(str(name), ("", 0, 0.0))
                stamp = f"{earlier}{updated}:{zlib.crc32(repr(state).encode())}"
                changed = max(changed, moment({"time": {"updated": updated}}, "updated"))
                found[str(name)] = stamp, sum(state[5::2]), changed
        return ((name, *state) for name, state in found.items())

    def lineage(self, session_id: str) -> list[Record]:
        """A session and those above it, in the shape of the JSON store."""
        line: list[Record] = []
        while len(line) < _MAX_DEPTH and (session := self._session(session_id)):
            line.append(session)
            session_id = session.get("parentID", "")
        return line

    def rows(self, session_id: str, problems: Counter[str]) -> Iterator[Record]:
        if not (line := self.lineage(session_id)):
            return
        session = line[0]
        yield row("session", session_id, session)
        undone_from = min(map(self._undone_by_parent, line, line[1:]), default=_NEVER)
        first = self._first_layout(session, problems)
        for each in line:
            first = _marked(first, self._deleted_from(each), moment(each, "upgraded"))
        for parent in line[1:]:
            first = _marked(first, self._time_of(self._forgotten_undo(parent)))
        second = self._second_layout(session, problems)
        # After an upgrade, the user may go on with either version.
        upgraded = "upgraded" in session["time"]
        both = heapq.merge(first, second, key=itemgetter(0)) if upgraded else chain(first, second)
        yield from (record for _, record in _marked(both, undone_from))

    def _session(self, session_id: str) -> Record | None:
        first = self._session_in("session", session_id) if self._has_first else None
        second = self._session_in("session_v2", session_id) if self._has_second else None
        if not second:
            return first
        if first:
            updated = max(first, second, key=lambda x: moment(x, "updated"))["time"]["updated"]
            second["time"] |= {"updated": updated, "upgraded": self._upgrade_time()}
        return second | self._first_place(session_id)

    def _session_in(self, table: str, session_id: str) -> Record | None:
        query = f"""SELECT time_created, time_updated, CAST(revert AS BLOB),
            {",".join(_SESSION_FIELDS)} FROM {table} WHERE id = ?"""
        found = self._db.execute(query, [session_id]).fetchone()
        if found is None:
            return None
        created, updated, revert, *values = found
        session: Record = {"id": session_id, "time": {"created": created, "updated": updated}}
        session |= {k: str(v) for k, v in zip(_SESSION_FIELDS.values(), values, strict=True) if v}
        for value in decode(revert or b"", Counter()):
            session["revert"] = value
        return session

    def _first_place(self, session_id: str) -> Record:
        """A session that was moved has its latest folder in its own row."""
        query = """SELECT CAST(data AS BLOB) FROM session_message
            WHERE session_id = ? AND type = 'location-switched' ORDER BY seq LIMIT 1"""
        with suppress(*SHAPE_ERRORS):
            place = self._object(query, session_id)["previous"]
            directory = place["location"]["directory"]
            return {"directory": str(directory), "projectID": str(place.get("projectID", ""))}
        return {}

    def _upgrade_time(self) -> float:
        """In milliseconds: when OpenCode 2 began to copy."""
        query = "SELECT total(time_created) FROM kv WHERE key = 'migration.v1-v2'"
        return float(self._db.execute(query).fetchone()[0]) if "kv" in self._names else 0.0

    def _first_layout(self, session: Record, problems: Counter[str]) -> _Timed:
        if not self._has_first:
            return
        messages = """SELECT id, time_created / 1e3, CAST(data AS BLOB) FROM message
            WHERE session_id = ? ORDER BY time_created, id"""
        parts = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
        cut, undone = self._forgotten_undo(session), False
        for message_id, created, message in self._db.execute(messages, [session["id"]]):
            records = [row("message", message_id, (decode(message or b"", problems) or [{}])[0])]
            for part_id, part in self._db.execute(parts, [message_id]):
                found = decode(part or b"", problems)[:1]
                records += [row("part", part_id, data, message_id) for data in found]
            for record in records:
                undone = undone or record["id"] == cut
                yield created or 0, record | {"undone": True} if undone else record

    def _second_layout(self, session: Record, problems: Counter[str]) -> _Timed:
        if "session_message" not in self._names:
            return
        no_copy = "AND id NOT IN (SELECT id FROM message WHERE session_id = ?1)"
        query = f"""SELECT id, time_created, type, CAST(data AS BLOB) FROM session_message
            WHERE session_id = ?1 AND time_created >= ?2
            {no_copy * ("upgraded" in session["time"])} ORDER BY seq"""
        arguments = session["id"], session["time"].get("upgraded", 0)
        for message_id, created, kind, message in self._db.execute(query, arguments):
            for data in decode(message or b"", problems)[:1]:
                data = {"type": kind, "time": {"created": created}} | data
                if data.get("content") == [] and "session_part" in self._names:
                    data["content"] = self._content(message_id, problems)
                yield moment(data, "created"), row("session_message", message_id, data)

    def _content(self, message_id: str, problems: Counter[str]) -> list[Record]:
        query = "SELECT CAST(data AS BLOB) FROM session_part WHERE message_id = ? ORDER BY ordinal"
        parts = self._db.execute(query, [message_id])
        return [data for (part,) in parts for data in decode(part or b"", problems)[:1]]

    def _forgotten_undo(self, session: Record) -> str:
        """Where an undo starts that is pending in OpenCode 1, and that the copy does not know."""
        original = "upgraded" in session["time"] and self._session_in("session", session["id"])
        return revert_point(original or {})

    def _deleted_from(self, session: Record) -> float:
        """When the old messages start whose copies an undo in OpenCode 2 has deleted."""
        if not 0 < moment(session, "upgraded") < moment(session, "updated"):
            return _NEVER
        # Some rows are never copied, but a prompt always is.
        query = """SELECT min(time_created) / 1e3 FROM message AS m WHERE session_id = ?1
            AND time_created > (SELECT coalesce(max(time_created), 0) FROM message
                WHERE session_id = ?1 AND id IN (SELECT id FROM session_message))
            AND instr(data, '"role":"user"') AND EXISTS
                (SELECT 1 FROM part WHERE message_id = m.id AND instr(data, '"type":"text"'))"""
        return float(self._db.execute(query, [session["id"]]).fetchone()[0] or _NEVER)

    def _time_of(self, row_id: str) -> float:
        """Of a message, or of a part's message."""
        first = """SELECT time_created / 1e3 FROM message
            WHERE id IN (?1, (SELECT message_id FROM part WHERE id = ?1))"""
        second = "SELECT time_created / 1e3 FROM session_message WHERE id = ?"
        for query in [first] * self._has_first + [second] * self._has_second:
            if found := self._db.execute(query, [row_id]).fetchone():
                return float(found[0] or 0)
        return _NEVER

    def _undone_by_parent(self, session: Record, parent: Record) -> float:
        """When the changes start that an undo in the parent took back from this subagent."""
        if self._lost_its_task(session) or self._lost_its_call(session):
            return 0
        return self._time_of(revert_point(parent))

    def _lost_its_task(self, session: Record) -> bool:
        """The parent went on, but no longer has the step during which this subagent began."""
        if not (self._has_first and session.get("title", "").endswith(" subagent)")):
            return False
        query = """SELECT CAST(data AS BLOB) FROM message WHERE session_id = ?
            AND time_created {} ? ORDER BY time_created DESC, id DESC LIMIT 1"""
        arguments = [session["parentID"], session["time"]["created"]]
        if not self._db.execute(query.format(">"), arguments).fetchone():
            return False
        before = self._db.execute(query.format("<="), arguments).fetchone()
        steps = decode(before[0] or b"", Counter()) if before else []
        return before is None or any(
            step.get("finish") == "stop"
            and 0 < moment(step, "completed") < moment(session, "created")
            for step in steps
        )

    def _lost_its_call(self, session: Record) -> bool:
        """The same in OpenCode 2, where a command starts one outside any step, and names it."""
        if not self._has_second:
            return False
        rows = "SELECT CAST(data AS BLOB) FROM session_message WHERE session_id = ?"
        task = self._object(f"{rows} AND type = 'user' ORDER BY seq LIMIT 1", session["id"])
        if not str(task.get("text")).startswith(SUBAGENT_OPENING):
            return False
        parent, began = session["parentID"], session["time"]["created"]
        last_step = f"{rows} AND type = 'assistant' AND time_created <= ? ORDER BY seq DESC LIMIT 1"
        step = self._object(last_step, parent, began)
        if step and not 0 < moment(step, "completed") < moment(session, "created"):
            return False
        went_on = self._object(f"{rows} AND time_created > ? LIMIT 1", parent, began)
        naming = f"{rows} AND instr(data, ?) LIMIT 1"
        return bool(went_on) and not self._object(naming, parent, session["id"])

    def _object(self, query: str, *arguments: object) -> Record:
        found = self._db.execute(query, arguments).fetchone()
        return (decode(found[0] or b"", Counter()) or [{}])[0] if found else {}


def _marked(rows: _Timed, undone_from: float, until: float = _NEVER) -> _Timed:
    for created, record in rows:
        yield created, record | {"undone": True} if undone_from <= created < until else record
