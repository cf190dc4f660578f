"""The events of a transcript. It has no results, so a call counts unless the turn broke off there.

A call is dated at the earliest that it can have been made, which is never after its commit. The
exception is writing over a file, which repeats the lines that others wrote before it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from lore_parsers import tools
from lore_parsers.agent import Record
from lore_parsers.dialogue import Call, Dialogue, Outcome
from lore_parsers.editors import is_absolute
from lore_parsers.events import CommitMade, Edit, Event, Role, Skipped
from lore_parsers.paths import resolve
from lore_parsers.records import parse_each, string, unknown

_STAMP = re.compile(
    r"([A-Z][a-z]{2})[a-z]* (\d+), (\d{4}),? (?:at )?(\d+):(\d\d)\s?([AP]M)? "
    r"\((?:UTC|GMT)(?:([-+])(\d+)(?::(\d\d))?)?\)"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_MINUTE = 60
_SITTING = 24 * 3600
_INJECTED = ("The above subagent result is already", "Briefly inform the user about the task")


def transcript_events(lines: list[Record], session_id: str, after: float) -> Iterator[Event]:
    """With `after`, only the turns whose own stamp is later."""
    turns = _Turns(session_id)
    folder = next((x["cwd"] for x in lines if isinstance(x.get("cwd"), str) and x["cwd"]), "")
    if after:
        later = (at for at, line in enumerate(lines) if _stamp(line) > after)
        lines = lines[next(later, len(lines)) :]
    followed = zip(lines, [*lines[1:], {}], strict=False)
    known = (
        x | {"cwd": folder, "broken": y.get("status", "success") != "success"} for x, y in followed
    )
    events = list(parse_each(known, turns.events))  # the next prompt tells when a turn had ended
    turns.close()
    return iter(events)


def _stamp(line: Record) -> float:
    """A prompt's own time, to the minute, or zero."""
    if found := _STAMP.search(str(line.get("timestamp"))):
        month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
        clock = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
        offset = (int(hours or 0) * 60 + int(minutes or 0)) * (-60 if sign == "-" else 60)
        with suppress(ValueError):
            date = int(year), _MONTHS.index(month) // 3 + 1, int(day)
            return datetime(*date, clock, int(minute), tzinfo=UTC).timestamp() - offset
    return 0.0


class _Turns(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self._written = 0.0  # when the file had been written up to this line
        self._written_before = 0.0  # the same at the look before, which did not find this line
        self._start_by = 0.0  # when the turn began, at the latest
        self._commits: list[tuple[Event, float]] = []
        self._seen: set[str] = set()  # the files that a call has named, and so exist

    def read(self, line: Record) -> Iterator[Event]:
        file, role = line["file"], line.get("role")
        self.thread = string(file["thread"])
        is_first = not self._written
        if (modified := float(file["modified"])) != self._written:
            self._written_before, self._written = self._written or float(file["created"]), modified
        if is_first or role == "user":
            self._open_turn(_stamp(line), is_first)
        yield from self.enter(line["cwd"])
        if role == "user":
            text = string(line["message"]["content"])
            yield from () if text.startswith(_INJECTED) else self.prompt(text)
        elif role == "assistant":
            for block in line["message"]["content"]:
                if block["type"] == "text":
                    yield from self.say(Role.REPLY, block["text"].removesuffix("[REDACTED]"))
                elif block["type"] == "tool_use" and not line["broken"]:
                    yield from self._call(string(block["name"]), block["input"])
        elif role or "type" not in line:
            yield unknown(role) if role else Skipped(reason="malformed record")

    def close(self, next_turn: float = 0.0) -> None:
        """A commit was made at some time in its turn."""
        for commit, written in self._commits:
            commit.time = max(min(written, next_turn or written), commit.time)
        self._commits.clear()

    def _open_turn(self, stamp: float, is_first: bool) -> None:
        self.close(stamp and stamp + _MINUTE)
        earliest = max(self._written_before, self.time)
        if stamp:
            self.time, self._start_by = stamp, min(stamp + _MINUTE, max(self._written, stamp))
        elif is_first:
            self.time = self._start_by = earliest
        else:  # over a longer time, a person may well have committed the same lines first
            self.time = earliest if self._written - earliest < _SITTING else self._written
            self._start_by = max(self._written, self.time)

    def _call(self, tool: str, given: object) -> Iterator[Event]:
        match tool, given:
            case "CallMcpTool", {"toolName": str(name), "arguments": arguments}:
                tool, given = f"mcp_{name}", arguments
        path = resolve(tools.first_text(given, tools.PATHS) or "", self.directory)
        for event in self.finish(Call("", tool, given, self.directory, self.time), Outcome()):
            if isinstance(event, CommitMade):
                self._commits.append((event, self._written))
            elif isinstance(event, Edit) and event.overwrite and event.path in self._seen:
                event.time = self._start_by
            if not isinstance(event, Edit) or is_absolute(event.path):
                yield event
        self._seen.add(path)
