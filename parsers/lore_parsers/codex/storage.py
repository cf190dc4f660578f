"""Finds and reads rollouts."""

import glob
import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import orjson

from lore_parsers.agent import Origin, Reading, Record, Source, UnreadableError
from lore_parsers.codex.bulk import trim
from lore_parsers.codex.dialects import RolloutHeader, call_id, read_header, text_of, unwrap
from lore_parsers.codex.prompts import announced_directory, is_injected
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.jsonl import file_source, read_jsonl
from lore_parsers.records import SHAPE_ERRORS, append_unseen

_FOLDERS = ("sessions", "archived_sessions")
_NOT_SEARCHED = ("worktrees",)
_TAG_CHARS = 60
_OPENING_RECORDS = 20
_THREAD_IN_NAME = slice(len("rollout-2000-01-01T00-00-00-"), None)
_MAX_DEPTH = 16


def discover(location: Path) -> Iterator[Source]:
    found: dict[str, str] = {}
    problems: list[UnreadableError] = []
    # A plain file wins over its compressed twin, which Codex may still be writing.
    for path in sorted(_files(location, problems), key=lambda path: (path.endswith(".zst"), path)):
        if name := _rollout_name(path):
            found.setdefault(name, path)
    yield from (file_source("codex", path, name) for name, path in found.items())
    if problems:
        raise problems[0]


def last_used(location: Path) -> float:
    return newest_file(location, "sessions/**/*", "history.jsonl")


def origin(source: Source) -> Origin | None:
    header = _header(source.path)
    return Origin(_top_thread(header, source.path), header.directory) if header else None


def read(source: Source, cursor: str) -> Reading:
    return read_jsonl(source.path, cursor, trim)


def merge(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    """`codex migrate-rollouts` restates a file in another dialect, where only content is equal."""
    kept, fresh = iter(kept), iter(fresh)
    old, new = list(islice(kept, 1)), list(islice(fresh, 1))
    migrated = len({"ordinal" in record for record in old + new}) > 1
    identity = _content if migrated else _timed_content
    return append_unseen(chain(old, kept), chain(new, fresh), identity)


def _files(location: Path, problems: list[UnreadableError]) -> Iterator[str]:
    usual = [location / name for name in _FOLDERS if (location / name).is_dir()]
    for top in usual or [location]:
        try:
            yield from files_in(top, "codex", lambda _, name: _rollout_name(name), _NOT_SEARCHED)
        except UnreadableError as error:
            problems.append(error)


def _rollout_name(path: str) -> str:
    name = os.path.basename(path).removesuffix(".zst")
    is_rollout = name.startswith("rollout-") and name.endswith(".jsonl")
    return name.removesuffix(".jsonl") if is_rollout else ""


def _header(path: str) -> RolloutHeader | None:
    """Without a header that names its folder, the file's name and first turn stand in."""
    header = None
    for record in islice(read_jsonl(path).records, _OPENING_RECORDS):
        with suppress(*SHAPE_ERRORS):
            kind, body = unwrap(record)
            if header is None and kind == "session_meta":
                header = read_header(body)
            header = header or RolloutHeader(_rollout_name(path)[_THREAD_IN_NAME].partition("_")[0])
            if directory := header.directory or announced_directory(kind, body):
                return replace(header, directory=directory) if header.thread else None
    return None


def _top_thread(header: RolloutHeader, path: str) -> str:
    for _ in range(_MAX_DEPTH):
        if header.top or header.depth < 2 or not (parent := _find_thread(header.parent, path)):
            break
        header = parent
    return header.top or header.parent or header.thread


def _find_thread(thread: str, beside: str) -> RolloutHeader | None:
    path = Path(beside)
    home = next((folder.parent for folder in path.parents if folder.name in _FOLDERS), None)
    folders = [path.parent]
    if home:
        folders += [home / "archived_sessions", *home.glob("sessions/*/*/*")]
    pattern = f"rollout-*-{glob.escape(thread)}.jsonl*"
    found = next((file for folder in folders for file in folder.glob(pattern)), None)
    return _header(str(found)) if found else None


def _timed_content(record: Record) -> Hashable:
    return str(record.get("timestamp")), _content(record)


def _content(record: Record) -> Hashable:
    try:
        kind, body = unwrap(record)
        if kind.endswith("message"):
            text = text_of(body)  # how much of injected text is kept depends on lore's version
            return kind, text[:_TAG_CHARS].partition("\n")[0] if is_injected(text) else text
        if kind == "session_meta" or kind.startswith("model.") or kind.endswith("_end"):
            return kind, call_id(body)
    except SHAPE_ERRORS:
        return orjson.dumps(record)
    return kind, orjson.dumps(body, option=orjson.OPT_SORT_KEYS)
