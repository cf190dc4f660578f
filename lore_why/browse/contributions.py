"""Which session wrote how much of which commit and file. The views are cut from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from lore_why.browse.memo import remembered
from lore_why.queries.sessions import Session, list_sessions
from lore_why.store.attributions import Contribution, contributions
from lore_why.store.commits import headlines
from lore_why.store.workspace import Workspace


class CommitHeadline(NamedTuple):
    sha: str
    time: int
    subject: str
    author: str
    added: int


@dataclass(slots=True)
class Contributions:
    sessions: dict[str, Session]
    commits: dict[str, CommitHeadline]  # newest first, without merges
    shares: list[Contribution]
    writers: dict[str, Counter[str]]  # commit -> session -> lines


@remembered(2)
def all_contributions(workspace: Workspace) -> Contributions:
    db = workspace.db
    sessions = {session.session_id: session for session in list_sessions(workspace)}
    commits = {
        x.sha: CommitHeadline(x.sha, x.commit_time, x.subject, x.author, added)
        for x, state, added in headlines(db)
        if state != "merge"
    }
    # A scan may be adding to the tables between these statements.
    shares = [x for x in contributions(db) if x.session_id in sessions and x.sha in commits]
    writers: dict[str, Counter[str]] = defaultdict(Counter)
    for share in shares:
        writers[share.sha][share.session_id] += share.lines
    return Contributions(sessions, commits, shares, dict(writers))


def seconds(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp())
