"""Factory's Droid, which keeps a JSON Lines file for each session, and its totals beside that."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from lore_parsers import evidence, jsonl
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Dialogue, Outcome, failure
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Details, Event, Role
from lore_parsers.paths import resolve
from lore_parsers.records import drop, string, text_of, unknown
from lore_parsers.records import merge_by_id as merge
from lore_parsers.syntax import diffs

__all__ = ["merge"]

_EXITED = r"\[Process exited with code -?\d+\]"
_ATTACHED = r"Contents of (.+?)(?: \(lines [^()\n]*\))?:\n"
CALL_LAYOUT = CallLayout(
    arguments=("input",),
    call_ids=("id",),
    result_ids=("tool_use_id",),
    outputs=(),
    status_lines=(_EXITED,),
    result_types=("tool_result",),
    attachments=(_ATTACHED,),
)

_SETTINGS = ".settings.json"
_FILE_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}(?:\.jsonl|\.settings\.json)")
_REMINDER = re.compile(r"<(system-(?:reminder|notification))>.*?(?:</\1>|\Z)", re.DOTALL)
_MARKS = {"added": "+", "removed": "-"}
_TOKENS = "inputTokens outputTokens cacheReadTokens cacheCreationTokens"


def discover(location: Path) -> Iterator[Source]:
    for path in files_in(location, "droid", lambda _, name: _FILE_NAME.fullmatch(name)):
        yield jsonl.file_source("droid", path, os.path.basename(path))


def last_used(location: Path) -> float:
    return newest_file(location, "*", "*/*")


def origin(source: Source) -> Origin | None:
    path = source.path.removesuffix(_SETTINGS).removesuffix(".jsonl") + ".jsonl"
    if path != source.path and not os.path.exists(path):
        return None
    match header := jsonl.first_record(path):
        case {"type": "session_start", "id": str(session)}:
            top = string(header.get("callingSessionId")) or session
            return Origin(top, resolve(string(header.get("cwd"))))
    return None


def read(source: Source, cursor: str) -> Reading:
    if not source.path.endswith(_SETTINGS):
        return jsonl.read_jsonl(source.path, cursor, _trim)
    settings = jsonl.read_document(source.path)
    kept = {name: settings.get(name) for name in ("model", "providerLockTimestamp", "tokenUsage")}
    totals = {"type": "settings", "id": source.name.removesuffix(_SETTINGS), **kept}
    return Reading(iter([totals]))


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    return _Session.parse(_prompts_first(records), session_id)


def resume_command(session_id: str) -> list[str]:
    return ["droid", "--resume", session_id]


def _trim(row: Record) -> Record | None:
    if row["type"] == "todo_state":
        return None
    message = row.get("message") or {"content": []}
    drop(message, "chatCompletionReasoningContent", "openaiEncryptedContent")
    if "visibility" in message:
        message["content"] = []
    for block in message["content"] if isinstance(message["content"], list) else ():
        drop(block, "signature", "source")
        if block["type"] == "tool_result":
            _trim_result(block)
        elif block["type"] == "text" and (heading := re.match(_ATTACHED, block["text"])):
            block["text"] = (
                evidence.bounded(block["text"]) if evidence.is_document(heading[1]) else heading[0]
            )
    return row


def _trim_result(block: Record) -> None:
    text = text_of(block.get("content"))
    block["content"] = evidence.keep_output(text)
    if text.startswith('{"success":'):
        with suppress(ValueError):
            result = orjson.loads(text)
            lines = (_MARKS.get(x["type"], " ") + x["content"] for x in result.get("diffLines", ()))
            block["diff"], block["is_error"] = "\n".join(lines), not result["success"]
            block["content"] = "" if result["success"] else block["content"]


def _prompts_first(rows: Iterable[Record]) -> Iterator[Record]:
    """A prompt can be written after the first reply to it. Its context, named for it, never is."""
    awaited, held = "", list[Record]()
    for row in rows:
        name = str(row.get("id"))
        if name == awaited:
            is_late = any("message" in earlier for earlier in held[1:])
            yield row | {"timestamp": held[0].get("timestamp")} if is_late else row
        if name == awaited or name.startswith("context-"):
            yield from held
            awaited, held = ("", []) if name == awaited else (name.removeprefix("context-"), [row])
        elif awaited:
            held.append(row)
        else:
            yield row
    yield from held


class _Session(Dialogue):
    _last_copied: object = None  # in a fork, the message up to which all is a copy

    def read(self, row: Record) -> Iterator[Event]:
        kind = row["type"]
        self.at(row.get("timestamp") or row.get("providerLockTimestamp"), row.get("id"))
        self.replayed = bool(self._last_copied)
        if self._last_copied == self.key:
            self._last_copied = None
        if kind == "session_start":
            self._last_copied = row.get("forkedAtMessageId")
            self.thread = self.key if row.get("callingSessionId") else ""
            yield from self.enter(row.get("cwd"))
            if (title := string(row.get("sessionTitle"))) not in ("", "New Session"):
                yield Details(title=title)
        elif kind == "message":
            yield from self._message(row["message"])
        elif kind == "compaction_state":
            yield from self.say(Role.SUMMARY, row.get("summaryText"))
        elif kind == "settings":  # tokens are recorded for the whole session only
            self.thread = self.key if self.key != self.session_id else ""
            yield from self.use(row["model"])
            yield from self.spent(row["tokenUsage"], _TOKENS)
        elif kind not in ("agent_turn_outcome", "session_end", "todo_state"):
            yield unknown(kind)

    def _message(self, message: Record) -> Iterator[Event]:
        content = message["content"]
        if "visibility" in message:
            return
        if message["role"] == "assistant":
            yield from self.use(message.get("modelId"))
            yield from self.reply(content)
            return
        typed, attached = [], []
        for block in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            if block["type"] == "tool_result":
                yield from self.returned(block["tool_use_id"], _outcome(block))
            elif block["type"] == "text" and (heading := re.match(_ATTACHED, block["text"])):
                attached += evidence.document(heading[1], block["text"][heading.end() :])
            elif block["type"] == "text":
                typed.append(_REMINDER.sub("", block["text"]))
        yield from self.prompt("\n".join(typed))
        yield from attached


def _outcome(result: Record) -> Outcome:
    text, exits = re.subn(_EXITED, "", text_of(result.get("content")))
    if result.get("is_error"):
        return failure(text, ran=bool(exits))
    lines = diffs.split_lines(string(result.get("diff")))
    return Outcome(text, hunks=diffs.from_marked_lines(lines) or None)
