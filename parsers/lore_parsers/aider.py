"""Aider, which appends all of a repository's sessions to one Markdown file in its root."""

import os
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from lore_parsers.agent import CallLayout, Origin, Reading, Record, Source
from lore_parsers.aider_log import records_in
from lore_parsers.dialogue import Dialogue
from lore_parsers.discovery import files_in, newest_file
from lore_parsers.events import Command, CommitMade, Edit, Event, Role
from lore_parsers.file_edits import Recorded
from lore_parsers.paths import resolve
from lore_parsers.records import parse_each, replace_same, string, unknown

# Its records hold no calls. Each edit is an object with a `path`, or a patch.
CALL_LAYOUT = CallLayout(arguments=(), call_ids=(), result_ids=(), outputs=(), status_lines=())

_START = re.compile(rb"^(?:\xef\xbb\xbf)?# aider chat started at ([\d-]{10} [\d:]{8})\s", re.M)
_INPUT = re.compile(r"^# ([\d-]{10} [\d:.]{8,})\n\+(.*)", re.MULTILINE)
_ASKING = re.compile(r"/(?:ask|code|architect|context|help)\s+")
_MODEL = re.compile(r"(?:Main model|Models?): (\S+) with ")
_COMMIT = re.compile(r"Commit ([0-9a-f]{7,64}) (.*)")
_DIRTY = re.compile(r"Committing (.+) before applying edits\.")
_TOKENS = re.compile(r"([\d.]+)(k?) (sent|received|cache hit|cache write)")
_COUNTS = {"sent": "input", "received": "output", "cache hit": "read", "cache write": "write"}


def discover(location: Path) -> Iterator[Source]:
    """A source's stamp also says where in the file its session lies."""
    is_named = location.is_file() and location.suffix == ".md"
    found = files_in(location, "aider", lambda _, x: is_named or x == ".aider.chat.history.md")
    for path in found:
        data, changed = Path(path).read_bytes(), os.path.getmtime(path)
        starts = {x[1].decode(): x.start() for x in reversed(list(_START.finditer(data)))}
        edges = sorted((offset, name) for name, offset in starts.items())
        for (start, name), (end, _) in zip(edges, [*edges[1:], (len(data), "")], strict=False):
            stamp = f"{start}:{end}:{zlib.crc32(data[start:end])}"
            yield Source("aider", path, name, stamp, end - start, changed)


def last_used(location: Path) -> float:
    return newest_file(location)


def origin(source: Source) -> Origin | None:
    """A launch at which nothing was asked is no session."""
    return Origin(source.name, _directory(source)) if "\n#### " in _text(source) else None


def read(source: Source, cursor: str) -> Reading:
    return Reading(_timed(source))


