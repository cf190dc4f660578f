"""Finds and reads sessions in either store, for OpenCode or for Kilo, which is built on it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers.agent import Origin, Reading, Record, Source, UnreadableError
from lore_parsers.discovery import newest_file
from lore_parsers.opencode import database, tree
from lore_parsers.opencode.bulk import trim
from lore_parsers.records import SHAPE_ERRORS
from lore_parsers.sqlite import connect, is_sqlite, last_talk, tables

_DATA_FOLDERS = (".local/share/{}", "share/{}", "{}", ".")
_AGENTS = ("kilo", "opencode")


def last_used(location: Path, agent: str = "opencode") -> float:
    databases = [location] if location.is_file() else _databases(location, agent)
    return max([newest_file(location / "storage", "session/*/*"), *map(last_talk, databases)])


def discover(location: Path, agent: str = "opencode") -> Iterator[Source]:
    """A session that was imported into a database is read from there."""
    seen: set[str] = set()
    for source in _sources(location, agent):
        if source.name not in seen:
            seen.add(source.name)
            yield source


def origin(source: Source) -> Origin | None:
    return tree.origin(source) if tree.holds(source) else database.origin(source)


def read(source: Source, cursor: str) -> Reading:
    """Always from the start, since rows change in place."""
    reading = Reading(iter(()))
    store = tree if tree.holds(source) else database
    reading.records = _trimmed(store.rows(source, reading.problems))
    return reading


def _sources(location: Path, agent: str) -> Iterator[Source]:
    if location.is_file():
        if is_sqlite(location) and (_named_owner(location) or _maker(location)) == agent:
            yield from database.sources(location, agent)
        return
    folders = [location / name.format(agent) for name in _DATA_FOLDERS]
    failure = None
    for path in [path for folder in folders for path in _databases(folder, agent)]:
        try:
            yield from database.sources(path, agent)
        except UnreadableError as error:
            failure = error
    if failure:
        raise failure  # before the tree, whose sessions may be stale copies of those unread
    for storage in [*(folder / "storage" for folder in folders), location]:
        is_kilos = storage.parent.name == "kilo"
        if is_kilos == (agent == "kilo"):
            yield from tree.sources(storage, agent)


def _databases(folder: Path, agent: str) -> list[Path]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    found = [
        name for name in names if name.endswith(".db") and _named_owner(folder / name) == agent
    ]
    return [folder / name for name in sorted(found, key=lambda name: (len(name), name))]


def _named_owner(path: Path) -> str:
    """Some of Kilo's builds kept OpenCode's name for the file, in Kilo's folder."""
    named = next(filter(path.name.startswith, _AGENTS), "")
    return "kilo" if named and path.parent.name == "kilo" else named


def _maker(path: Path) -> str:
    """Of a database that the user has named."""
    with connect(path) as db:
        has_own_table = any(name.startswith("kilo_") for name in tables(db))
    return "kilo" if has_own_table or path.parent.name == "kilo" else "opencode"


def _trimmed(rows: Iterator[Record]) -> Iterator[Record]:
    for row in rows:
        with suppress(*SHAPE_ERRORS):  # a shape we don't know is archived as it is
            trim(row["table"], row["data"])
        yield row
