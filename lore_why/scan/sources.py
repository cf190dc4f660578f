"""Finds the agents' transcripts, and remembers what became of each."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lore_parsers.agent import Source, UnreadableError
from lore_parsers.discovery import default_locations
from lore_parsers.events import Message, Skipped
from lore_parsers.registry import AGENTS, display_name, load_agent
from lore_why.errors import LoreError
from lore_why.scan.archiving import describe
from lore_why.store.sources import (
    ARCHIVED,
    EMPTY,
    UNREADABLE,
    SourceKey,
    SourceRow,
    known_sources,
    put_sources,
    remove_sources,
)
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time

_SLACK = 3600  # seconds by which an agent's other files may follow its transcript


@dataclass(slots=True)
class Transcript:
    """An agent's file, and what the last look at it showed. No state means that it needs a look."""

    source: Source
    session_id: str = ""
    directory: str = ""
    state: str = ""
    problem: str = ""


@dataclass(slots=True)
class UnreadStore:
    """An agent was in use well after the last conversation that lore can read."""

    agent: str
    path: str
    used: str
    read: str | None

    def __str__(self) -> str:
        since = f"after {self.read[:10]}" if self.read else "in it"
        return (
            f"{display_name(self.agent)} wrote to {self.path} on {self.used[:10]}, but lore can "
            f"read no conversation {since}; its format may be newer than this lore"
        )


class Glance(NamedTuple):
    changed: int  # transcripts that a scan would open, but for those known to be another project's
    unread: list[UnreadStore]


def look_around(workspace: Workspace, folders: Sequence[Path]) -> list[Transcript]:
    """Every transcript there is now. Only those that changed are opened."""
    db = workspace.db
    known = known_sources(db)
    found = {_key(seen.source): seen for seen in _discover(workspace, folders)}
    settled = []
    for key, seen in found.items():
        row = known.get(key)
        if row and row.stamp == seen.source.stamp and row.state != UNREADABLE:
            seen.session_id, seen.directory, seen.state = row.session_id, row.directory, row.state
            continue
        if not seen.state:
            _place(seen)
        if seen.state:
            settled.append(seen)
    if settled or known.keys() - found.keys():
        with transaction(db):
            remove_sources(db, known.keys() - found.keys())
            remember(db, settled)
    return list(found.values())


def has_transcripts(workspace: Workspace) -> bool:
    """Of any project. It leaves no trace in the repository."""
    return any(_discover(workspace, ()))


def glance(workspace: Workspace) -> Glance:
    """It leaves the index as it is."""
    known, changed = known_sources(workspace.db), 0
    read: dict[str, float] = defaultdict(float)
    silent: dict[str, list[Source]] = defaultdict(list)
    for source in (seen.source for seen in _discover(workspace, ())):
        row = known.get(_key(source))
        changed += row.stamp != source.stamp and row.state in (ARCHIVED, EMPTY) if row else True
        if row and row.stamp == source.stamp and row.state == EMPTY:
            silent[source.agent].append(source)
        else:  # one that cannot be opened is reported by itself
            read[source.agent] = max(read[source.agent], source.changed)
    unread = []
    for agent, stores in _stores(workspace).items():
        for store in stores:
            with suppress(UnreadableError, OSError):
                used = load_agent(agent).last_used(store)
                recent = (x for x in silent[agent] if x.changed > used - _SLACK)
                if used > read[agent] + _SLACK and not any(map(_is_only_a_launch, recent)):
                    unread.append(
                        UnreadStore(
                            agent,
                            str(store),
                            iso_time(used),
                            iso_time(read[agent]) if read[agent] else None,
                        )
                    )
    return Glance(changed, unread)


def _is_only_a_launch(source: Source) -> bool:
    """Whether a transcript is well understood, and nothing was said in it."""
    agent = load_agent(source.agent)
    reading = agent.read(source, "")
    events = agent.parse(reading.records, "")
    return not any(isinstance(x, Message | Skipped) for x in events) and not reading.problems


def agent_still_has(workspace: Workspace, agent: str, session_id: str) -> bool:
    """Whether the main transcript is where the agent looks, and not only in a copy."""
    # A file is named for its session, or in one case for the start of the id.
    own = re.compile(f"(?:{re.escape(session_id)}|-{re.escape(session_id[:8])}\\.)[^/]*$")
    for store in _stores(workspace)[agent]:
        with suppress(UnreadableError, OSError):
            if any(own.search(source.name) for source in load_agent(agent).discover(store)):
                return True
    return False


def remember(db: sqlite3.Connection, sources: Iterable[Transcript]) -> None:
    rows = (
        (_key(s.source), SourceRow(s.source.stamp, s.session_id, s.directory, s.state, s.problem))
        for s in sources
    )
    put_sources(db, rows)


def _key(source: Source) -> SourceKey:
    path, name = (
        x.encode("utf-8", "backslashreplace").decode() for x in (source.path, source.name)
    )
    return source.agent, path, name


def _discover(workspace: Workspace, folders: Sequence[Path]) -> Iterator[Transcript]:
    for folder in folders:
        if not folder.exists():
            raise LoreError(
                f"{folder} does not exist; name a folder that holds transcripts.", "not-found"
            )
    settings = workspace.user_settings
    listed = [
        settings.path.parent / os.path.expanduser(x)
        for x in settings.strings("transcripts.folders")
    ]
    for folder in listed:
        if not folder.exists():
            yield Transcript(
                Source("", str(folder), "", "", 0), state=UNREADABLE, problem="no such folder"
            )
    extra = [folder.resolve() for folder in (*listed, *folders)]
    for name, stores in _stores(workspace).items():
        for location in dict.fromkeys([*stores, *extra]):
            try:
                yield from map(Transcript, load_agent(name).discover(location))
            except (UnreadableError, OSError) as error:
                whole = Source(name, str(location), "", "", 0)
                yield Transcript(whole, state=UNREADABLE, problem=describe(error))


def _stores(workspace: Workspace) -> dict[str, list[Path]]:
    """Those that exist, so that an agent which is not installed costs nothing."""
    around = os.environ, Path.home(), [each.root for each in workspace.repo.worktrees()]
    return {x: list(filter(os.path.lexists, default_locations(x, *around))) for x in AGENTS}


def _place(seen: Transcript) -> None:
    try:
        origin = load_agent(seen.source.agent).origin(seen.source)
    except Exception as error:
        seen.state, seen.problem = UNREADABLE, describe(error)
        return
    if origin:
        seen.session_id, seen.directory = origin.session_id, origin.directory
    else:
        seen.state = EMPTY
