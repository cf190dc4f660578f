"""What each commit's strong attributions say. The other formats have no place for a doubt."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.queries.freshness import ensure_current
from lore_why.queries.runs import line_ranges
from lore_why.workspace import Workspace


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
    query = """SELECT sha, commit_time, path, first, last, session_id, agent, model
               FROM attributions JOIN sessions ON id = session_id JOIN commits USING (sha)
               WHERE confidence >= ? ORDER BY commit_time, sha, path, first"""
    rows = workspace.db.execute(query, (STRONG,))
    for (sha, time), group in groupby(rows, key=lambda row: (row[0], row[1])):
        spans: dict[str, dict[Writer, list[tuple[int, int]]]] = defaultdict(dict)
        for _, _, path, first, last, *writer in group:
            spans[path].setdefault(Writer(*writer), []).append((first, last))
        files = {
            path: {writer: line_ranges(lines) for writer, lines in writers.items()}
            for path, writers in spans.items()
        }
        yield WrittenCommit(sha, time, files)