def merge(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    """The file only grows, so a record is known by its place among those of its type."""
    return replace_same(kept, fresh, lambda record: str(record.get("type")))


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    session = _Session(session_id)
    events = list(parse_each(records, session.events))
    return (event for event in events if id(event) not in session.undone)


def resume_command(session_id: str) -> list[str]:
    return ["aider", "--restore-chat-history"]


def _text(source: Source) -> str:
    with open(source.path, "rb") as file:
        file.seek(int(source.stamp.partition(":")[0]))
        return file.read(source.size).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _directory(source: Source) -> str:
    return resolve(os.path.dirname(os.path.abspath(source.path)))


def _timed(source: Source) -> Iterator[Record]:
    """Times are local and name no zone, so they are settled on the machine that wrote them."""
    moment = datetime.fromisoformat(source.name)
    yield {"type": "start", "cwd": _directory(source), "time": moment.timestamp()}
    typed = Path(source.path).with_name(".aider.input.history")
    inputs = _inputs(typed, typed.stat().st_mtime_ns) if typed.is_file() else {}
    for record in records_in(_text(source).partition("\n")[2]):
        if record["type"] == "prompt":
            times = inputs.get(record["text"].partition("\n")[0], [])
            if (index := bisect_left(times, str(moment))) < len(times):
                moment = datetime.fromisoformat(times[index])
            record["time"] = moment.timestamp()
        yield record


@lru_cache(maxsize=1)
def _inputs(file: Path, changed: int) -> dict[str, list[str]]:
    """When each first line was typed."""
    times: dict[str, list[str]] = {}
    for moment, line in _INPUT.findall(file.read_text("utf-8-sig", "replace")):
        times.setdefault(line.rstrip(), []).append(moment)
    return times


class _Session(Dialogue):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self.undone: set[int] = set()  # the ids of events
        self._proposed: list[Record] = []  # by the last reply
        self._created: set[str] = set()
        self._dirty: set[str] = set()  # a person's changes to these were committed first
        self._uncommitted: list[Edit] = []
        self._committed: dict[str, list[Edit]] = {}
        self._last_prompt = self._last_output = ""
        self._replies = 0

    def read(self, record: Record) -> Iterator[Event]:
        kind = record["type"]
        self.at(float(record["time"]) * 1000 if "time" in record else None)
        if kind == "start":
            yield from self.enter(record["cwd"])
        elif kind == "prompt":
            yield from self._prompt(string(record["text"]))
        elif kind == "reply":
            self._proposed, self._last_prompt = list(record["edits"]), ""
            yield from self.say(Role.THOUGHT, record["thought"])
            yield from self.say(Role.REPLY, record["text"])
        elif kind == "output":
            yield from self._output(string(record["output"]))
            self._last_output = record["output"]
        elif kind == "partly applied":
            verdicts = zip(self._proposed, record["applied"], strict=False)
            yield from self._apply([edit for edit, applied in verdicts if applied])
        else:
            yield unknown(kind)

    def _prompt(self, text: str) -> Iterator[Event]:
        """`/ask` and its like are logged again without the command. The others ask nothing."""
        asking = _ASKING.match(text)
        words = text[asking.end() :] if asking else text
        if words != self._last_prompt and (asking or not re.match(r"/[a-z-]+(?:\s|$)|!", text)):
            self._last_prompt = words
            yield from self.say(Role.PROMPT, words.removeprefix("<blank>"))

    def _output(self, line: str) -> Iterator[Event]:
        if model := _MODEL.match(line):
            yield from self.use(model[1])
        elif line.startswith("Tokens: "):
            found = _TOKENS.findall(line)  # thousands are rounded
            counts = {_COUNTS[name]: round(float(x) * (1000 if k else 1)) for x, k, name in found}
            self._replies += 1
            self.key = f"{self.session_id} {self._replies}"
            yield from self.spent(counts, "input output read write", cache_included=True)
        elif line.startswith("Create new file?"):
            self._created.add(self._last_output)
        elif line.startswith("Applied edit to "):
            yield from self._apply(self._proposed, line.removeprefix("Applied edit to "))
        elif line.startswith("Running "):
            yield Command(text=line.removeprefix("Running "), output="", failed=False)
        elif dirty := _DIRTY.fullmatch(line):
            self._dirty.add(dirty[1])
        elif (commit := _COMMIT.fullmatch(line)) and not _DIRTY.fullmatch(self._last_output):
            self._committed[commit[1]], self._uncommitted = self._uncommitted, []
            yield CommitMade(
                directory=self.directory, sha=commit[1], subject=commit[2], started=self.time
            )
        elif line.startswith("Removed: "):  # by /undo
            self.undone.update(map(id, self._committed.get(line.split()[1], ())))

    def _apply(self, proposed: list[Record], name: str = "") -> Iterator[Edit]:
        """Only those of the file that is named, if one is."""
        wanted = resolve(name.replace("\\", "/"), self.directory)
        recorded = Recorded(before="" if name in self._created else None)
        is_dirty = name in self._dirty
        self.files.forget(wanted)  # people edit between turns, so an earlier text misleads
        for given in proposed:
            path = self.files.path(given, self.directory)
            # A whole text carries along what a person had just changed, and hides which that is.
            if (name and path and path != wanted) or (is_dirty and "content" in given):
                continue
            tool = "edit" if path else "patch"
            for edit in self.files.edits(tool, given, self.directory, recorded):
                if not name or edit.path == wanted:
                    self._uncommitted.append(edit)
                    yield edit
        self._created.discard(name)
        self._dirty.discard(name)
