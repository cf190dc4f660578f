"""Keeps answers between requests, for as long as the index holds the same findings."""

import functools
from collections.abc import Callable, Hashable
from sqlite3 import Connection
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

from lore_why.queries.freshness import ensure_scanned
from lore_why.store.attributions import run_count
from lore_why.store.commits import MAILMAP, commits_stamp
from lore_why.store.sessions import sessions_stamp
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
            findings = _findings(workspace.db)
            with guard:
                lock, answers = slot_for((workspace.root, findings, args, *named.items()))
            with lock:  # requests that arrive together wait for one answer
                if not answers:
                    answers.append(query(workspace, *args, **named))
            return answers[0]

        return answer

    return decorate


def _findings(db: Connection) -> int:
    scans = get_meta(db, "index"), get_meta(db, "scanned"), get_meta(db, MAILMAP)
    return hash((scans, sessions_stamp(db), commits_stamp(db), run_count(db)))
