"""Cline, which rewrites a document of messages for each session, subagent or older task."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from lore_parsers import evidence, jsonl, task_folders
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Call, Dialogue, Outcome, failure
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Event
from lore_parsers.paths import resolve
from lore_parsers.records import drop, string, text_of, unknown
from lore_parsers.records import merge_by_id as merge

__all__ = ["merge"]

CALL_LAYOUT = CallLayout(
    arguments=("input",),
    call_ids=("id",),
    result_ids=("tool_use_id",),
    outputs=(),
    status_lines=(),
    paths=("query",),
    result_types=("tool_result",),
)

_SUFFIX = ".messages.json"
_TYPED = re.compile(r"<user_(input|command)\b[^>]*>(.*?)(?:</user_\1>|\Z)", re.DOTALL)
_TOKENS = "inputTokens outputTokens cacheReadTokens cacheWriteTokens"


def discover(location: Path) -> Iterator[Source]:
    def is_history(folder: str, name: str) -> bool:
        is_forked = "kilo" in folder or "roo-c" in folder  # extensions with the same layout
        return name.endswith(_SUFFIX) or (name == task_folders.HISTORY and not is_forked)

    for path in files_in(location, "cline", is_history, ("checkpoints",)):
        yield jsonl.file_source("cline", path, "/".join(Path(path).parts[-2:]))


def last_used(location: Path) -> float:
    return newest_file(location, "*/*.messages*", "*/api_*")


def origin(source: Source) -> Origin | None:
    """A subagent's messages lie in the folder of its session."""
    if task_folders.holds(source):
        return task_folders.origin(source)
    match _manifest(source):
        case {"session_id": str(session), "cwd": str(directory)}:
            return Origin(session, resolve(directory))
    return None


def read(source: Source, cursor: str) -> Reading:
    if task_folders.holds(source):
        return Reading(jsonl.trimmed(task_folders.records(source), _trim))
    document, manifest = jsonl.read_document(source.path), _manifest(source)
    header = {"role": "session", "id": Path(source.path).name.removesuffix(_SUFFIX)}
    header |= {"agent": document.get("agent", "lead"), "cwd": manifest.get("cwd", "")}
    header["branch"] = ((manifest.get("metadata") or {}).get("git") or {}).get("branch", "")
    records = jsonl.trimmed([header, *document.get("messages", ())], _trim)
    return Reading(records)


def resume_command(session_id: str) -> list[str]:
    return ["cline", "--id", session_id]


def _manifest(source: Source) -> Record:
    folder = Path(source.path).parent
    return jsonl.read_document(str(folder / f"{folder.name}.json"))


def _trim(message: Record) -> Record:
    content = message.get("content")
    for block in content if isinstance(content, list) else ():
        drop(block, "signature", "data", "source")
        if block["type"] == "file":
            block["content"] = evidence.bounded(block["content"]) * evidence.is_document(
                block["path"]
            )
        elif block["type"] == "tool_result":
            block["content"] = [_trimmed(block, x) for x in _operations(block["content"])]
    return message


def _operations(content: object) -> list[Record]:
    """A result for each file or command. One alone comes as JSON in a string."""
    if isinstance(content, str) and content.startswith(("{", "[{")):
        with suppress(ValueError):
            content = orjson.loads(content)
    found = content if isinstance(content, list) else [content]
    return [x if isinstance(x, dict) else {"result": x} for x in found]


def _trimmed(block: Record, operation: Record) -> Record:
    said = operation.get("result") or operation.get("error") or operation.get("text") or ""
    said = said if isinstance(said, str) else orjson.dumps(said).decode()
    tool, is_error = block.get("name"), block.get("is_error")
    kept = {"success": operation.get("success", True)}
    if tool == "read_files":
        document = task_folders.document_in(said, operation.get("query", ""))
        return kept | {"query": operation.get("query", ""), "result": evidence.bounded(document)}
    is_output = tool == "run_commands" or "error" in operation or is_error
    return kept | {"result": evidence.keep_result("shell" if is_output else str(tool), said)}


class _Session(Dialogue):
    def read(self, message: Record) -> Iterator[Event]:
        role = message["role"]
        self.at(message.get("ts"), message.get("id"))
        if role == "session":
            self.thread = "" if message["agent"] == "lead" else self.key
            yield from self.enter(message["cwd"], message["branch"])
        elif role == "assistant":
            yield from self.use((message.get("modelInfo") or {}).get("id"))
            yield from self.reply(message["content"])
            yield from self.spent(message.get("metrics"), _TOKENS, cache_included=True)
        elif role == "user":
            yield from self._user(message["content"])
            yield from self.enter(message.get("cwd"))
            yield from self.use(message.get("model"))
        else:
            yield unknown(role)

    def _user(self, content: str | list[Record]) -> Iterator[Event]:
        text = text_of(content)
        if typed := [words for _, words in _TYPED.findall(text)]:
            yield from self.prompt("\n\n".join(typed))
        elif not text.startswith(("[SYSTEM]", "<")):
            yield from self.prompt(text)
        for block in content if isinstance(content, list) else ():
            if block["type"] == "file":
                yield from evidence.document(block["path"], block["content"])
            elif block["type"] == "tool_result":
                yield from self._result(block)

    def _result(self, block: Record) -> Iterator[Event]:
        """A failed edit is not marked as an error. A denial is."""
        name, operations = block["tool_use_id"], _operations(block["content"])
        endings = [
            failure(string(x.get("result")), ran=not block.get("is_error"))
            if block.get("is_error") or not x.get("success", True)
            else Outcome(string(x.get("result")))
            for x in operations
        ]
        call = self.waiting(name)
        yield from self.returned(name, endings[0] if endings else Outcome(failed=True))
        if call and call.tool == "read_files":
            for each, ending in zip(operations, endings, strict=True):
                yield from evidence.document(
                    string(each.get("query")), ending.text * (not ending.failed)
                )
        elif call and call.tool == "run_commands" and not block.get("is_error"):
            given = call.arguments["commands"]
            commands = given if isinstance(given, list) else [given]
            for number, (command, ending) in enumerate(zip(commands, endings, strict=False)):
                part = Call(
                    f"{name}/{number}", "shell", {"command": command}, call.directory, call.started
                )
                yield from self.finish(part, ending)


parse = _Session.parse
