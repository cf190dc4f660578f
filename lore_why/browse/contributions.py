"""Which session wrote how much of which commit and file. The views are cut from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from lore_why.browse.caching import cached_per_scan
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


def seconds(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp())
