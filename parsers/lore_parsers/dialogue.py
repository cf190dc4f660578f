"""What the parsers share: an agent's module says what each record is, and this makes the events."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from lore_parsers import evidence, tools
from lore_parsers.agent import Record
from lore_parsers.events import (
    Command,
    Details,
    Edit,
    Event,
    Hunk,
    Message,
    Place,
    Refusal,
    Role,
    Usage,
)
from lore_parsers.file_edits import KnownFiles, Recorded, edits_of, proposed_lines
from lore_parsers.paths import resolve
from lore_parsers.records import is_trimmed, parse_each, string, timestamp, token_count, trim_output
from lore_parsers.syntax.shell import shell_events
from lore_parsers.tools import first_text

_SLASH = re.compile(r"/[a-z][\w:.-]*(?:\s|$)")
_ANSWER_LABEL = re.compile(r"\AUser (?:responded|selected|answered|wrote): ?|</?answer>")
_REJECTION = re.compile(
    r"(?i)\buser (?:has )?(?:rejected|denied|declined|did not allow)"
    r"|(?:rejected|denied|declined) by (?:the )?user"
)
_FEEDBACK = re.compile(r"(?is)feedback:\s*(?:<feedback>)?(.*?)(?:</feedback>|\Z)")
_PARTIAL_READ = ("offset", "limit", "view_range", "start_line", "end_line", "startLine")


@dataclass(slots=True, frozen=True)
class Outcome:
    """How a call ended."""

    text: str = ""
    failed: bool = False
    ran: bool = True  # a command can fail after it has written files; one that was stopped cannot
    rejected: bool = False  # by the user, and not by a rule or a hook
    feedback: str = ""  # the user's reason for that
    hunks: list[Hunk] | None = None  # the change to a file, if the agent recorded it
    before: str | None = None  # the file's earlier text, which is empty for a new one
    reworked: bool = False  # the user changed the proposal before accepting it


def opening_role(text: str) -> Role:
    return Role.SLASH if _SLASH.match(text) else Role.PROMPT


def failure(text: str, *, ran: bool = False) -> Outcome:
    """Agents word it differently when it was the user who said no."""
    rejected = not ran and _REJECTION.search(text[:300])
    reason = _FEEDBACK.search(text) if rejected else None
    return Outcome(text, True, ran, bool(rejected), reason[1] if reason else "")


@dataclass(slots=True, frozen=True)
class Call:
    key: str
    tool: str
    arguments: Any
    directory: str
    started: float


class Dialogue:
    """One transcript. `read` sets what it learns of the moment, and its events are stamped so."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.time = 0.0
        self.key = ""  # of the record. A fork's copy must have the same.
        self.thread = ""
        self.replayed = False
        self.directory = ""
        self._models: dict[str, str] = {}  # by thread
        self._calls: defaultdict[str, deque[Call]] = defaultdict(deque)  # local models repeat ids
        self.files = KnownFiles()

    @classmethod
    def parse(cls, records: Iterable[Record], session_id: str) -> Iterator[Event]:
        return parse_each(records, cls(session_id).events)

    def read(self, record: Record) -> Iterable[Event]:
        raise NotImplementedError

    def events(self, record: Record) -> Iterator[Event]:
        for event in self.read(record):
            event.time, event.key = event.time or self.time, event.key or self.key
            event.thread, event.replayed = self.thread, self.replayed
            yield event

    def at(self, moment: object, key: object = "") -> None:
        """Start a record. A time is ISO text or milliseconds, and without one the last stands."""
        self.key = string(key)
        if isinstance(moment, str):
            self.time = timestamp(moment)
        elif isinstance(moment, int | float) and 0 < moment < 1e14:
            self.time = moment / 1000

    def enter(self, folder: object, branch: object = "", commit: object = "") -> list[Event]:
        directory = resolve(string(folder)) or self.directory
        if not directory or (directory == self.directory and not commit):
            return []
        self.directory, self.files.project = directory, self.files.project or directory
        commits = (string(commit),) if commit else ()
        return [Place(directory=directory, branch=string(branch), commits=commits)]

    def use(self, model: object) -> list[Event]:
        if not model or model == self._models.get(self.thread):
            return []
        self._models[self.thread] = string(model)
        return [Details(model=string(model))]

    def say(self, role: Role, text: object) -> list[Event]:
        said = string(text).strip()
        return [Message(role=role, text=said)] if said else []

    def prompt(self, text: str) -> list[Event]:
        """What stands in the user's place. For a subagent, that is its parent."""
        return self.say(Role.TASK if self.thread else opening_role(text.lstrip()), text)

    def spent(self, usage: object, names: str, *, cache_included: bool = False) -> list[Event]:
        """`names` are the keys of input, output, cache read and cache write; `a+b` is a sum."""
        sums = (sum(token_count(usage, x) for x in name.split("+")) for name in names.split())
        given, output, read, written = sums
        given = max(given - read - written, 0) if cache_included else given
        model = self._models.get(self.thread) or self._models.get("", "")
        spent = Usage(model=model, input=given, output=output, cache_read=read, cache_write=written)
        return [spent] if given or output else []

    def called(self, call_id: object, tool: object, arguments: object) -> None:
        call = Call(string(call_id), string(tool), arguments, self.directory, self.time)
        self._calls[call.key].append(call)

    def waiting(self, call_id: object) -> Call | None:
        calls = self._calls.get(string(call_id))
        return calls[0] if calls else None

    def returned(self, call_id: object, outcome: Outcome) -> list[Event]:
        calls = self._calls.get(string(call_id))
        if not calls:
            return []
        # An earlier reply's call of that id was never answered.
        while calls[0].started < calls[-1].started:
            calls.popleft()
        call = calls.popleft()
        if not calls:
            del self._calls[call.key]
        return self.finish(call, outcome)

    def finish(self, call: Call, outcome: Outcome) -> list[Event]:
        events = self._refused(call, outcome) if outcome.rejected else self._done(call, outcome)
        for event in events:
            event.key = call.key
        return events

    def reply(self, content: object) -> Iterator[Event]:
        """A model's message, as text or in blocks like Anthropic's."""
        for block in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            kind = block["type"]
            if kind == "text":
                yield from self.say(Role.REPLY, block["text"])
            elif kind in ("thinking", "reasoning"):
                yield from self.say(Role.THOUGHT, block.get("thinking") or block.get("text"))
            elif kind in ("tool_use", "toolCall"):
                given = block["input"] if "input" in block else block["arguments"]
                self.called(block.get("id"), block["name"], given)

    def _refused(self, call: Call, outcome: Outcome) -> list[Event]:
        edits = edits_of(call.tool, call.arguments, call.directory)
        events: list[Event] = [Refusal(path=x.path, lines=proposed_lines([x])) for x in edits]
        if reason := outcome.feedback.strip():
            path = edits[0].path if edits else ""
            events.append(Message(role=Role.FEEDBACK, text=reason, refused_path=path))
        return events

    def _done(self, call: Call, outcome: Outcome) -> list[Event]:
        kind, given = tools.kind_of(call.tool), call.arguments
        if kind == tools.SHELL:
            return self._command(call, outcome)
        if outcome.failed or not outcome.ran:
            return []
        if kind == tools.READ:
            return self._listing(call, outcome.text)
        if kind == tools.DELEGATION:
            return self.say(Role.REPORT, outcome.text)
        if kind == tools.QUESTION:
            return self.say(Role.ANSWER, _answer(given, outcome.text))
        if kind in (tools.PLAN, tools.FAREWELL):
            role = Role.PLAN if kind == tools.PLAN else Role.REPLY
            return self.say(role, first_text(given, ("plan", "summary", "result", "response")))
        if not kind:
            return self.say(Role.DOCUMENT, evidence.from_tracker(outcome.text))
        recorded = Recorded(outcome.text, outcome.hunks, outcome.before, outcome.reworked)
        return [*self.files.edits(call.tool, given, call.directory, recorded)]

    def _listing(self, call: Call, text: str) -> list[Event]:
        path = self.files.path(call.arguments, call.directory)
        if path and not is_trimmed(text) and not any(map(call.arguments.get, _PARTIAL_READ)):
            self.files.saw(path, text)
        return [*evidence.document(path, text)]

    def _command(self, call: Call, outcome: Outcome) -> list[Event]:
        command = (first_text(call.arguments, ("command", "cmd")) or "").strip()
        if not command:
            return []
        if not outcome.ran:
            return [Command(text=command, output=trim_output(outcome.text), failed=True)]
        folder = resolve(first_text(call.arguments, tools.FOLDERS) or ".", call.directory)
        events = shell_events(
            command,
            folder,
            outcome.text,
            outcome.failed,
            started=call.started,
            powershell=call.tool.lower() == "powershell",
        )
        for event in events:
            if isinstance(event, Edit):
                event.time = call.started  # the command may go on to commit, and to run for long
                self.files.forget(event.path)
        return events


def _answer(arguments: object, result: str) -> str:
    """A question may come at the end of a whole report, which is not the user's words."""
    lines = (first_text(arguments, ("question",)) or "").strip().split("\n")
    asked = next((line for line in reversed(lines) if "?" in line), lines[0])
    answer = _ANSWER_LABEL.sub("", result)
    return " ".join(f"{asked} → {answer}".split()) if asked else answer
