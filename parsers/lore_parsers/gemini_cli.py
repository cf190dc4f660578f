"""Gemini CLI, which keeps each session as a log of changes to a document, or as that document."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import orjson

from lore_parsers import google_parts, jsonl
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Dialogue
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import CommitMade, Edit, Event, Message, Role, without_edits
from lore_parsers.file_edits import proposed_lines
from lore_parsers.paths import resolve
from lore_parsers.records import drop, parse_each, string, unknown
from lore_parsers.records import merge_by_id as merge

__all__ = ["merge"]

# One object holds both a call and its result, so no id is needed to pair them.
CALL_LAYOUT = CallLayout(
    arguments=("args",),
    call_ids=(),
    result_ids=(),
    outputs=("error",),
    status_lines=(google_parts.EXIT_CODE,),
)

_NOT_TYPED = ("System: Please continue.",)
_ABSOLUTE_PATH = re.compile(rb'(?<![\w./])(?:/|[A-Za-z]:\\\\)(?:[^\s"\\:]|\\\\){3,300}')
_MOST_PATHS = 200
_TOO_MANY_TO_RETYPE = 3  # lines


def discover(location: Path) -> Iterator[Source]:
    def is_chat(folder: str, name: str) -> bool:
        is_subagent = os.path.basename(os.path.dirname(folder)) == "chats"
        return name.endswith((".json", ".jsonl")) and (name.startswith("session-") or is_subagent)

    for path in files_in(location, "gemini-cli", is_chat, ("tool-outputs", "checkpoints")):
        yield jsonl.file_source("gemini-cli", path, os.path.basename(path))


def last_used(location: Path) -> float:
    return newest_file(location, "*/chats/*")


def origin(source: Source) -> Origin | None:
    header = jsonl.first_record(source.path)
    if not ("projectHash" in header and (directory := _directory(source.path, header))):
        return None
    is_subagent = header.get("kind") == "subagent" and not source.name.startswith("session-")
    return Origin(Path(source.path).parent.name if is_subagent else header["sessionId"], directory)


def read(source: Source, cursor: str) -> Reading:
    """No record names the session's folder, so the header gains it."""

    def trim(record: Record) -> Record | None:
        if "projectHash" in record:
            return record | {"cwd": _directory(source.path, record)}
        return _trim(record)

    if source.path.endswith(".jsonl"):
        return jsonl.read_jsonl(source.path, cursor, trim)
    header = jsonl.read_document(source.path)
    messages = header.pop("messages", [])
    drop(header, "lastUpdated")
    return Reading(jsonl.trimmed([header, *messages], trim))


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    chat = _Chat(session_id)
    yield from [*parse_each(_latest(records), chat.keep), *chat.told]


def resume_command(session_id: str) -> list[str]:
    return ["gemini", "--resume", session_id]


def _directory(path: str, header: Record) -> str:
    """Old versions leave only the hash of it, which may fit a folder that the session names."""
    project = next((x.parent for x in Path(path).parents[:2] if x.name == "chats"), Path(path))
    with suppress(OSError):
        return resolve((project / ".project_root").read_text("utf-8-sig", "replace").strip())
    known = [os.getcwd()]
    with suppress(OSError, ValueError, KeyError):
        known += orjson.loads((project.parent.parent / "projects.json").read_bytes())["projects"]
    named = islice(_ABSOLUTE_PATH.finditer(Path(path).read_bytes()), _MOST_PATHS)
    for name in chain(known, (x[0].decode(errors="replace").replace("\\\\", "\\") for x in named)):
        for end in re.finditer(r"[/\\]|$", name):
            if (
                hashlib.sha256(os.fsencode(name[: end.start()])).hexdigest()
                == header["projectHash"]
            ):
                return resolve(name[: end.start()])
    return ""


