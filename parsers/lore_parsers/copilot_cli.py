"""GitHub Copilot CLI, which keeps the events of a session and its subagents in one file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lore_parsers import evidence, tools
from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.dialogue import Dialogue, Outcome, failure
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Details, Event, Place, Role
from lore_parsers.jsonl import file_source, first_record, read_jsonl
from lore_parsers.paths import resolve
from lore_parsers.records import drop, string, unknown
from lore_parsers.records import merge_by_id as merge
from lore_parsers.syntax import diffs

__all__ = ["merge"]

_EXIT_CODE = r"<(?:shellId: \w+ completed|exited) with exit code (-?\d+)>"
CALL_LAYOUT = CallLayout(
    arguments=("arguments",),
    call_ids=("toolCallId",),
    result_ids=("toolCallId",),
    outputs=("result",),
    status_lines=(_EXIT_CODE.replace("(-?", "(?:-?"),),
    job_started=r"shellId: (\w+)",
    job_ids=("shellId",),
)

# These repeat calls and results, or hold prompts and whole files that nobody typed.
_BULK = re.compile(
    r"(?:hook|permission|skill|system)\.|assistant\.turn_|tool\.execution_p"
    r"|session\.(?:shutdown|usage_checkpoint)"
)
_BULKY_FIELDS = ("transformedContent", "attachments", "toolRequests", "toolTelemetry")
_OPAQUE_FIELDS = ("reasoningOpaque", "encryptedContent", "serverTools")
_TOKENS = "inputTokens outputTokens cacheReadTokens cacheWriteTokens"
_CHANGED_LINE = re.compile(r"\n[-+](?!-- |\+\+ )")
_NUMBERED = re.compile(r"^\d+\. ?", re.MULTILINE)


def discover(location: Path) -> Iterator[Source]:
    def is_log(folder: str, name: str) -> bool:
        is_older = os.path.basename(folder) == "session-state" and name.endswith(".jsonl")
        return name == "events.jsonl" or is_older

    for path in map(Path, files_in(location, "copilot-cli", is_log, ("files", "rewind-snapshots"))):
        name = path.parent.name if path.name == "events.jsonl" else path.stem
        yield file_source("copilot-cli", str(path), name)


def last_used(location: Path) -> float:
    return newest_file(location, "*.jsonl", "*/events*")


def origin(source: Source) -> Origin | None:
    match first_record(source.path):
        case {"type": "session.start", "data": {"sessionId": str(session)} as start}:
            return Origin(session, resolve((start.get("context") or {}).get("cwd") or ""))
    return None


def read(source: Source, cursor: str) -> Reading:
    return read_jsonl(source.path, cursor, trim)


def resume_command(session_id: str) -> list[str]:
    return ["copilot", f"--resume={session_id}"]


def trim(event: Record) -> Record | None:
    kind, data = event["type"], event["data"]
    if _BULK.match(kind) or str(data.get("source")).startswith("skill"):
        return None
    drop(data, *_BULKY_FIELDS, *_OPAQUE_FIELDS)
    if kind == "session.usage_record":
        kept = ("model", "apiCallId", *_TOKENS.split())
        data["usage"] = {name: data["usage"][name] for name in kept if name in data["usage"]}
    elif kind == "tool.execution_complete" and (result := data.get("result")):
        text, diff = result["content"], result.get("detailedContent") or ""
        is_diff = diff.startswith("\ndiff --git ")
        if is_diff and not _CHANGED_LINE.search(diff):  # `view` shows a file as one
            text, is_diff = _NUMBERED.sub("", text) if text.startswith("1. ") else text, False
        # A new file's text is in the call, and so is a patch of several.
        is_needed = is_diff and "\ncreate file" not in diff and diff.count("\ndiff --git ") == 1
        data["result"] = {"content": evidence.keep_output(text)} | (
            {"diff": diff} if is_needed else {}
        )
    return event


class Events(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self._counted: object = None  # the request whose tokens were told last

    def read(self, event: Record) -> Iterator[Event]:
        kind, data = string(event["type"]), event.get("data") or {}
        self.at(event.get("timestamp"), event.get("id"))
        self.thread = string(event.get("agentId") or data.get("parentToolCallId"))
        if kind == "user.message":
            if self.thread or not (data.get("source") or data.get("isAutopilotContinuation")):
                is_queued = data.get("delivery") == "steering" and not self.thread
                text = data["content"]
                yield from self.say(Role.QUEUED, text) if is_queued else self.prompt(text)
        elif kind == "assistant.message":
            yield from self._reply(data)
        elif kind == "assistant.reasoning":
            yield from self.say(Role.THOUGHT, data["content"])
        elif kind == "tool.execution_start":
            self.called(data["toolCallId"], data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete":
            yield from self.returned(data["toolCallId"], self._outcome(data))
        elif kind.startswith("session."):
            yield from self._session(kind.removeprefix("session."), data)
        elif "." not in kind and kind != "abort":
            yield unknown(kind)

    def _session(self, kind: str, data: Record) -> Iterator[Event]:
        yield from self.use(data.get("selectedModel") or data.get("newModel"))
        if kind in ("start", "resume", "context_changed"):
            place = data.get("context") or data
            yield from self.enter(place.get("cwd"), place.get("branch"), place.get("headCommit"))
            if name := place.get("repository"):
                host = place.get("repositoryHost") or "github.com"
                yield Place(directory=self.directory, remote=f"https://{host}/{name}")
        elif kind == "usage_record":
            yield from self.use(data["usage"].get("model"))
            self._counted = data["usage"].get("apiCallId")
            yield from self.spent(data["usage"], _TOKENS, cache_included=True)
        elif kind == "compaction_complete":
            yield from self.say(Role.SUMMARY, data.get("summaryContent"))
        elif kind == "task_complete":
            yield from self.say(Role.REPLY, data.get("summary"))
        elif kind == "title_changed":
            yield Details(title=string(data["title"]))

    def _reply(self, data: Record) -> Iterator[Event]:
        yield from self.use(data.get("model"))
        yield from self.say(Role.THOUGHT, data.get("reasoningText"))
        yield from self.say(Role.REPLY, data.get("content"))
        if not self._counted:  # older versions record only the output's tokens
            yield from self.spent(data, _TOKENS)

    def _outcome(self, data: Record) -> Outcome:
        if not data["success"]:
            return failure(string((data.get("error") or {}).get("message")))
        result, call = data.get("result") or {}, self.waiting(data["toolCallId"])
        text = string(result.get("content"))
        code = (data.get("shellExecution") or {}).get("exitCode")
        if (
            call
            and tools.kind_of(call.tool) == tools.SHELL
            and (end := re.search(_EXIT_CODE, text))
        ):
            text, code = text[: end.start()] + text[end.end() :], int(end[1])
        return Outcome(
            text,
            failed=bool(code),
            hunks=diffs.from_unified(string(result.get("diff"))) or None,
            before="" if text.startswith("Created file") else None,
        )


parse = Events.parse
