"""Which session wrote how much of which commit and file. The views are cut from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from lore_why.browse.caching import cached_per_scan
from lore_why.queries.commits import commit_info
from lore_why.queries.line_map.spans import MappedFile, map_tree
from lore_why.queries.sessions import Session, list_sessions
from lore_why.store.attributions import Contribution, contributions
from lore_why.store.commits import Headline, headlines
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Contributions:
    sessions: dict[str, Session]
    commits: dict[str, Headline]  # newest first, without merges
    shares: list[Contribution]
    writers: dict[str, Counter[str]]  # commit -> session -> lines


@cached_per_scan(2)
def all_contributions(workspace: Workspace) -> Contributions:
    db = workspace.db
    sessions = {session.session_id: session for session in list_sessions(workspace)}
    commits = {commit.sha: commit for commit in headlines(db)}
    # A scan may be adding to the tables between these statements.
    shares = [x for x in contributions(db) if x.session_id in sessions and x.sha in commits]
    writers: dict[str, Counter[str]] = defaultdict(Counter)
    for share in shares:
        writers[share.sha][share.session_id] += share.lines
    return Contributions(sessions, commits, shares, dict(writers))


@cached_per_scan(2)
def mapped_files(workspace: Workspace, revision: str) -> dict[str, MappedFile]:
    return map_tree(workspace, revision)


@cached_per_scan(4)
def contributions_as_of(workspace: Workspace, revision: str) -> Contributions:
    """Each counts for the file in which `revision` has its lines, and else where it was written."""
    written, files = all_contributions(workspace), mapped_files(workspace, revision)
    left = Counter({share[:3]: share.lines for share in written.shares})
    lines, names = Counter[tuple[str, str, str]](), dict[str, str]()
    for path, span in ((path, span) for path, file in files.items() for span in file.spans):
        if span.blamed.path not in files:
            names[span.blamed.path] = path  # git's blame has followed a rename
        if span.writer and span.writer.session_id in written.sessions:
            lines[span.writer.session_id, span.spot.sha, path] += span.size
            left[span.writer.session_id, span.spot.sha, span.spot.path] -= span.size
    for (session_id, sha, path), size in (+left).items():
        lines[session_id, sha, names.get(path, path)] += size
    merges = (commit_info(workspace, sha) for sha in {x[1] for x in lines} - written.commits.keys())
    commits = {
        x.sha: Headline(x.sha, x.commit_time, x.subject, x.author, 0, x.author_time) for x in merges
    }
    shares = [Contribution(*key, size) for key, size in lines.items()]
    return replace(written, commits=written.commits | commits, shares=shares)


def seconds(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp())
