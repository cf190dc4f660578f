"""Where Claude Code keeps transcripts, and which session each belongs to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lore_parsers.agent import Origin, Record, Source
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.jsonl import file_source, read_jsonl
from lore_parsers.paths import resolve
from lore_parsers.records import is_blank

AGENT = "claude-code"

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PROJECT_FOLDER = re.compile(r"-|[A-Za-z]--")  # how an encoded absolute path begins
_EXTENSIONS = (".jsonl", ".jsonl.zst")
# Requests that the CLI makes for itself are filed like subagents.
_HOUSEKEEPING = ("agent-acompact-", "agent-aprompt_suggestion-")
_NO_TRANSCRIPTS = ("memory", "model-calls", "tool-results")
# Cursor and VS Code name their chats by UUID too.
_EDITORS = ("agent-transcripts", "workspaceStorage", "globalStorage", "chatSessions")


def discover(location: Path) -> Iterator[Source]:
    return map(_source, files_in(location, AGENT, _is_transcript, _NO_TRANSCRIPTS + _EDITORS))


def last_used(location: Path) -> float:
    return newest_file(location, "*/*")


def origin(source: Source) -> Origin | None:
    named = source.name.partition("/")[0]
    found = None
    for row in read_jsonl(source.path).records:
        session, directory = row.get("sessionId"), row.get("cwd")
        if row.get("type") not in ("user", "assistant") or not isinstance(directory, str):
            continue
        if found is None and _is_foreign_or_warmup(row):
            return None
        if not isinstance(session, str) or is_blank(session):
            session = named
        found = Origin(session, found.directory if found else resolve(directory))
        # A file can open with rows copied from the session that it continues.
        if session == named or not _UUID.fullmatch(source.name):
            break
    return found


def _is_foreign_or_warmup(row: Record) -> bool:
    match row:
        case {"message": {"parts": _}}:  # Qwen Code's rows are otherwise alike
            return True
        case {"isSidechain": True, "agentId": _, "message": {"content": content}}:
            return content in ("Warmup", [{"type": "text", "text": "Warmup"}])
    return False


def _is_transcript(folder: str, name: str) -> bool:
    if not name.endswith(_EXTENSIONS) or name.startswith(_HOUSEKEEPING):
        return False
    in_project = _PROJECT_FOLDER.match(os.path.basename(folder))
    return bool(name.startswith("agent-") or _UUID.match(name) or in_project)


def _source(path: str) -> Source:
    folder, name = os.path.split(path)
    name = name.removesuffix(".zst").removesuffix(".jsonl")
    # Older subagent ids are short, and unique only within their session.
    session_folder, nested, _ = (folder + os.sep).rpartition(f"{os.sep}subagents{os.sep}")
    if nested and name.startswith("agent-"):
        name = f"{os.path.basename(session_folder)}/{name}"
    return file_source(AGENT, path, name)
