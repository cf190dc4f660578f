"""Turns the rows of one session into events."""

import hashlib
import re
from collections.abc import Iterable, Iterator

import orjson

from lore_parsers import paths
from lore_parsers.agent import Record
from lore_parsers.dialogue import opening_role
from lore_parsers.events import Details, Edit, Event, Message, Place, Role, Usage, without_edits
from lore_parsers.opencode.restating import restate, restate_part
from lore_parsers.opencode.rows import moment, revert_point
from lore_parsers.opencode.tools import KnownFiles, tool_events
from lore_parsers.records import parse_each, token_count, unknown

_BOOKKEEPING = frozenset(
    {"step-start", "step-finish", "patch", "snapshot"} | {"file", "agent", "retry", "compaction"}
)
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_UNTITLED = ("New session - ", "Child session - ")
_USER_SHELL = "The following tool was executed by the user"
_QUOTED_ARGUMENT = re.compile(r'"((?:\\"|[^"])*+)"(?=\n|\Z)')
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_PLAN_FILE = re.compile(r"opencode/plans?/[^/]+\.md$")
_STEERING_SECONDS = 2


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    session = _Session()
    yield from parse_each(records, session.read)
    yield from session.flush_prompt()


class _Session:
    def __init__(self) -> None:
        self._thread = self._model = self._revert_point = ""
        self._commits: tuple[str, ...] = ()
        self._space = KnownFiles()
        self._message: Record = {}
        self._began = self._created = self._busy_until = self._first_layout_end = 0.0
        self._reverted = self._user_shell = self._queued = False
        self._typed: list[str] = []
        self._plan_file = self._plan_reply = ""

    def read(self, record: Record) -> Iterator[Event]:
        table, data = record["table"], record["data"]
        self._reverted = self._reverted or record["id"] == self._revert_point
        undone = self._reverted or bool(record.get("undone"))
        if table == "session":
            yield from self._start(record["id"], data)
        elif table == "message":
            yield from self._open(data)
            self._first_layout_end = max(self._created, self._busy_until)
        elif table == "part":
            yield from self._part(data, undone)
        elif table == "session_message":
            yield from self._whole_message(data, undone)
        else:
            yield unknown(table)

    def flush_prompt(self) -> Iterator[Event]:
        text, self._typed = "\n\n".join(self._typed), []
        if self._thread:
            return self._say(Role.TASK, text)
        opening = opening_role(text)
        return self._say(Role.QUEUED if self._queued else opening, text)

    def _start(self, row_id: str, session: Record) -> Iterator[Event]:
        self._began = self._created = moment(session, "created")
        self._revert_point = revert_point(session)
        self._thread = str(row_id) if session.get("parentID") else ""
        project = session.get("projectID", "")
        self._commits = (project,) if _COMMIT.fullmatch(project) else ()
        yield from self._move(session["directory"])
        if not (title := session.get("title", "")).startswith(_UNTITLED) and not self._thread:
            yield from self._stamp([Details(title=title)])

    def _move(self, directory: str) -> Iterator[Event]:
        if directory and (directory := paths.resolve(directory)) != self._space.directory:
            # The project's root commit vouches only for the folder in which the session began.
            commits = () if self._space.directory else self._commits
            self._space.directory = directory
            yield from self._stamp([Place(directory=directory, commits=commits)])

    def _open(self, message: Record) -> Iterator[Event]:
        yield from self.flush_prompt()
        self._message = {}
        role, agent = message["role"], message.get("agent") or message.get("mode")
        if agent and agent not in ("plan", "compaction"):
            # Leaving plan mode accepts the plan.
            yield from self._say(Role.PLAN, self._plan_file or self._plan_reply)
            self._plan_file = self._plan_reply = ""
        self._message = {"role": role, "agent": agent, "summary": message.get("summary")}
        self._created = moment(message, "created") or self._created
        if role == "user":
            self._open_turn(message)
        elif role == "assistant":
            yield from self._open_step(message)

    def _open_turn(self, message: Record) -> None:
        self._queued, self._user_shell = self._created < self._busy_until, False
        self._space.written.clear()
        self._space.snapshot = (message.get("summary") or {}).get("diffs") or []

    def _open_step(self, message: Record) -> Iterator[Event]:
        self._busy_until = moment(message, "completed")
        place = message.get("path") or {}
        self._space.root = place.get("root") or self._space.root
        yield from self._move(place.get("cwd", ""))
        model = str(message.get("modelID") or self._model)
        if model != self._model and not message.get("summary"):
            self._model = model
            yield from self._stamp([Details(model=model)])
        if isinstance(tokens := message.get("tokens"), dict):
            usage = Usage(
                model=model,
                input=token_count(tokens, "input"),
                output=token_count(tokens, "output") + token_count(tokens, "reasoning"),
                cache_read=token_count(tokens.get("cache"), "read"),
                cache_write=token_count(tokens.get("cache"), "write"),
            )
            yield from self._stamp([usage], [usage.input, usage.output, usage.cache_read])

    def _whole_message(self, data: Record, undone: bool) -> Iterator[Event]:
        if 0 < moment(data, "created") <= self._first_layout_end:
            return  # some versions write both layouts
        if (restated := restate(data)) is None:
            yield unknown(data["type"])
            return
        message, parts = restated
        yield from self._open(message)
        yield from parse_each(parts, lambda part: self._part(restate_part(part), undone))
        if data["type"] == "location-switched":
            yield from self._move(data["location"]["directory"])
        elif data["type"] == "idle":
            self._busy_until = 0.0
        elif data.get("finish") == "tool-calls" and not data.get("error"):
            # What the user types meanwhile is dated when it is handed over, between two steps.
            self._busy_until += _STEERING_SECONDS

    def _part(self, part: Record, undone: bool) -> Iterator[Event]:
        kind = part["type"]
        if kind == "text":
            yield from self._text(part)
        elif kind == "tool":
            yield from self._tool(part, undone)
        elif kind == "reasoning":
            thought = (part.get("text") or "").strip()
            yield from self._say(Role.THOUGHT, thought, moment(part, "start"))
        elif kind == "subtask":
            command = part.get("command")
            self._typed.append(f"/{command.lstrip('/')}" if command else part["prompt"].strip())
        elif kind not in _BOOKKEEPING:
            yield unknown(kind)

    def _text(self, part: Record) -> Iterator[Event]:
        text, role = part["text"].strip(), self._message["role"]
        if part.get("synthetic") or part.get("ignored"):
            self._user_shell = self._user_shell or text.startswith(_USER_SHELL)
        elif role == "user":
            if typed := _typed_text(text):
                self._typed.append(typed)
        elif self._message["summary"] is True:
            yield from self._say(Role.SUMMARY, text)
        else:
            if self._message["agent"] == "plan":
                self._plan_reply = text or self._plan_reply
            yield from self._say(Role.REPLY, text, moment(part, "start"))

    def _tool(self, part: Record, undone: bool) -> Iterator[Event]:
        tool, state = part["tool"], part["state"]
        if self._user_shell:
            return
        events = tool_events(tool, state, self._space)
        started, ended = moment(state, "start"), moment(state, "end")
        for event in events:
            event.time = ended
            if isinstance(event, Edit):
                self._follow_plan(event, state["input"])
                if tool in ("bash", "shell"):
                    event.time = started  # the command may go on to commit, and to run for long
        events = without_edits(events) if undone else events
        if events:
            yield from self._stamp(events, [part.get("callID"), started, state["input"]])

    def _follow_plan(self, edit: Edit, given: Record) -> None:
        if _PLAN_FILE.search(edit.path):
            revised = self._plan_file.replace(
                given.get("oldString", ""), given.get("newString", "")
            )
            self._plan_file = given.get("content", revised).strip()

    def _say(self, role: Role, text: str, time: float = 0.0) -> Iterator[Event]:
        said: list[Event] = [Message(role=role, text=text, time=time)] if text else []
        return self._stamp(said, [text])  # not the time, which an upgrade drops from its copy

    def _stamp(self, events: list[Event], content: list[object] | None = None) -> Iterator[Event]:
        """A fork renews every id but keeps times and content, so keys are made of those."""
        key = ""
        if events and content and self._created:
            key = hashlib.sha256(orjson.dumps([self._created, *content])).hexdigest()[:24]
        for event in events:
            event.time = event.time or self._created
            event.key, event.thread = key, self._thread
            event.replayed = self._created < self._began
            yield event


def _typed_text(text: str) -> str:
    """Without plugins' reminders, or the quotes that `opencode run` puts around an argument."""
    if (quoted := _QUOTED_ARGUMENT.match(text)) and " " in quoted[1]:
        text = quoted[1].replace('\\"', '"') + text[quoted.end() :]
    return _REMINDER.sub("", text).strip()
