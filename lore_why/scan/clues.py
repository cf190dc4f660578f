"""What a session's events reveal about the repository that each of its folders belongs to."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore_parsers.events import CommitMade, Edit, Event, Place

_COMMITS_PER_PLACE = 5


class Clue(NamedTuple):
    directory: str
    kind: str  # place, edit, commit, made, remote, branch or worktree
    value: str
    time: float = 0.0


def clues_in(events: Iterable[Event]) -> set[Clue]:
    return {clue for event in events for clue in _clues(event) if clue.directory}


def remote_name(url: str) -> str:
    """One spelling for a repository's HTTPS and SSH addresses, without credentials."""
    name = re.sub(r"^(\w[\w+.-]*://)?([^/]*@)?", "", url.strip())
    name = re.sub(r":(\d+/)?", "/", name, count=1)
    return name.rstrip("/").removesuffix(".git").lower()


def subject_digest(subject: str) -> str:
    """Another project's commit subjects are not ours to store."""
    return hashlib.blake2b(subject.encode("utf-8", "replace"), digest_size=8).hexdigest()


def _clues(event: Event) -> Iterator[Clue]:
    if isinstance(event, Edit):
        folder, name = (event.path, "") if event.anywhere else posixpath.split(event.path)
        yield Clue(folder, "edit", name)
    elif isinstance(event, CommitMade):
        yield Clue(event.directory, "made", subject_digest(event.subject), event.time)
        if event.sha:
            yield Clue(event.directory, "commit", event.sha)
    elif isinstance(event, Place):
        yield Clue(event.directory, "place", "")
        yield from (Clue(event.directory, "commit", x) for x in event.commits[:_COMMITS_PER_PLACE])
        remote = remote_name(event.remote)
        facts = {"remote": remote, "branch": event.branch, "worktree": event.worktree_of}
        yield from (Clue(event.directory, kind, value) for kind, value in facts.items() if value)