def _trim(record: Record) -> Record | None:
    if "$patch" in record:  # it restates messages, or drops those whose edits may still stand
        return None
    if "$set" in record:
        changes = record["$set"]
        messages = list(jsonl.trimmed(changes.get("messages", ()), _trim))
        return {"$set": {"messages": messages}} if messages else None
    if record.get("type") in ("info", "warning", "error"):
        return None
    if "content" in record:
        # With `displayContent`, the content also holds the attached files.
        record["content"] = google_parts.words(
            record.pop("displayContent", "") or record["content"]
        )
    calls = record.get("toolCalls", [])
    calls[:] = [call for call in calls if "result" in call or call["status"] == "cancelled"]
    for call in calls:
        drop(call, "description", "displayName", "renderOutputAsMarkdown")
        google_parts.trim_display(call)
        for part in call.get("result") or ():
            google_parts.trim_response(part)
    return None if record.get("type") == "user" and not record["content"] else record


def _latest(records: Iterable[Record]) -> Iterable[Record]:
    """A message is written again as its calls end. A restatement of all may lack them."""
    found: dict[object, Record] = {}
    for record in records:
        match record:
            case {"$set": {"messages": list(messages)}}:
                restated = (x for x in messages if isinstance(x, dict))
                found |= {str(x.get("id")): x for x in restated if str(x.get("id")) not in found}
            case {"id": str(name)}:
                found[name] = record
            case _:
                found[len(found)] = record
    return found.values()


class _Chat(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self.told: list[Event] = []
        self._standing: dict[str, int] = {}  # the place in `told` of each prompt not taken back
        self._taken_back = 0

    def keep(self, record: Record) -> Iterable[Event]:
        """Events wait here, since a rewind can still reach them. Only a fault is returned."""
        if "$rewindTo" in record:
            self._rewind(string(record["$rewindTo"]))
        else:
            self.told.extend(self.events(record))
        return ()

    def read(self, record: Record) -> Iterator[Event]:
        self.at(record.get("timestamp") or record.get("startTime"), record.get("id"))
        if "projectHash" in record:
            self.thread = string(record["sessionId"]) * (record.get("kind") == "subagent")
            yield from self.enter(record.get("cwd"))
        elif record["type"] == "user":
            yield from self._prompt(google_parts.words(record["content"]))
        elif record["type"] == "gemini":
            yield from self._reply(record)
        elif record["type"] not in ("info", "warning", "error"):
            yield unknown(record["type"])

    def _prompt(self, text: str) -> Iterator[Event]:
        for message in self.prompt(text) if text not in _NOT_TYPED else ():
            assert isinstance(message, Message)
            message.rewinds, self._taken_back = self._taken_back, 0
            self._standing[self.key] = len(self.told)
            yield message

    def _reply(self, message: Record) -> Iterator[Event]:
        yield from self.use(message.get("model"))
        thoughts = (x.get("description") or x.get("subject") for x in message.get("thoughts") or ())
        yield from self.say(Role.THOUGHT, "\n\n".join(filter(None, thoughts)))
        yield from self.say(Role.REPLY, google_parts.words(message.get("content")))
        yield from self.spent(
            message.get("tokens"), "input+tool output+thoughts cached -", cache_included=True
        )
        calls = message.get("toolCalls") or ()
        for call in calls:
            self.called(call["id"], call["name"], google_parts.as_proposed(call["args"]))
        for call in calls:
            self.at(call.get("timestamp"))
            answers = (part.get("functionResponse") for part in call.get("result") or ())
            response: Record = next((answer["response"] for answer in answers if answer), {})
            yield from self.returned(call["id"], google_parts.outcome(response, call))

    def _rewind(self, prompt: str) -> None:
        """The user picks whether files are restored, and the log does not say.

        If many of the lines reach a commit, they were not. A line or two may have been typed again.
        """
        if prompt not in self._standing:
            return  # the program trims its own history in the same way
        start = self._standing[prompt]
        while self._standing.popitem()[0] != prompt:
            self._taken_back += 1
        self._taken_back += 1
        since = self.told[start:]
        lines = proposed_lines([event for event in since if isinstance(event, Edit)])
        is_committed = any(isinstance(event, CommitMade) for event in since)
        if sum(bool(line.strip()) for line in lines) < _TOO_MANY_TO_RETYPE and not is_committed:
            self.told[start:] = without_edits(since)
