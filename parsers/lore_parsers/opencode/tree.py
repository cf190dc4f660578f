"""Reads the store of older versions: one JSON file for each session, message and part."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers import paths
from lore_parsers.agent import Origin, Record, Source
from lore_parsers.discovery import newest_file
from lore_parsers.jsonl import decode
from lore_parsers.opencode.rows import moment, row

_MAX_DEPTH = 16
_MESSAGE_BYTES = 10_000


def holds(source: Source) -> bool:
    return source.path.endswith(".json")


def sources(storage: Path, agent: str) -> Iterator[Source]:
    for file in sorted(storage.glob("session/*/ses*.json")):
        messages = _files(storage / "message" / file.stem)
        # A step rewrites its message when it ends, so only the last one's parts can be newer.
        last_parts = _files(storage / "part" / messages[-1].stem) if messages else []
        files = [file, *messages, *last_parts]
        stamp = f"{len(files)}:{sum(map(_changed, files))}"
        size = len(messages) * _MESSAGE_BYTES
        yield Source(agent, str(file), file.stem, stamp, size, newest_file(file))


def origin(source: Source) -> Origin | None:
    file = Path(source.path)
    session = _load(file, Counter())
    if not (session and source.size):
        return None
    top, above = source.name, session
    for _ in range(_MAX_DEPTH):
        if not above.get("parentID"):
            break
        top = str(above["parentID"])
        above = _load(file.parent / os.path.basename(f"{top}.json"), Counter())
    return Origin(top, paths.resolve(str(session.get("directory", ""))))


def rows(source: Source, problems: Counter[str]) -> Iterator[Record]:
    storage = Path(source.path).parents[2]
    yield row("session", source.name, _load(Path(source.path), problems))
    messages = {f.stem: _load(f, problems) for f in _files(storage / "message" / source.name)}
    for message_id, message in sorted(messages.items(), key=lambda m: moment(m[1], "created")):
        yield row("message", message_id, message)
        for file in _files(storage / "part" / message_id):
            if part := _load(file, problems):
                yield row("part", file.stem, part, message_id)


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"))


def _changed(file: Path) -> int:
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns + status.st_size
    return 0


def _load(file: Path, problems: Counter[str]) -> Record:
    try:
        data = file.read_bytes()
    except (FileNotFoundError, ValueError):
        return {}
    # Salvage could mistake an object inside a cut document for the document.
    damage: Counter[str] = Counter()
    records = decode(data, damage)
    problems.update(damage)
    return records[0] if records and not damage else {}
