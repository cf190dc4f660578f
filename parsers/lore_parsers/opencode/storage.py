"""Finds and reads sessions in either store."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers.agent import Origin, Reading, Record, Source, UnreadableError
from lore_parsers.discovery import newest_file
from lore_parsers.opencode import database, tree
from lore_parsers.opencode.bulk import trim
from lore_parsers.records import SHAPE_ERRORS
from lore_parsers.sqlite import is_sqlite, last_talk

_DATA_FOLDERS = (".local/share/opencode", "share/opencode", "opencode", ".")


def last_used(location: Path) -> float:
    databases = [location] if location.is_file() else _databases(location)
    return max([newest_file(location / "storage", "session/*/*"), *map(last_talk, databases)])


def discover(location: Path) -> Iterator[Source]:
    """A session that was imported into a database is read from there."""
    seen: set[str] = set()
    for source in _sources(location):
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


def _sources(location: Path) -> Iterator[Source]:
    if location.is_file():
        if is_sqlite(location):
            yield from database.sources(location)
        return
    folders = [location / name for name in _DATA_FOLDERS]
    failure = None
    for path in [path for folder in folders for path in _databases(folder)]:
        try:
            yield from database.sources(path)
        except UnreadableError as error:
            failure = error
    if failure:
        raise failure  # before the tree, whose sessions may be stale copies of those unread
    for storage in [*(folder / "storage" for folder in folders), location]:
        yield from tree.sources(storage)


def _databases(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    found = [name for name in names if name.startswith("opencode") and name.endswith(".db")]
    return [folder / name for name in sorted(found, key=lambda name: (len(name), name))]


def _trimmed(rows: Iterator[Record]) -> Iterator[Record]:
    for row in rows:
        with suppress(*SHAPE_ERRORS):  # a shape we don't know is archived as it is
            trim(row["table"], row["data"])
        yield row
