"""Qwen Code, which keeps one JSON Lines file for each session and each subagent."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lore_parsers import google_parts
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Dialogue
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Details, Event, Role
from lore_parsers.jsonl import file_source, first_record, read_jsonl
from lore_parsers.paths import resolve
from lore_parsers.records import drop, string, unknown
from lore_parsers.records import merge_by_id as merge
from lore_parsers.rewinds import Rewinds

__all__ = ["merge"]

CALL_LAYOUT = CallLayout(
    arguments=("args",),
    call_ids=("id",),
    result_ids=("id", "callId"),
    outputs=("error",),
    status_lines=(google_parts.EXIT_CODE,),
)
_TOKENS = "promptTokenCount candidatesTokenCount+thoughtsTokenCount cachedContentTokenCount -"


def discover(location: Path) -> Iterator[Source]:
    def is_chat(folder: str, name: str) -> bool:
        above, last = os.path.split(folder)
        is_session = last == "chats" and not name.startswith("session-")
        return name.endswith(".jsonl") and (is_session or os.path.basename(above) == "subagents")

    for path in files_in(location, "qwen-code", is_chat):
        folder, name = Path(path).parent.name, Path(path).stem
        yield file_source("qwen-code", path, name if folder == "chats" else f"{folder}/{name}")


def last_used(location: Path) -> float:
    return newest_file(location, "*/chats/*")


def origin(source: Source) -> Origin | None:
    match first_record(source.path, "message"):
        case {"sessionId": str(session), "cwd": str(directory), "message": {"parts": _}}:
            return Origin(session, resolve(directory))
    return None


def read(source: Source, cursor: str) -> Reading:
    return read_jsonl(source.path, cursor, _trim)


def resume_command(session_id: str) -> list[str]:
    return ["qwen", "--resume", session_id]


def _trim(row: Record) -> Record:
    """Telemetry repeats every call, but its rows are links in the chain."""
    payload = row.pop("systemPayload", None) or {}
    if row["type"] == "system":
        kept = {
            name: row[name] for name in ("uuid", "parentUuid", "type", "subtype") if name in row
        }
        return kept | ({"title": payload["customTitle"]} if "customTitle" in payload else {})
    message = row["message"]
    if row["type"] == "user":  # with `displayText`, the parts also hold the attached files
        message["parts"] = [
            {"text": google_parts.words(payload.get("displayText") or message["parts"])}
        ]
    for part in message["parts"]:
        drop(part, "thoughtSignature")
        google_parts.trim_response(part)
    google_parts.trim_display(row.get("toolCallResult") or {})
    drop(row.get("toolCallResult"), "responseParts", "error")
    return row


class _Chat(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self._rewinds = Rewinds(is_strict_tree=True)

    def read(self, row: Record) -> Iterable[Event]:
        self.at(row.get("timestamp"), row.get("uuid"))
        self.thread = string(row.get("agentId", "subagent")) if row.get("isSidechain") else ""
        self.replayed = "forkedFrom" in row
        events = [*self.enter(row.get("cwd"), row.get("gitBranch")), *self._row(row)]
        self._rewinds.follow(row.get("uuid"), row.get("parentUuid"), events)
        return events

    def _row(self, row: Record) -> Iterator[Event]:
        kind = row["type"]
        if kind == "user":
            text = google_parts.words(row["message"]["parts"])
            if row.get("subtype") == "mid_turn_user_message":
                yield from self.say(Role.QUEUED, text)
            elif row.get("provenance", "real_user") == "real_user" or self.thread:
                yield from self.prompt(text)
        elif kind == "assistant":
            yield from self._reply(row)
        elif kind == "tool_result":
            for answer in filter(
                None, (x.get("functionResponse") for x in row["message"]["parts"])
            ):
                ending = google_parts.outcome(answer["response"], row.get("toolCallResult") or {})
                yield from self.returned(answer.get("id"), ending)
        elif kind != "system":
            yield unknown(kind)
        elif "title" in row:
            yield Details(title=string(row["title"]))

    def _reply(self, row: Record) -> Iterator[Event]:
        parts = row["message"]["parts"]
        yield from self.use(row.get("model"))
        yield from self.say(Role.THOUGHT, "".join(x["text"] for x in parts if x.get("thought")))
        yield from self.say(Role.REPLY, google_parts.words(parts))
        for call in filter(None, (part.get("functionCall") for part in parts)):
            self.called(call.get("id"), call["name"], google_parts.as_proposed(call["args"]))
        usage = row.get("usageMetadata") or {}
        # Some providers count thoughts within the reply and some beside it.
        if isinstance(total := usage.get("totalTokenCount"), int) and total:
            usage = usage | {"thoughtsTokenCount": 0}
            usage["candidatesTokenCount"] = total - usage["promptTokenCount"]
        yield from self.spent(usage, _TOKENS, cache_included=True)


parse = _Chat.parse
