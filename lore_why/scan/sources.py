"""Finds the agents' transcripts, and remembers what became of each."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lore_parsers.agent import Source, UnreadableError
from lore_parsers.discovery import default_locations
from lore_parsers.registry import AGENTS, load_agent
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


@dataclass(slots=True)
class Transcript:
    """An agent's file, and what the last look at it showed. No state means that it needs a look."""

    source: Source
    session_id: str = ""
    directory: str = ""
    state: str = ""
    problem: str = ""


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


def changed_transcripts(workspace: Workspace) -> int:
    """How many a scan would open, leaving out those known to be another project's."""
    known = known_sources(workspace.db)
    found = ((known.get(_key(seen.source)), seen) for seen in _discover(workspace, ()))
    return sum(
        row.stamp != seen.source.stamp and row.state in (ARCHIVED, EMPTY) if row else True
        for row, seen in found
    )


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
