"""What each commit's strong attributions say. The other formats have no place for a doubt."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.queries.freshness import ensure_current
from lore_why.store.attributions import all_runs
from lore_why.store.sessions import all_sessions
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges


class Writer(NamedTuple):
    session_id: str
    agent: str
    model: str


@dataclass(slots=True)
class WrittenCommit:
    sha: str
    time: int
    files: dict[str, dict[Writer, list[list[int]]]]


def written_commits(workspace: Workspace) -> Iterator[WrittenCommit]:
    """Oldest first."""
    ensure_current(workspace)
    writers_by_id = {x.id: Writer(x.id, x.agent, x.model) for x in all_sessions(workspace.db)}
    for (sha, time), group in groupby(all_runs(workspace.db, STRONG), lambda x: (x.sha, x.time)):
        spans: dict[str, dict[Writer, list[tuple[int, int]]]] = defaultdict(dict)
        for _, _, run in group:
            writer = writers_by_id[run.session_id]
            spans[run.path].setdefault(writer, []).append((run.first, run.last))
        files = {
            path: {writer: line_ranges(lines) for writer, lines in writers.items()}
            for path, writers in spans.items()
        }
        yield WrittenCommit(sha, time, files)
