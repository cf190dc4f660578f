"""Where VS Code keeps chats, and how the log of changes to one is played back."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lore_parsers import copilot_cli, jsonl, tools
from lore_parsers.agent import Origin, Reading, Record, Source, UnreadableError
from lore_parsers.copilot_vscode.bulk import trim_request
from lore_parsers.discovery import newest_file
from lore_parsers.editors import only, stored_files, uri_path, workspace_folder
from lore_parsers.paths import resolve
from lore_parsers.records import SHAPE_ERRORS, string

AGENT = "copilot-vscode"

_CHAT = re.compile(
    r"(?:^|/)(?:(?:chatSessions|emptyWindowChatSessions)/[^/]+\.jsonl?"
    r"|(?i:github\.copilot-chat)/transcripts/[^/]+\.jsonl)$"
)
_FOLDERS = ("workspaceStorage", "chatSessions", "emptyWindowChatSessions", "GitHub.copilot-chat")
_WHOLE, _SET, _APPEND, _DELETE = range(4)
_REJECTED = 2


def discover(location: Path) -> Iterator[Source]:
    for path in stored_files(location, AGENT, _CHAT.search, (*_FOLDERS, "github.copilot-chat")):
        if path.suffix == ".json" and path.with_suffix(".jsonl").exists():
            continue  # what an earlier version left of the same chat
        source = jsonl.file_source(AGENT, str(path), path.stem)
        review = jsonl.file_source(AGENT, _review_file(path), "")
        yield replace(source, stamp=f"{source.stamp} {review.stamp}")


def last_used(location: Path) -> float:
    return newest_file(
        location, "workspaceStorage/*/chatSessions/*", "globalStorage/emptyWindowChatSessions/*"
    )


def origin(source: Source) -> Origin | None:
    path = Path(source.path)
    if _is_event_log(path):
        is_log = jsonl.first_record(source.path).get("type") == "session.start"
        return Origin(source.name, _logged_folder(path)) if is_log else None
    requests = _document(source.path, Counter(), opening=True)[1]
    return Origin(source.name, _folder(path, requests)) if requests else None


def read(source: Source, cursor: str) -> Reading:
    path = Path(source.path)
    if _is_event_log(path):
        reading = jsonl.read_jsonl(source.path, cursor, copilot_cli.trim)
        reading.records = (_placed(event, path) for event in reading.records)
        return reading
    reading = Reading(iter(()))
    reading.records = _chat_records(path, reading.problems)
    return reading


def _chat_records(path: Path, problems: Counter[str]) -> Iterator[Record]:
    document, requests = _document(str(path), problems)
    if not requests:
        return
    listed = _requests(document)
    yield only(document, "customTitle creationDate") | {
        "type": "chat",
        "id": "chat",
        "cwd": _folder(path, requests),
        "listed": [request.get("requestId") for request in listed],
        "latest": max(
            (x["timestamp"] for x in listed if type(x.get("timestamp")) is int), default=0
        ),
    }
    for request in requests:
        yield trim_request(request, problems)
    yield from _undone(path)


def _document(
    path: str, problems: Counter[str], *, opening: bool = False
) -> tuple[Record, list[Record]]:
    """The chat as it stands, and every request that the file shows, dropped since or not."""
    if path.endswith(".json"):
        document = jsonl.read_document(path)
        if document and not isinstance(document.get("requests"), list):
            problems["chat without requests"] += 1
        return document, _requests(document)
    log, document, dropped = jsonl.read_jsonl(path), Record(), list[Record]()
    for change in log.records:
        if change.get("k") == ["requests"]:
            dropped += _requests(document)
        try:
            document = _changed(document, change)
        except SHAPE_ERRORS:
            problems["change that does not fit its chat"] += 1
        if opening and _requests(document):
            break
    problems.update(log.problems)
    requests = {str(x.get("requestId") or id(x)): x for x in (*dropped, *_requests(document))}
    return document, list(requests.values())


def _changed(document: Record, change: Record) -> Record:
    kind = change["kind"]
    if kind == _WHOLE:
        return dict(change["v"])
    *way, key = change["k"]
    holder: Any = document
    for step in way:
        holder = holder[step]
    if kind == _APPEND:
        items = (holder.get(key) if isinstance(holder, dict) else holder[key]) or []
        holder[key] = items
        items[change.get("i", len(items)) :] = change.get("v") or ()
    elif kind in (_SET, _DELETE):
        holder[key] = change.get("v")
    else:
        raise ValueError(kind)
    return document


def _requests(document: Record) -> list[Record]:
    requests = document.get("requests")
    return [x for x in requests if isinstance(x, dict)] if isinstance(requests, list) else []


def _undone(path: Path) -> Iterator[Record]:
    """A chat learns of an Undo with its next request. Until then only this working state has it."""
    with suppress(OSError, UnreadableError, *SHAPE_ERRORS):
        for entry in jsonl.read_document(_review_file(path))["recentSnapshot"]["entries"]:
            if entry["state"] == _REJECTED:
                file, request = uri_path(entry["resource"]), entry["telemetryInfo"]["requestId"]
                yield {
                    "type": "undo",
                    "id": f"{request} {file}",
                    "requestId": request,
                    "path": file,
                }


def _review_file(path: Path) -> str:
    return str(path.parent.parent / "chatEditingSessions" / path.stem / "state.json")


def _folder(path: Path, requests: list[Record]) -> str:
    """Where a window has several roots, the links in a reply start from the first."""
    if folder := workspace_folder(path.parent.parent):
        return folder
    with suppress(*SHAPE_ERRORS):
        bases = (part.get("baseUri") for x in requests for part in x.get("response") or ())
        return uri_path(next(filter(None, bases), ""))
    return ""


def _is_event_log(path: Path) -> bool:
    return path.parent.name == "transcripts"


def _placed(event: Record, path: Path) -> Record:
    if event.get("type") == "session.start" and isinstance(event.get("data"), dict):
        event["data"]["context"] = {"cwd": _logged_folder(path)}
    return event


def _logged_folder(path: Path) -> str:
    """A remote server does not know its window's folder, but it has the files."""
    if folder := workspace_folder(path.parent.parent.parent):
        return folder
    for event in jsonl.read_jsonl(str(path)).records:
        with suppress(*SHAPE_ERRORS):
            file = Path(string(tools.first_text(event["data"]["arguments"], tools.PATHS)))
            for parent in file.parents if file.is_absolute() else ():
                if os.path.exists(parent / ".git"):
                    return resolve(str(parent))
    return ""
