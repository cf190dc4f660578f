"""Edits as the index holds them, and as the matcher borrows them."""

import sqlite3
import unicodedata
from bisect import bisect_right
from collections import OrderedDict
from functools import cached_property

import orjson

from lore_matcher.edits import Candidate, Shelf
from lore_parsers.events import Edit, Hunk, Substitution
from lore_why.privacy.shapes import MARK

_DAY = 86400
_MAX_SHELVED_LINES = 400_000
_SELECT = """SELECT id, session_id, time, path, tool, overwrite, anywhere, body, borrowed
             FROM edits WHERE NOT replayed AND path IS NOT NULL"""
_OWN = " AND +session_id IN (SELECT id FROM sessions WHERE shared_by = '')"


def encode_body(edit: Edit) -> bytes:
    hunks = [(h.added, h.removed, h.before, h.after) for h in edit.hunks]
    return orjson.dumps((hunks, [(each.old, each.new) for each in edit.substitutions]))


def decode_edit(row: sqlite3.Row) -> Edit:
    """From a row of `edits`. Its path is spelled from the root."""
    hunks, substitutions = orjson.loads(row["body"])
    return Edit(
        time=row["time"],
        path=row["path"],
        tool=row["tool"],
        hunks=[Hunk(*hunk) for hunk in hunks],
        substitutions=[Substitution(*each) for each in substitutions],
        overwrite=bool(row["overwrite"]),
        anywhere=bool(row["anywhere"]),
    )


class IndexLibrary:
    """A lore_matcher.edits.Library that keeps only the shelves used last."""

    def __init__(self, db: sqlite3.Connection, *, own_only: bool = False) -> None:
        self._db, self._select = db, _SELECT + _OWN * own_only
        self._shelves: OrderedDict[tuple[str, object], Shelf] = OrderedDict()
        self._candidates: dict[str, Candidate] = {}
        self._redacted: set[str] = set()  # paths
        self._size = 0

    def at(self, path: str) -> Shelf:
        return self._shelf("path = ? AND NOT anywhere", unicodedata.normalize("NFC", path))

    def has_edits(self, path: str) -> bool:
        return bool(self.at(path).edits)

    def is_redacted(self, path: str) -> bool:
        """Whether an edit to the file held a secret."""
        edits = self.at(path).edits
        return bool(edits) and edits[0].path in self._redacted

    def scripted(self, start: float, end: float) -> list[Candidate]:
        edits = (edit for shelf in self._days(1, start, end) for edit in shelf.edits)
        return [edit for edit in edits if start <= edit.time <= end]

    def during(self, start: float, end: float) -> list[Shelf]:
        return self._days(0, start, end)

    def trim(self) -> None:
        """Call between commits: within one, an edit must stay the same object on every shelf."""
        if self._size > _MAX_SHELVED_LINES:
            while self._size > _MAX_SHELVED_LINES / 2:
                self._size -= self._shelves.popitem(last=False)[1].size
            self._candidates = {e.id: e for shelf in self._shelves.values() for e in shelf.edits}

    def _days(self, anywhere: int, start: float, end: float) -> list[Shelf]:
        days = self._busy_days[anywhere]
        wanted = days[bisect_right(days, start - _DAY) : bisect_right(days, end)]
        condition = f"anywhere = {anywhere} AND time >= ?1 AND time < ?1 + {_DAY}"
        return [self._shelf(condition, day) for day in wanted]

    @cached_property
    def _busy_days(self) -> list[list[int]]:
        query = f"""SELECT DISTINCT CAST(time / {_DAY} AS INTEGER) * {_DAY} FROM edits
                    WHERE anywhere = ? ORDER BY 1"""
        return [[day for (day,) in self._db.execute(query, (anywhere,))] for anywhere in (0, 1)]

    def _shelf(self, condition: str, value: object) -> Shelf:
        if (condition, value) not in self._shelves:
            rows = self._db.execute(f"{self._select} AND {condition}", (value,))
            self._shelves[condition, value] = shelf = Shelf(map(self._candidate, rows))
            self._size += shelf.size
        self._shelves.move_to_end((condition, value))
        return self._shelves[condition, value]

    def _candidate(self, row: sqlite3.Row) -> Candidate:
        if row["id"] not in self._candidates:
            if MARK in row["body"]:
                self._redacted.add(row["path"])
            borrowed = row["borrowed"] and orjson.loads(row["borrowed"])
            candidate = Candidate(row["id"], row["session_id"], decode_edit(row), borrowed)
            self._candidates[row["id"]] = candidate
        return self._candidates[row["id"]]
