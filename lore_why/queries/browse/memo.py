"""Keeps answers between requests, for as long as the index holds the same findings."""

import functools
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from lore_why.queries.freshness import ensure_scanned
from lore_why.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")
_FINDINGS = """
    SELECT (SELECT group_concat(value) FROM meta WHERE key IN ('index', 'scanned')),
           (SELECT group_concat(id || stamp) FROM sessions),
           (SELECT count(*) || ':' || max(rowid) FROM commits),
           (SELECT count(*) FROM commits WHERE state = 'pending'),
           (SELECT count(*) FROM attributions)"""


class _Slot:
    def __init__(self) -> None:
        self.lock = Lock()  # requests that arrive together wait for one answer
        self.values: list[Any] = []


def remembered(
    size: int,
) -> Callable[[Callable[Concatenate[Workspace, P], T]], Callable[Concatenate[Workspace, P], T]]:
    """The arguments must be hashable, and what is returned is shared between threads."""

    def decorate(
        query: Callable[Concatenate[Workspace, P], T],
    ) -> Callable[Concatenate[Workspace, P], T]:
        guard = Lock()

        @functools.lru_cache(size)
        def slot_for(_: Hashable) -> _Slot:
            return _Slot()

        def answer(workspace: Workspace, /, *args: P.args, **named: P.kwargs) -> T:
            ensure_scanned(workspace)
            findings = hash(tuple(workspace.db.execute(_FINDINGS).fetchone()))
            with guard:
                slot = slot_for((workspace.root, findings, args, *named.items()))
            with slot.lock:
                if not slot.values:
                    slot.values.append(query(workspace, *args, **named))
            value: T = slot.values[0]
            return value

        return answer

    return decorate
