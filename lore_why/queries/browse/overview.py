"""The repository in a few numbers, and its commits over time."""

import time
from dataclasses import dataclass

from lore_why.queries.browse.ledger import Ledger, ledger, seconds
from lore_why.queries.freshness import ensure_current
from lore_why.text import iso_time
from lore_why.workspace import Workspace

_BUCKETS = 140
_DAY = 86400


@dataclass(slots=True)
class Timeline:
    start: str
    end: str
    commits: list[int]  # in equal stretches from start to end
    traced: list[int]  # those among them in which a session wrote lines


@dataclass(slots=True)
class Overview:
    name: str
    sessions: int
    commits: int  # on any branch, without merges
    traced: int
    timeline: Timeline | None


def overview(workspace: Workspace) -> Overview:
    ensure_current(workspace)
    book = ledger(workspace)
    counts = len(book.sessions), len(book.commits), len(book.writers)
    return Overview(workspace.root.name, *counts, _timeline(book))


def _timeline(book: Ledger) -> Timeline | None:
    horizon = time.time() + _DAY  # one wrong clock must not squeeze the rest into a corner
    times = [commit.time for commit in book.commits.values() if 0 < commit.time < horizon]
    starts = [seconds(session.started) for session in book.sessions.values()]
    starts = [start for start in starts if 0 < start < horizon]
    if not times:
        return None
    start, end = min(times + starts), max(times + starts)
    if starts:  # nor must years of history from before the first transcript
        start = max(start, min(starts) - max((end - min(starts)) // 4, 1))
    start -= max((end - start) // _BUCKETS, 1)
    timeline = Timeline(iso_time(start), iso_time(end), [0] * _BUCKETS, [0] * _BUCKETS)
    for commit in book.commits.values():
        if start <= commit.time <= end:
            bucket = min((commit.time - start) * _BUCKETS // (end - start), _BUCKETS - 1)
            timeline.commits[bucket] += 1
            timeline.traced[bucket] += commit.sha in book.writers
    return timeline
