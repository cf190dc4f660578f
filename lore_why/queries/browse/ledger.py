"""Which session wrote how much of which commit and file. The views are cut from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from lore_matcher.model import STRONG
from lore_why.queries.browse.memo import remembered
from lore_why.queries.sessions import Session, list_sessions
from lore_why.workspace import Workspace


class Entry(NamedTuple):
    sha: str
    time: int
    subject: str
    author: str
    added: int


class Share(NamedTuple):
    """The lines of one file in one commit that are strongly attributed to one session."""

    session_id: str
    sha: str
    path: str
    lines: int


@dataclass(slots=True)
class Ledger:
    sessions: dict[str, Session]
    commits: dict[str, Entry]  # newest first, without merges
    shares: list[Share]
    writers: dict[str, Counter[str]]  # commit -> session -> lines


@remembered(2)
def ledger(workspace: Workspace) -> Ledger:
    db = workspace.db
    sessions = {session.session_id: session for session in list_sessions(workspace)}
    query = """SELECT sha, commit_time, subject, author, added FROM commits
               WHERE state != 'merge' ORDER BY commit_time DESC, rowid"""
    commits = {row[0]: Entry(*row) for row in db.execute(query)}
    query = f"""SELECT session_id, sha, path, sum(last - first + 1) FROM attributions
                WHERE confidence >= {STRONG} GROUP BY sha, path, session_id"""
    # A scan may be adding to the tables between these statements.
    shares = [Share(*row) for row in db.execute(query) if row[0] in sessions and row[1] in commits]
    writers: dict[str, Counter[str]] = defaultdict(Counter)
    for share in shares:
        writers[share.sha][share.session_id] += share.lines
    return Ledger(sessions, commits, shares, dict(writers))


def seconds(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp())
