"""Where Claude Code keeps transcripts, and which session each belongs to."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lore_parsers.agent import Origin, Record, Source, UnreadableError
from lore_parsers.claude_code.identity import is_blank
from lore_parsers.jsonl import file_source, read_jsonl
from lore_parsers.paths import resolve

AGENT = "claude-code"

_CONFIG_FOLDERS = (".claude", ".config/claude")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PROJECT_FOLDER = re.compile(r"-|[A-Za-z]--")  # how an encoded absolute path begins
_EXTENSIONS = (".jsonl", ".jsonl.zst")
# Requests that the CLI makes for itself are filed like subagents.
_HOUSEKEEPING = ("agent-acompact-", "agent-aprompt_suggestion-")
_NO_TRANSCRIPTS = frozenset({".git", "memory", "model-calls", "node_modules", "tool-results"})
_MAX_DEPTH = 8


def default_locations(env: Mapping[str, str], home: Path) -> list[Path]:
    """All of them: setting CLAUDE_CONFIG_DIR leaves earlier sessions where they were."""
    folders = [home / name for name in _CONFIG_FOLDERS]
    if xdg := env.get("XDG_CONFIG_HOME"):
        folders.append(Path(xdg, "claude"))
    if chosen := env.get("CLAUDE_CONFIG_DIR"):
        folders.insert(0, home / chosen[2:] if chosen.startswith("~/") else Path(chosen))
    return [folder / "projects" for folder in dict.fromkeys(folders)]


def discover(location: Path) -> Iterator[Source]:
    if location.is_file():
        if _is_transcript(location.name, location.parent.name):
            yield _source(str(location))
        return
    inside_home = [location / name / "projects" for name in _CONFIG_FOLDERS]
    failures: list[OSError] = []
    for root in [folder for folder in inside_home if folder.is_dir()] or [location]:
        yield from map(_source, _walk(str(root), _MAX_DEPTH, failures))
    if failures:  # only now, so that one closed folder hides no other
        raise UnreadableError(f"cannot list {failures[0].filename}: {failures[0].strerror}")


def origin(source: Source) -> Origin | None:
    named = source.name.partition("/")[0]
    found = None
    for row in read_jsonl(source.path).records:
        session, directory = row.get("sessionId"), row.get("cwd")
        if row.get("type") not in ("user", "assistant") or not isinstance(directory, str):
            continue
        if found is None and _is_warmup(row):
            return None
        if not isinstance(session, str) or is_blank(session):
            session = named
        found = Origin(session, found.directory if found else resolve(directory))
        # A file can open with rows copied from the session that it continues.
        if session == named or not _UUID.fullmatch(source.name):
            break
    return found


def _is_warmup(row: Record) -> bool:
    match row:
        case {"isSidechain": True, "agentId": _, "message": {"content": content}}:
            return content in ("Warmup", [{"type": "text", "text": "Warmup"}])
    return False


def _walk(folder: str, depth: int, failures: list[OSError]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        failures.append(error)
        return
    folder_name = os.path.basename(folder)
    for entry in entries:
        if _is_transcript(entry.name, folder_name):
            yield entry.path
        elif depth and entry.name not in _NO_TRANSCRIPTS and os.path.isdir(entry):
            yield from _walk(entry.path, depth - 1, failures)


def _is_transcript(name: str, folder_name: str) -> bool:
    if not name.endswith(_EXTENSIONS) or name.startswith(_HOUSEKEEPING):
        return False
    return bool(
        name.startswith("agent-") or _UUID.match(name) or _PROJECT_FOLDER.match(folder_name)
    )


def _source(path: str) -> Source:
    folder, name = os.path.split(path)
    name = name.removesuffix(".zst").removesuffix(".jsonl")
    # Older subagent ids are short, and unique only within their session.
    session_folder, nested, _ = (folder + os.sep).rpartition(f"{os.sep}subagents{os.sep}")
    if nested and name.startswith("agent-"):
        name = f"{os.path.basename(session_folder)}/{name}"
    return file_source(AGENT, path, name)
