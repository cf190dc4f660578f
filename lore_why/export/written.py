"""What each commit's strong attributions say. The other formats have no place for a doubt."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from lore_matcher.model import STRONG
from lore_why.queries.freshness import ensure_compared, ensure_current
from lore_why.store.attributions import all_runs
from lore_why.store.sessions import SessionRow, all_sessions
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges


@dataclass(slots=True)
class WrittenCommit:
    sha: str
    time: int
    files: dict[str, dict[SessionRow, list[list[int]]]]


def written_commits(workspace: Workspace) -> Iterator[WrittenCommit]:
    """Oldest first."""
    ensure_current(workspace)
    ensure_compared(workspace)
    sessions = {session.id: session for session in all_sessions(workspace.db)}
    for (sha, time), group in groupby(all_runs(workspace.db, STRONG), lambda x: (x.sha, x.time)):
        spans: dict[str, dict[SessionRow, list[tuple[int, int]]]] = defaultdict(dict)
        for _, _, run in group:
            spans[run.path].setdefault(sessions[run.session_id], []).append((run.first, run.last))
        files = {
            path: {writer: line_ranges(lines) for writer, lines in writers.items()}
            for path, writers in spans.items()
        }
        yield WrittenCommit(sha, time, files)
