"""The repository in a few numbers, and its commits over time."""

import time
from dataclasses import dataclass, field

from lore_parsers.registry import display_names
from lore_why.browse.decisions import note_moments
from lore_why.queries.freshness import ensure_current
from lore_why.store.attributions import commit_times
from lore_why.store.sessions import all_sessions
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_BUCKETS = 140
_DAY = 86400


@dataclass(slots=True)
class Timeline:
    start: str
    end: str
    commits: list[int]  # in equal stretches from start to end
    traced: list[int]  # those among them in which a session wrote lines
    notes: list[str]  # the moments at which one began or ended


@dataclass(slots=True)
class Overview:
    name: str
    sessions: int
    commits: int  # on any branch, without merges
    traced: int
    timeline: Timeline | None
    agents: dict[str, str] = field(default_factory=display_names)  # by id


def overview(workspace: Workspace) -> Overview:
    ensure_current(workspace)
    commits = commit_times(workspace.db)
    starts = [int(session.started) for session in all_sessions(workspace.db)]
    traced = sum(traced for _, traced in commits)
    timeline = _timeline(commits, starts, *note_moments(workspace))
    return Overview(workspace.root.name, len(starts), len(commits), traced, timeline)


def _timeline(
    commits: list[tuple[int, int]], starts: list[int], noted: list[int], written: list[int]
) -> Timeline | None:
    horizon = time.time() + _DAY  # one wrong clock must not squeeze the rest into a corner
    times = [moment for moment, _ in commits if 0 < moment < horizon]
    starts = [start for start in starts if 0 < start < horizon]
    if not times:
        return None
    start, end = min(times + starts), max(times + starts)
    if starts:  # nor must years of history from before the first transcript
        start = max(start, min(starts) - max((end - min(starts)) // 4, 1))
    written = [moment for moment in written if 0 < moment < horizon]
    start, end = min([start, *written]), max([end, *written])
    start -= max((end - start) // _BUCKETS, 1)
    notes = [iso_time(moment) for moment in noted if start < moment <= end]
    timeline = Timeline(iso_time(start), iso_time(end), [0] * _BUCKETS, [0] * _BUCKETS, notes)
    for moment, traced in commits:
        if start <= moment <= end:
            bucket = min((moment - start) * _BUCKETS // (end - start), _BUCKETS - 1)
            timeline.commits[bucket] += 1
            timeline.traced[bucket] += traced
    return timeline
