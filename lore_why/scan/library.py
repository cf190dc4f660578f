"""The matcher's edits: how they go into the index, and the shelves on which they come back."""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import cache, partial
from sqlite3 import Connection, Row

import orjson

from lore_matcher.edits import Candidate, Shelf
from lore_parsers.events import Edit, Hunk, Substitution
from lore_why.privacy.shapes import MARK
from lore_why.store.edits import DAY, days_with_edits, edits_on, edits_to

_MAX_SHELVED_LINES = 400_000


def encode_body(edit: Edit) -> bytes:
    hunks = [(h.added, h.removed, h.before, h.after) for h in edit.hunks]
    return orjson.dumps((hunks, [(each.old, each.new) for each in edit.substitutions]))


def _decode(row: Row) -> Edit:
    hunks, substitutions = orjson.loads(row["body"])
    return Edit(
        time=row["time"],
        path=row["path"],
        tool=row["tool"],
        hunks=[Hunk(*each) for each in hunks],
        substitutions=[Substitution(*each) for each in substitutions],
        overwrite=bool(row["overwrite"]),
        anywhere=bool(row["anywhere"]),
    )


class IndexLibrary:
    """A lore_matcher.edits.Library that keeps only the shelves used last."""

    def __init__(self, db: Connection, *, own_only: bool = False) -> None:
        self._to = partial(edits_to, db, own_only=own_only)
        self._on = partial(edits_on, db, own_only=own_only)
        self._busy_days = cache(partial(days_with_edits, db))
        self._shelves: OrderedDict[object, Shelf] = OrderedDict()
        self._candidates: dict[str, Candidate] = {}
        self._redacted: set[str] = set()  # paths
        self._size = 0

    def at(self, path: str) -> Shelf:
        return self._shelf(path, partial(self._to, path))

    def has_edits(self, path: str) -> bool:
        return bool(self.at(path).edits)

    def is_redacted(self, path: str) -> bool:
        """Whether an edit to the file held a secret."""
        edits = self.at(path).edits
        return bool(edits) and edits[0].path in self._redacted

    def scripted(self, start: float, end: float) -> list[Candidate]:
        edits = (edit for shelf in self._days(start, end, anywhere=True) for edit in shelf.edits)
        return [edit for edit in edits if start <= edit.time <= end]

    def during(self, start: float, end: float) -> list[Shelf]:
        return self._days(start, end, anywhere=False)

    def trim(self) -> None:
        """Call between commits: within one, an edit must stay the same object on every shelf."""
        if self._size > _MAX_SHELVED_LINES:
            while self._size > _MAX_SHELVED_LINES / 2:
                self._size -= self._shelves.popitem(last=False)[1].size
            self._candidates = {e.id: e for shelf in self._shelves.values() for e in shelf.edits}

    def _days(self, start: float, end: float, *, anywhere: bool) -> list[Shelf]:
        days = self._busy_days(anywhere=anywhere)
        wanted = days[bisect_right(days, start - DAY) : bisect_right(days, end)]
        return [
            self._shelf((day, anywhere), partial(self._on, day, anywhere=anywhere))
            for day in wanted
        ]

    def _shelf(self, key: object, read: Callable[[], Iterator[Row]]) -> Shelf:
        if key not in self._shelves:
            self._shelves[key] = shelf = Shelf(map(self._candidate, read()))
            self._size += shelf.size
        self._shelves.move_to_end(key)
        return self._shelves[key]

    def _candidate(self, row: Row) -> Candidate:
        if row["id"] not in self._candidates:
            if MARK in row["body"]:
                self._redacted.add(row["path"])
            borrowed = row["borrowed"] and orjson.loads(row["borrowed"])
            self._candidates[row["id"]] = Candidate(
                row["id"], row["session_id"], _decode(row), borrowed
            )
        return self._candidates[row["id"]]
