"""Cursor's transcripts, which name neither their folder nor the time of any call.

Only the archive's records last, so each line is kept with what the disk shows of both.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers import jsonl, tools
from lore_parsers.agent import Origin, Reading, Record, Source
from lore_parsers.editors import is_absolute
from lore_parsers.paths import resolve
from lore_parsers.records import SHAPE_ERRORS, text_of
from lore_parsers.syntax.patch import patch_edits

_PLACES = (*tools.PATHS, *tools.FOLDERS, "target_directory")
# What Cursor puts before the user's words: the time, attached files, rules.
_PREAMBLE = re.compile(r"\s*(?:\[Image\]|<(?!user_query>)(\w+)[^>\n]*>(.*?)</\1>)", re.DOTALL)
_QUERY = re.compile(r"<user_query>(.*)</user_query>", re.DOTALL)


def source(path: Path) -> Source:
    return jsonl.file_source("cursor", str(path), path.stem)


def origin(source: Source) -> Origin | None:
    path = Path(source.path)
    if "message" not in jsonl.first_record(source.path, "role"):
        return None
    return Origin(path.parent.parent.name if _is_subagent(path) else path.stem, _folder(path))


def read(source: Source, cursor: str) -> Reading:
    path = Path(source.path)
    status = path.stat()
    # Linux does not say when a file was made, but a folder of its own last changed then.
    has_folder = path.parent.name != "agent-transcripts"
    born = getattr(status, "st_birthtime", status.st_ctime)
    created = min(born, status.st_mtime, *[path.parent.stat().st_mtime] * has_folder)
    file = {
        "created": created,
        "modified": status.st_mtime,
        "thread": path.stem * _is_subagent(path),
    }
    context = {"cwd": _folder(path), "file": file}
    reading = jsonl.read_jsonl(source.path, cursor, _trim)
    reading.records = (context | line for line in reading.records)
    return reading


def _is_subagent(path: Path) -> bool:
    return path.parent.name == "subagents"


def _trim(line: Record) -> Record:
    if line.get("role") != "user":
        return line
    text, start, stamp = text_of(line["message"]["content"]), 0, ""
    while part := _PREAMBLE.match(text, start):
        start, stamp = part.end(), part[2] if part[1] == "timestamp" else stamp
    query = _QUERY.search(text, start)
    words = query[1] if query else text[start:]
    return {"role": "user", "timestamp": stamp, "message": {"content": words.strip()}}


def _folder(path: Path) -> str:
    """The one folder, named in a call or on disk, that Cursor would give the project's name."""
    projects = (x.parent.name for x in path.parents if x.name == "agent-transcripts")
    name = _encoded(next(projects, ""))
    fitting: set[str] = set()
    for line in jsonl.read_jsonl(str(path)).records if name else ():
        with suppress(*SHAPE_ERRORS):
            fitting |= {x for named in _paths(line) for x in _above(named) if _encoded(x) == name}
        if fitting:
            break
    if name and not fitting:
        drive, _, rest = name.partition("-")
        fitting = set(_on_disk(f"{drive}:/", rest) if os.name == "nt" else _on_disk("/", name))
    if len(fitting) > 1:
        fitting = {x for x in fitting if os.path.exists(f"{x}/.git")}
    return fitting.pop() if len(fitting) == 1 else ""


def _encoded(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _paths(line: Record) -> Iterator[str]:
    for call in (x for x in line["message"]["content"] if x["type"] == "tool_use"):
        given = call["input"]
        patch = given if isinstance(given, str) else tools.first_text(given, tools.PATCHES)
        yield from (edit.path for edit in patch_edits(patch or "", "", ""))
        yield resolve(tools.first_text(given, _PLACES) or "")


def _above(path: str) -> Iterator[str]:
    while is_absolute(path) and (parent := posixpath.dirname(path)) != path:
        yield path
        path = parent


def _on_disk(folder: str, rest: str) -> Iterator[str]:
    with suppress(OSError):
        for entry in os.listdir(folder):
            name, below = _encoded(entry), os.path.join(folder, entry)
            if name == rest and os.path.isdir(below):
                yield resolve(below)
            elif name and rest.startswith(f"{name}-"):
                yield from _on_disk(below, rest[len(name) + 1 :])
