"""Commits under the sessions that wrote them."""

import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

from lore_why.browse.caching import cached_per_scan
from lore_why.browse.contributions import Contributions, all_contributions, mapped_files, seconds
from lore_why.browse.paging import Paged, after, page_of
from lore_why.git.history import reachable
from lore_why.queries.commits import Commit, is_merge
from lore_why.queries.credit import Request
from lore_why.queries.gate import known_commit
from lore_why.queries.sessions import (
    Session,
    Turn,
    commit_story,
    conversation,
    get_session,
    require_session,
)
from lore_why.store.attributions import edits_behind
from lore_why.store.commits import Headline
from lore_why.store.edits import edit_facts
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_MOST_COMMITS = 200
_MOST_FILES = 4


@dataclass(slots=True)
class CommitRow:
    sha: str
    subject: str
    author: str
    date: str
    added: int
    lines: int  # of those added, how many the chapter's session wrote
    in_head: bool
    authored: str  # the date that `why` gives, which a rebase leaves as it was


@dataclass(slots=True)
class Chapter:
    """A session with its commits or, without a session, a day's commits that none wrote."""

    session: Session | None
    date: str
    commits: list[CommitRow]
    commit_count: int
    files: list[str]  # where the session wrote most


@dataclass(slots=True)
class SessionTurns:
    session: Session
    turns: list[int]


@dataclass(slots=True)
class CommitDetail:
    commit: Commit
    requests: list[Request]
    sources: list[SessionTurns]  # the turns that wrote or made it
    merge: bool


def story(workspace: Workspace, until: int | None, offset: int, limit: int) -> Paged[Chapter]:
    """The latest first. A commit that two sessions wrote is under both."""
    written, cutoff = all_contributions(workspace), math.inf if until is None else until
    groups: dict[str | tuple[int, ...], list[Headline]] = defaultdict(list)
    for commit in written.commits.values():
        if commit.time <= cutoff:
            for key in written.writers.get(commit.sha) or [_day(commit.time)]:
                groups[key].append(commit)
    moments = {
        key: _when(written, key, commits) if isinstance(key, str) else commits[0].time
        for key, commits in groups.items()
    }
    for session_id, session in written.sessions.items():
        if session_id not in moments and (started := seconds(session.started)) <= cutoff:
            moments[session_id] = started
    page = page_of(sorted(moments, key=lambda key: -moments[key]), offset, limit)
    in_head = _history(workspace, workspace.repo.commit_id())
    chapters = [
        _chapter(written, key if isinstance(key, str) else "", moments[key], groups[key], in_head)
        for key in page.items
    ]
    return Paged(chapters, page.total, page.next_offset)


def session_chapter(workspace: Workspace, name: str) -> Chapter:
    session_id, written = require_session(workspace, name), all_contributions(workspace)
    commits = [c for c in written.commits.values() if session_id in written.writers.get(c.sha, ())]
    moment = _when(written, session_id, commits)
    in_head = _history(workspace, workspace.repo.commit_id())
    return _chapter(written, session_id, moment, commits, in_head)


def session_turns(workspace: Workspace, name: str, offset: int, limit: int) -> Paged[Turn]:
    """The offset is a turn's number. Turn 0 is whatever precedes the first prompt."""
    turns = conversation(workspace, name).turns
    chosen = [turn for turn in turns if offset <= turn.number < offset + limit]
    last = turns[-1].number if turns else 0
    return Paged(chosen, last, after(offset + limit, last + 1))


def commit_detail(workspace: Workspace, revision: str) -> CommitDetail:
    found = commit_story(workspace, known_commit(workspace, revision))
    sources = [
        SessionTurns(c.session, [turn.number for turn in c.turns]) for c in found.conversations
    ]
    return CommitDetail(
        found.commit, found.requests, sources, is_merge(workspace, found.commit.sha)
    )


def turns_writing(workspace: Workspace, name: str, path: str) -> SessionTurns:
    """Those that wrote lines of a file, also under an earlier name or before they were moved."""
    db, session_id = workspace.db, require_session(workspace, name)
    head = workspace.repo.commit_id()
    mapped = mapped_files(workspace, head).get(path) if head else None
    spans = mapped.spans if mapped else []
    edits = {x.writer.edit_id for x in spans if x.writer and x.writer.session_id == session_id}
    edits.update(edits_behind(db, session_id, {path, *(span.blamed.path for span in spans)}))
    turns = sorted({edit_facts(db, edit_id).turn for edit_id in edits})
    return SessionTurns(get_session(db, session_id), turns)


def _when(written: Contributions, session_id: str, commits: list[Headline]) -> int:
    """By when half of its lines were committed, or its end if that is sooner.

    So neither a few lines that land months later nor a late merge moves a session's work.
    """
    session = written.sessions[session_id]
    sizes = [written.writers[commit.sha][session_id] for commit in commits]
    half = sum(sizes) / 2
    later = zip(commits, accumulate(sizes), strict=True)
    middle = next((x.time for x, size in later if size >= half), seconds(session.started))
    return min(middle, seconds(session.ended) or middle)


def _chapter(
    written: Contributions,
    session_id: str,
    moment: int,
    commits: list[Headline],
    in_head: frozenset[str],
) -> Chapter:
    rows = [
        CommitRow(
            sha=commit.sha,
            subject=commit.subject,
            author=commit.author,
            date=iso_time(commit.time),
            added=commit.added,
            lines=written.writers[commit.sha][session_id] if session_id else 0,
            in_head=commit.sha in in_head,
            authored=iso_time(commit.authored),
        )
        for commit in commits[:_MOST_COMMITS]
    ]
    shas, files = {commit.sha for commit in commits}, Counter[str]()
    for share in written.shares if session_id and commits else ():
        if share.session_id == session_id and share.sha in shas:
            files[share.path] += share.lines
    paths = [path for path, _ in files.most_common(_MOST_FILES)]
    return Chapter(written.sessions.get(session_id), iso_time(moment), rows, len(commits), paths)


def _day(moment: int) -> tuple[int, ...]:
    return time.localtime(min(moment, 2**34))[:3]


@cached_per_scan(2)
def _history(workspace: Workspace, head: str | None) -> frozenset[str]:
    return frozenset(reachable(workspace.repo, [head]) if head else ())
