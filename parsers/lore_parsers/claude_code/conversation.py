"""Turns the rows of one transcript into events."""

import re
from collections import defaultdict, deque

from lore_parsers import evidence
from lore_parsers.agent import Record
from lore_parsers.claude_code import kinds, words, wrappers
from lore_parsers.claude_code.bash import bash_events
from lore_parsers.claude_code.calls import OpenCalls, ToolCall, ToolResult
from lore_parsers.claude_code.edits import call_edits, edited_path, is_file_tool, proposed_lines
from lore_parsers.claude_code.facts import TITLE_FIELDS, Facts
from lore_parsers.claude_code.identity import call_key, row_key
from lore_parsers.events import Details, Edit, Event, Message, Refusal, Role
from lore_parsers.file_edits import KnownFiles
from lore_parsers.records import is_blank, text_of, timestamp, unknown
from lore_parsers.rewinds import Rewinds

_SUBAGENT_TOOLS = ("Task", "Agent", "TaskOutput")
_TRACKER_TOOL = re.compile(r"(?i)(?:get|list|read)\w*(?:issue|comments|pull_?request)$|issue_read$")


class Conversation:
    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._facts = Facts()
        self._files = KnownFiles()
        self._queue = _Queue()
        self._calls: defaultdict[str, OpenCalls] = defaultdict(OpenCalls)
        self._seen: set[str] = set()
        self._thread_of_row: dict[str, str] = {}
        self._threads_with_task: set[str] = set()
        self._rewinds = Rewinds()
        self._clock = ""

    def events(self, row: Record) -> list[Event]:
        kind = row.get("type")
        if kind in kinds.CHAINED_ROWS:
            return self._chained(row, self._sidechain(row) if row.get("isSidechain") else "")
        if kind in TITLE_FIELDS:
            return self._title(row)
        if kind == "worktree-state":
            return self._facts.worktree(row)
        if kind == "queue-operation":
            self._queue.follow(row)
        elif kind not in kinds.BOOKKEEPING_ROWS and kind not in kinds.BULK_ROWS:
            return [unknown(kind)]
        return []

    def _chained(self, row: Record, thread: str) -> list[Event]:
        key = row_key(row)
        if key in self._seen:
            return []
        if key:
            self._seen.add(key)
        if isinstance(moment := row.get("timestamp"), str):
            self._clock = moment
        # A place is told once, so it has to survive a fault in the rest of its row.
        self._facts.visit(row)
        self._files.project = self._files.project or self._facts.directory
        kind = row["type"]
        if kind == "assistant":
            events = self._assistant(row, key, thread)
        elif kind == "user":
            events = self._user(row, key, thread)
        elif kind == "attachment":
            events = self._stamp(self._attachment(row["attachment"], thread), row, key, thread)
        elif kind == "progress":
            events = self._progress(row)
        else:
            events = []
        if not thread:
            self._rewinds.follow(row.get("uuid"), row.get("parentUuid"), events)
        if not self._facts.new_places:
            return events
        places = self._stamp(self._facts.take_places(), row, "", thread)
        return events + places if thread else places + events  # a subagent opens with its task

    def _stamp(self, events: list[Event], row: Record, key: str, thread: str) -> list[Event]:
        if events:
            time = timestamp(self._clock) if self._clock else 0.0
            replayed = self._is_copy(row)
            for event in events:
                event.time, event.thread, event.replayed = time, thread, replayed
                event.key = key
        return events

    def _is_copy(self, row: Record) -> bool:
        if row.get("forkedFrom"):
            return True
        owner = row.get("requestSessionId") or row.get("sessionId")
        if owner and owner != self._session_id and not is_blank(owner):
            # A plan is handed over under the id of the session that drew it up, yet is no copy.
            return not words.hands_over_plan(row)
        # `--fork-session` overwrites `promptId` in its copies, but not `turnPromptId`.
        prompt = row.get("promptId")
        return bool(prompt and row.get("turnPromptId", prompt) != prompt)

    def _sidechain(self, row: Record) -> str:
        """The subagent's id. Inline sidechains have none, and are named after their first row."""
        if agent := row.get("agentId"):
            return str(agent)
        uuid = row.get("uuid") or "sidechain"
        thread = self._thread_of_row[uuid] = self._thread_of_row.get(
            row.get("parentUuid") or "", str(uuid)
        )
        return thread

    def _title(self, row: Record) -> list[Event]:
        # `summary` rows about other sessions were filed in whichever one was open.
        if row["type"] == "summary" and row.get("leafUuid") not in self._seen:
            return []
        return self._facts.title(row)

    def _assistant(self, row: Record, key: str, thread: str) -> list[Event]:
        message = row["message"]
        if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return []
        content = message["content"]
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        events = self._facts.model(message, thread)
        outcomes: list[Event] = []
        for position, block in enumerate(content):
            kind = block["type"]
            if kind == "tool_use":
                call_id = block.get("id", "")
                own_key = call_key(call_id, key, position)
                directory = self._facts.directory
                call = ToolCall(call_id, own_key, block["name"], block["input"], row, directory)
                if result := self._calls[thread].add(call):
                    outcomes += self._stamp(self._outcome(call, result), row, own_key, thread)
            elif kind == "text" and block["text"] != "(no content)":
                events += _said(Role.REPLY, block["text"])
            elif kind == "thinking":
                events += _said(Role.THOUGHT, block.get("thinking") or "")
        events = self._stamp(events, row, key, thread) + outcomes
        if usage := self._facts.usage(message, thread, key):
            events += self._stamp([usage], row, usage.key, thread)
        return events if thread else [*self._queue.unwritten(), *events]

    def _user(self, row: Record, key: str, thread: str) -> list[Event]:
        content = row["message"]["content"]
        if isinstance(content, str):
            return self._stamp(self._prompt(row, content, thread), row, key, thread)
        events: list[Event] = []
        has_result = False
        for block in content:
            if block["type"] == "tool_result":
                events += self._result(row, block, key, thread)
                has_result = True
        if not has_result:
            return self._stamp(self._prompt(row, content, thread), row, key, thread)
        if len(content) > 1 and not thread:  # a remark that came with the user's approval
            events += self._stamp(_said(Role.QUEUED, words.typed(content)), row, key, thread)
        return events

    def _prompt(self, row: Record, content: str | list[Record], thread: str) -> list[Event]:
        whole = text_of(content)
        text = wrappers.with_enclosures(words.typed(content), whole)
        if words.is_summary(row, text):
            return _said(Role.SUMMARY, whole)
        passed_on = wrappers.from_teammate(whole) if not text else ""
        if thread and thread not in self._threads_with_task:
            self._threads_with_task.add(thread)
            return _said(Role.TASK, text or passed_on or whole)
        if passed_on:
            return self._from_teammate(row, passed_on, thread)
        if (row.get("origin") or {}).get("kind") == "channel":
            text = wrappers.from_channel(whole)
        elif not text or words.is_from_program(row):
            return _said(Role.REPORT, wrappers.subagent_report(whole))
        self._calls[thread].end_turn()
        if thread:
            return _said(Role.TASK, text)
        self._queue.mark_told(text)
        if (command := words.slash_command(text)) is not None:
            return _said(Role.SLASH, command)
        planner = words.planning_session(whole)
        return _said(Role.PROMPT, text) + ([Details(continues=planner)] if planner else [])

    def _from_teammate(self, row: Record, text: str, thread: str) -> list[Event]:
        """The lead hears reports. A teammate is given tasks, and its team is named for the lead."""
        if not (thread or row.get("agentName")):
            return _said(Role.REPORT, text)
        team = str(row.get("teamName"))
        is_named = team.startswith("session-") and not thread
        lead: list[Event] = [Details(continues=team.removeprefix("session-"))] if is_named else []
        return _said(Role.TASK, text) + lead

    def _result(self, row: Record, block: Record, key: str, thread: str) -> list[Event]:
        details = row.get("toolUseResult")
        result = ToolResult(
            text=text_of(block.get("content")),
            details=details if isinstance(details, dict) else {},
            failed=bool(block.get("is_error")),
            row=row,
        )
        call = self._calls[thread].answer(block.get("tool_use_id", ""), result)
        events: list[Event] = []
        if call and result.failed and words.is_rejection(row, result.text) and edited_path(call):
            events.append(Refusal(path=edited_path(call), lines=proposed_lines(call)))
        if result.failed and (reason := words.feedback(row, result.text).strip()):
            path = edited_path(call) if call else ""
            events.append(Message(role=Role.FEEDBACK, text=reason, refused_path=path))
        if call is None:
            return self._stamp(events, row, key, thread)
        events = self._stamp(events + self._outcome(call, result), call.row, call.key, thread)
        if call.tool in _SUBAGENT_TOOLS and not result.failed:
            # Its key is not the call's, which the subagent's task has.
            events += self._stamp(
                _said(Role.REPORT, words.report(result.details, result.text)), row, key, thread
            )
        return events

    def _outcome(self, call: ToolCall, result: ToolResult) -> list[Event]:
        if result.row.get("toolDenialKind"):
            return []
        if call.tool in ("Bash", "PowerShell"):
            events = bash_events(call, result)
            for event in events:
                if isinstance(event, Edit):
                    self._files.forget(event.path)
            return events
        if result.failed:
            return []
        if is_file_tool(call.tool):
            return [*call_edits(self._files, call, result)]
        return self._words_of(call, result)

    @staticmethod
    def _words_of(call: ToolCall, result: ToolResult) -> list[Event]:
        if call.tool == "AskUserQuestion":
            return _said(Role.ANSWER, words.answers(result.details, result.text))
        if call.tool in ("ExitPlanMode", "exit_plan_mode"):
            return _said(Role.PLAN, result.details.get("plan") or call.input.get("plan") or "")
        if call.tool == "Read":
            return [*evidence.document(call.input["file_path"], result.text)]
        if call.tool == "ReportFindings":
            return _said(Role.REVIEW, words.findings(call.input))
        if call.tool.endswith("__AskUserQuestion"):
            return _said(Role.ANSWER, result.text.removeprefix("User responses:"))
        if call.tool.startswith("mcp__") and _TRACKER_TOOL.search(call.tool):
            text = evidence.forge_text(result.text) or result.text
            return _said(Role.REVIEW if "omment" in call.tool else Role.DOCUMENT, text)
        return []

    def _attachment(self, attachment: Record, thread: str) -> list[Event]:
        kind = attachment["type"]
        if kind == "session_context":
            return self._facts.git_status(attachment)
        if kind == "file" and isinstance(attachment.get("content"), str):
            return [*evidence.document(attachment["filename"], attachment["content"])]
        if kind != "queued_command":
            return []
        whole = text_of(attachment["prompt"])
        if report := wrappers.subagent_report(whole):
            return _said(Role.REPORT, report)
        if (attachment.get("origin") or {}).get("kind") == "channel":
            return _said(Role.QUEUED, wrappers.from_channel(whole))
        text = words.typed(attachment["prompt"])
        if not self._queue.is_news(text) or words.is_from_program(attachment):
            return []
        return _said(Role.TASK if thread else Role.QUEUED, text)

    def _progress(self, row: Record) -> list[Event]:
        """Rows of a subagent, mirrored into its parent's transcript."""
        data = row["data"]
        if data["type"] != "agent_progress":
            return [] if data["type"] in kinds.BULK_PROGRESS else [unknown(data["type"])]
        thread = str(data.get("agentId") or row["parentToolUseID"])
        events: list[Event] = []
        for mirrored in (*data.get("normalizedMessages", ()), data["message"]):
            if mirrored["type"] == "assistant" and thread not in self._threads_with_task:
                events += self._task_from_call(row, thread)
            events += self._chained(mirrored, thread)
        if events and self._is_copy(row):
            for event in events:
                event.replayed = True
        return events

    def _task_from_call(self, row: Record, thread: str) -> list[Event]:
        """For a subagent whose first row was not mirrored."""
        self._threads_with_task.add(thread)
        call = self._calls[""].get(row.get("parentToolUseID", ""))
        if call is None:
            return []
        return self._stamp(_said(Role.TASK, call.input.get("prompt", "")), row, call.key, thread)


