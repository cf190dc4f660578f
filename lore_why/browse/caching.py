"""Keeps answers between requests, for as long as the index holds the same findings."""

import functools
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

from lore_why.queries.freshness import ensure_scanned, findings_stamp
from lore_why.store.tables import get_meta
from lore_why.store.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[Workspace, P], T]


def cached_per_scan(size: int) -> Callable[[Query[P, T]], Query[P, T]]:
    """The arguments must be hashable, and what is returned is shared between threads."""

    def decorate(query: Query[P, T]) -> Query[P, T]:
        guard = Lock()

        @functools.lru_cache(size)
        def slot_for(_: Hashable) -> "tuple[Lock, list[T]]":
            return Lock(), []

        def answer(workspace: Workspace, /, *args: P.args, **named: P.kwargs) -> T:
            ensure_scanned(workspace)
            findings = get_meta(workspace.db, "scanned"), findings_stamp(workspace.db)
            with guard:
                lock, answers = slot_for((workspace.root, findings, args, *named.items()))
            with lock:  # requests that arrive together wait for one answer
                if not answers:
                    answers.append(query(workspace, *args, **named))
            return answers[0]

        return answer

    return decorate
