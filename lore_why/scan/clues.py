"""What a session's events reveal about the repository that each of its folders belongs to."""

import hashlib
import math
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from lore_parsers.agent import Source
from lore_parsers.events import CommitMade, Edit, Event, Place
from lore_parsers.registry import load_agent
from lore_parsers.syntax.shell.later_runs import with_later_runs
from lore_why.store.clues import Clue

_COMMITS_PER_PLACE = 5
_COMMIT_SECONDS = 120  # that a `git commit` with slow hooks may take
_MOUNT_DEPTH = 3
_MOUNT_NAMES = {"app", "code", "html", "project", "repo", "src", "work", "workdir", "workspace"}
_TELLING_LINE = 24
_BLOCK_BYTES = 4 << 20
_OVERLAP_BYTES = 4096


def clues_in(events: Iterable[Event]) -> set[Clue]:
    return {clue for event in events for clue in _clues(event) if clue.directory}


def is_shared_folder(folder: str) -> bool:
    """Whether many projects are found there in turn, as at the place where containers mount one."""
    parts = folder.split("/")[1:]
    if not folder.startswith("/") or folder.startswith(os.path.expanduser("~/")):
        return False
    return len(parts) == 1 or (len(parts) <= _MOUNT_DEPTH and parts[-1] in _MOUNT_NAMES)


def line_digests(lines: Iterable[str]) -> set[str]:
    return {digest(text) for line in lines if len(text := line.strip()) >= _TELLING_LINE}


def remote_name(url: str) -> str:
    """One spelling for a repository's HTTPS and SSH addresses, without credentials."""
    name = re.sub(r"^(\w[\w+.-]*://)?([^/]*@)?", "", url.strip())
    name = re.sub(r":(\d+/)?", "/", name, count=1)
    return name.rstrip("/").removesuffix(".git").lower()


def digest(text: str) -> str:
    """Another project's commit subjects, branches and remotes are not ours to store."""
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()


def _clues(event: Event) -> Iterator[Clue]:
    if isinstance(event, Edit):
        folder, name = (event.path, "") if event.anywhere else posixpath.split(event.path)
        yield Clue(folder, "edit", name)
    elif isinstance(event, CommitMade):
        seconds = math.ceil(event.time - event.started) if event.started else _COMMIT_SECONDS
        yield Clue(event.directory, "made", f"{digest(event.subject)} {seconds}", event.time)
        if event.sha:
            yield Clue(event.directory, "commit", event.sha)
    elif isinstance(event, Place):
        yield Clue(event.directory, "place", "")
        yield from (Clue(event.directory, "commit", x) for x in event.commits[:_COMMITS_PER_PLACE])
        names = {"remote": remote_name(event.remote), "branch": event.branch}
        yield from (Clue(event.directory, kind, digest(x)) for kind, x in names.items() if x)
        if event.worktree_of:
            yield Clue(event.directory, "worktree", event.worktree_of)


@dataclass(slots=True)
class SurveyJob:
    session_id: str
    sources: list[Source]
    # Set where the session began in another repository. It can then have touched this one only
    # by naming it, and a search for these words is much quicker than parsing.
    names: list[bytes] | None


def survey(job: SurveyJob) -> set[Clue]:
    """A worker's job: look at a session that began elsewhere for signs that it worked here."""
    clues: set[Clue] = set()
    for source in job.sources:
        with suppress(Exception):  # another project's trouble is not this scan's
            if job.names is None or _may_mention(source.path, job.names):
                agent = load_agent(source.agent)
                events = with_later_runs(
                    agent.parse(agent.read(source, "").records, job.session_id)
                )
                clues |= clues_in(events) | set(_lines_written(events))
    return clues


def _lines_written(events: list[Event]) -> Iterator[Clue]:
    """Each edit's longest line, where the folder alone cannot tell whose the file is."""
    for edit in (event for event in events if isinstance(event, Edit)):
        parts = edit.path.split("/")
        if any(is_shared_folder("/".join(parts[:n])) for n in range(2, _MOUNT_DEPTH + 2)):
            longest = max((x for hunk in edit.hunks for x in hunk.added), key=len, default="")
            folder, name = posixpath.split(edit.path)
            yield from (Clue(folder, "wrote", f"{x} {name}") for x in line_digests([longest]))


def _may_mention(path: str, names: list[bytes]) -> bool:
    if not path.endswith(".jsonl"):
        return True
    with open(path, "rb") as file:
        tail = b""
        while block := file.read(_BLOCK_BYTES):
            seam = tail + block[:_OVERLAP_BYTES]
            if any(name in block or name in seam for name in names):
                return True
            tail = block[-_OVERLAP_BYTES:]
    return False