class _Queue:
    """Messages typed while the agent works, for which older versions write no row.

    All that shows is the queue: `enqueue` holds the text, `remove` hands it to the running turn,
    `dequeue` makes it the next prompt, and `popAll` takes it back.
    """

    def __init__(self) -> None:
        self._waiting: deque[str] = deque()
        self._handed_over: list[Message] = []
        self._queued: set[str] = set()
        self._told: set[str] = set()

    def follow(self, row: Record) -> None:
        operation = row["operation"]
        if operation == "enqueue":
            text = words.typed(row.get("content") or "")
            self._waiting.append(text)
            self._queued.add(text)
            self._told.discard(text)
        elif operation == "popAll":
            self._waiting.clear()
        elif self._waiting:
            text = words.typed(row["content"]) if row.get("content") else self._waiting[0]
            if text in self._waiting:
                self._waiting.remove(text)
            # Commands for the program and notices in JSON pass through the same queue.
            if operation == "remove" and text and not text.startswith(("/", "<", '{"')):
                time = timestamp(row["timestamp"])
                self._handed_over.append(Message(role=Role.QUEUED, text=text, time=time))

    def mark_told(self, text: str) -> None:
        self._told.add(text)

    def is_news(self, text: str) -> bool:
        """True once for each message, though both the queue and a row of its own may hold it."""
        first = text not in self._queued or text not in self._told
        self.mark_told(text)
        return first

    def unwritten(self) -> list[Message]:
        """Call when the agent speaks again: by then most messages have their row, if any."""
        if not self._handed_over:
            return []
        messages = [message for message in self._handed_over if self.is_news(message.text)]
        self._handed_over.clear()
        return messages


def _said(role: Role, text: str) -> list[Event]:
    text = text.strip()
    return [Message(role=role, text=text)] if text else []
