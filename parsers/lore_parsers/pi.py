"""Pi, which keeps a tree of entries in one JSON Lines file for each session."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lore_parsers import evidence, tools
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Dialogue, Outcome
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Details, Event, Hunk, Role
from lore_parsers.jsonl import file_source, first_record, read_jsonl
from lore_parsers.paths import resolve
from lore_parsers.records import drop, string, text_of, trim_output, unknown
from lore_parsers.records import merge_by_id as merge
from lore_parsers.rewinds import Rewinds
from lore_parsers.syntax import diffs

__all__ = ["merge"]

_ENDED = r"Command (?:exited with code -?\d+|timed out|aborted)"
CALL_LAYOUT = CallLayout(
    arguments=("arguments", "code"),
    call_ids=("id",),
    result_ids=("toolCallId",),
    outputs=(),
    status_lines=(_ENDED,),
    result_types=("toolResult",),
)

_FILE_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\dZ-]+_(.+)\.jsonl")
_BOOKKEEPING = ("model_change", "thinking_level_change", "custom", "custom_message", "label")
_NOT_SAID = ("system", "bashExecution", "custom", "hookMessage")
_SKILL = re.compile(r'\A<skill name="([^"]*)".*?</skill>\s*', re.DOTALL)
_FILE = re.compile(r'<file name="([^"\n]*)">\n?(.*?)(?:</file>\n?|\Z)', re.DOTALL)
_DELEGATED = re.compile(r"\A(?:Task: |\[Subagent Context\].*?\[Subagent Task\]:?)", re.DOTALL)
_LINE_NUMBER = re.compile(r"^([-+ ]) *\d+ ", re.MULTILINE)
_SKIPPED_LINES = re.compile(r"^ +\.\.\.$", re.MULTILINE)


def discover(location: Path) -> Iterator[Source]:
    def is_session(folder: str, name: str) -> bool:
        # Extensions give their subagents' files any name.
        is_inside = f"{os.sep}.pi{os.sep}" in folder and name.endswith(".jsonl")
        return is_inside or bool(_FILE_NAME.fullmatch(name))

    for path in files_in(location, "pi", is_session):
        named = _FILE_NAME.fullmatch(os.path.basename(path))
        yield file_source("pi", path, named[1] if named else "/".join(Path(path).parts[-4:]))


def last_used(location: Path) -> float:
    return newest_file(location, "*", "*/*")


def origin(source: Source) -> Origin | None:
    return origin_in(first_record(source.path))


def origin_in(header: Record) -> Origin | None:
    match header:
        case {"type": "session", "id": str(session), "cwd": str(directory)}:
            return Origin(session, resolve(directory))
    return None


def read(source: Source, cursor: str) -> Reading:
    return read_jsonl(source.path, cursor, trim)


def resume_command(session_id: str) -> list[str]:
    return ["pi", "--session", session_id]


def trim(entry: Record) -> Record:
    """No entry goes, since each is a link in the tree."""
    drop(entry, "data", "details", "content")  # an extension's state and notices
    message = entry.get("message") or {}
    role = message.get("role")
    drop(message, "sections", "toolsAdded", "toolsRemoved", "api", "diagnostics")
    drop(message.get("usage"), "cost")
    if role == "toolResult":
        text, details = text_of(message["content"]), message.pop("details", None)
        tool = "shell" if message.get("isError") else message["toolName"]
        message["content"] = evidence.keep_result(tool, text)
        if isinstance(details, dict):
            kept = ("patch",) if "patch" in details else ("diff", "exitCode")
            message["details"] = {name: details[name] for name in kept if name in details}
    elif role == "user":
        message["content"] = _typed(text_of(message["content"]))
    elif role == "assistant":
        for block in message["content"]:
            drop(block, "thinkingSignature", "textSignature", "thoughtSignature", "partialJson")
    elif role in _NOT_SAID:
        drop(message, "content", "details")
        message["output"] = trim_output(message.get("output") or "")
    return entry


def _typed(text: str) -> list[Record]:
    """Attached files and a skill's body come before the user's own words."""
    files = [
        {"type": "file", "path": path, "text": evidence.bounded(body) * evidence.is_document(path)}
        for path, body in _FILE.findall(text)
    ]
    words = _SKILL.sub(r"/skill:\1 ", _FILE.sub("", text))
    return [{"type": "text", "text": words}, *files]


class Session(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self._began = 0.0
        self._parent = ""  # the session that it was forked from, or started by
        self._has_copies = self._is_subagent = self._prompted = False
        self._rewinds = Rewinds(is_strict_tree=True)

    def read(self, entry: Record) -> Iterable[Event]:
        self.at(entry.get("timestamp"), entry.get("id"))
        if entry["type"] == "session":
            named = _FILE_NAME.search(string(entry.get("parentSession")))
            self._began, self._parent = self.time, named[1] if named else ""
            return self.enter(entry["cwd"])
        self.replayed = bool(self._parent) and self.time < self._began
        self._has_copies |= self.replayed
        events = list(self._entry(entry))
        self._rewinds.follow(entry.get("id"), entry.get("parentId"), events)
        return events

    def _entry(self, entry: Record) -> Iterable[Event]:
        kind = entry["type"]
        if kind == "message":
            return self._message(entry["message"])
        if kind in ("compaction", "branch_summary"):
            return self.say(Role.SUMMARY, entry["summary"])
        if kind == "session_info":
            title = string(entry.get("name"))
            self._is_subagent |= title.startswith("subagent-")
            return [Details(title=title)]
        return [] if kind in _BOOKKEEPING else [unknown(kind)]

    def _message(self, message: Record) -> Iterator[Event]:
        role = message["role"]
        if role == "user":
            yield from self._prompt(message["content"])
        elif role == "assistant":
            yield from self.use(message.get("model"))
            yield from self.reply(message["content"])
            yield from self.spent(message.get("usage"), "input output cacheRead cacheWrite")
        elif role == "toolResult":
            yield from self._scripted(message)
            yield from self.returned(message["toolCallId"], _outcome(message))
        elif role not in _NOT_SAID:
            yield unknown(role)

    def _scripted(self, result: Record) -> Iterator[Event]:
        """The calls of a `codemode` script. They have no results, and long ones no arguments."""
        script = self.waiting(result["toolCallId"])
        for inner in (result.get("nestedCalls") or {}).get("calls", ()):
            key, tool, given = string(inner["id"]), string(inner["name"]), inner.get("arguments")
            if script and given and inner["status"] == "ok" and tools.kind_of(tool) != tools.READ:
                call = replace(script, key=key, tool=tool, arguments=given)
                yield from self.finish(call, Outcome())

    def _prompt(self, content: str | list[Record]) -> Iterator[Event]:
        """A subagent is an ordinary session, in which the parent's model stands for the user."""
        text = text_of(content)
        task = _DELEGATED.match(text)
        is_first, self._prompted = not self._prompted, self._prompted or not self.replayed
        # People too may open with "Task: ", but not in a session that another has started.
        self._is_subagent |= bool(is_first and task and (self._parent or task[0] != "Task: "))
        if self._is_subagent and not self.replayed:
            yield from self.say(Role.TASK, text[task.end() :] if task else text)
            yield Details(continues="" if self._has_copies else self._parent)
        else:
            yield from self.prompt(text)
        for block in content if isinstance(content, list) else ():
            if block["type"] == "file":
                yield from evidence.document(block["path"], block["text"])


parse = Session.parse


def _outcome(result: Record) -> Outcome:
    text, details = text_of(result["content"]), result.get("details") or {}
    if result.get("isError"):  # also when an extension stopped the call
        return Outcome(
            text, failed=True, ran="exitCode" in details or bool(re.search(_ENDED, text))
        )
    return Outcome(text, failed=bool(details.get("exitCode")), hunks=_hunks(details))


def _hunks(details: Record) -> list[Hunk] | None:
    """Older versions have only a diff with numbered lines."""
    numbered = _SKIPPED_LINES.sub("@@", string(details.get("diff")))
    patch = details.get("patch") or "@@\n" + _LINE_NUMBER.sub(r"\1", numbered)
    return diffs.from_unified(patch) or None
