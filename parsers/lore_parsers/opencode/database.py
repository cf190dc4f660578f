"""Reads OpenCode's SQLite database, leaving it and its folder as they were."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lore_parsers import paths
from lore_parsers.agent import Origin, Record, Source
from lore_parsers.opencode.tables import Tables
from lore_parsers.sqlite import connect

_ROW_BYTES = 2000


def sources(path: Path, agent: str) -> list[Source]:
    with connect(path) as db:
        found = list(Tables(db).stamps())
    return [
        Source(agent, str(path), name, stamp, rows * _ROW_BYTES, changed)
        for name, stamp, rows, changed in found
    ]


def origin(source: Source) -> Origin | None:
    if not source.size:
        return None
    with connect(Path(source.path)) as db:
        line = Tables(db).lineage(source.name)
    if not line:
        return None
    top = line[-1].get("parentID") or line[-1]["id"]
    return Origin(str(top), paths.resolve(str(line[0].get("directory", ""))))


def rows(source: Source, problems: Counter[str]) -> Iterator[Record]:
    with connect(Path(source.path)) as db:
        yield from Tables(db).rows(source.name, problems)
