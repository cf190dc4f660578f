"""Removes excluded files' content from raw records.

It goes by field names, those of the agent's `CallLayout` among them, rather than by record type.
So the many records that repeat a call, and kinds that lore does not know yet, are covered too.
"""

import re
from enum import Enum, auto
from typing import Any

import orjson

from lore_parsers import paths, tools
from lore_parsers.agent import CallLayout, Record
from lore_why.privacy import excluded_text
from lore_why.privacy.carriers import Carriers
from lore_why.privacy.excluded_text import MARK, Excluded

# The names that tools use, whichever agent calls them.
_PATHS = "|".join(("(?:file|move|relative|display)?_?[pP]ath|file|filename|target", *tools.PATHS))
_ARGUMENTS = ("input", "arguments", "action")
_OUTPUTS = ("output", "stdout", "stderr", "diff")
_STRUCTURE = (
    r"\w*(?:_id|Id|ID|uuid|Uuid)|id|type|subtype|role|name|tool|status|kind|timestamp|cwd|workdir"
    "|version|sha|branch"
)
# What git and apply_patch say of their work.
_STATUS_LINES = (
    r"\[[^\n]{1,120} [0-9a-f]{7,64}\] .*",
    r"Success\. Updated the following files:$",
    r"[AMD] \S+$",
    "apply_patch verification failed",
)


class Mode(Enum):
    KEEP = auto()
    OUTPUT = auto()  # may quote excluded files among others
    STATUS = auto()  # the result of a call that names one
    BLANK = auto()  # the file's own content


class Scrubber:
    """Remembers which calls named an excluded file, so use one for each transcript."""

    def __init__(self, excluded: Excluded, layout: CallLayout) -> None:
        self._carriers = Carriers(excluded)
        self._excluded = self._carriers.excluded
        self._layout = layout
        self._arguments = {*_ARGUMENTS, *layout.arguments}
        self._outputs = {*_OUTPUTS, *layout.outputs}
        self._path_key = _any_of(_PATHS, *layout.paths)
        self._kept_key = _any_of(_PATHS, *layout.paths, _STRUCTURE, *layout.needed)
        self._status_line = _any_of(*_STATUS_LINES, *layout.status_lines)
        self._directory = ""
        self._calls: set[str] = set()
        self._jobs: set[str] = set()
        self._content_follows = False

    def scrub(self, record: Record) -> Record:
        try:
            clean: Record = self._walk(record, Mode.KEEP)
        except RecursionError:  # too deep to inspect, so none of it can be trusted
            return {"type": MARK}
        return clean

    def _walk(self, value: Any, mode: Mode) -> Any:
        if isinstance(value, dict):
            return self._object(value, mode)
        if isinstance(value, list):
            dropped = str if mode is Mode.BLANK else ()
            return [self._walk(item, mode) for item in value if not isinstance(item, dropped)]
        return self._string(value, mode) if isinstance(value, str) else value

    def _string(self, text: str, mode: Mode) -> str:
        if mode is Mode.BLANK:
            return ""
        if mode is Mode.KEEP:
            return self._message(text)
        if text.startswith('{"output"') and (nested := _nested(text)):
            clean = self._object(nested, mode)
            return text if clean == nested else orjson.dumps(clean).decode()
        if mode is Mode.OUTPUT:
            return excluded_text.clean_output(text, self._excluded, self._directory)
        if self._layout.job_started:
            self._jobs.update(re.findall(self._layout.job_started, text))
        return "\n".join(self._status_line.findall(text))

    def _message(self, text: str) -> str:
        """Attachments and `!` commands arrive as text: one names the file, the next holds it."""
        layout = self._layout
        if layout.typed_command and (typed := re.match(layout.typed_command, text)):
            command, self._content_follows = self._command(typed[1], self._directory)
            output = self._typed_output(text[typed.end() :])
            return f"{text[: typed.start(1)]}{command}{text[typed.end(1) : typed.end()]}{output}"
        if opening := next(filter(text.startswith, layout.sequels), ""):
            return opening + self._typed_output(text[len(opening) :])
        for pattern in (*layout.attachments, *layout.announcements):
            if found := re.match(pattern, text):
                self._content_follows = self._excluded(found[1], self._directory)
                return found[0] if self._content_follows and pattern in layout.attachments else text
        return text

    def _typed_output(self, text: str) -> str:
        return "" if self._content_follows else self._string(text, Mode.OUTPUT)

    def _object(self, node: Record, mode: Mode) -> Record:
        for key in ("cwd", "directory"):
            if isinstance(node.get(key), str):
                self._directory = paths.resolve(node[key])
        done, named = self._call(node)
        files = self._paths(node)
        for path in files:
            done |= self._carriers.see_change(path, node, self._directory)
        if any(map(self._names_path, files)):
            mode = Mode.BLANK
        elif mode is not Mode.BLANK and (named or self._answers_excluded_call(node)):
            mode = Mode.STATUS
        elif mode is Mode.KEEP and node.get("type", node.get("role")) in self._layout.result_types:
            mode = Mode.OUTPUT
        if named:
            self._calls.update(_strings(node, self._layout.call_ids))
        return {key: done[key] if key in done else self._field(node, key, mode) for key in node}

    def _field(self, node: Record, key: str, mode: Mode) -> Any:
        value = node[key]
        if mode is not Mode.KEEP and isinstance(value, str) and self._kept_key.fullmatch(key):
            return value
        if key in self._layout.by_path and isinstance(value, dict):
            return {path: self._change(path, change) for path, change in value.items()}
        if key == "files" and isinstance(value, list) and mode is not Mode.BLANK:
            return self._walk(value, Mode.KEEP)  # each has a path of its own
        if key == self._layout.details and mode is Mode.KEEP:
            mode = self._details_mode(node, value)
        elif key in self._outputs and mode is Mode.KEEP:
            mode = Mode.OUTPUT
        return self._walk(value, mode)

    def _change(self, path: str, change: Any) -> Any:
        is_record = isinstance(change, dict)
        texts = self._carriers.see_change(path, change, self._directory) if is_record else {}
        mode = Mode.BLANK if self._excluded(path, self._directory) else Mode.KEEP
        clean = self._walk(change, mode)
        return clean | texts if texts else clean

    def _details_mode(self, row: Record, details: Any) -> Mode:
        message = row.get("message")
        blocks = message.get("content") if isinstance(message, dict) else None
        for block in blocks if isinstance(blocks, list) else ():
            if isinstance(block, dict) and self._answers_excluded_call(block):
                return Mode.STATUS
        is_search = isinstance(details, dict) and details.keys() & self._layout.search_details
        return Mode.OUTPUT if is_search else Mode.KEEP

    def _answers_excluded_call(self, node: Record) -> bool:
        return bool(self._calls and self._calls & _strings(node, self._layout.result_ids))

    def _is_excluded_file(self, node: Record) -> bool:
        return any(map(self._names_path, self._paths(node)))

    def _paths(self, node: Record) -> list[str]:
        return [
            x for key, x in node.items() if isinstance(x, str) and self._path_key.fullmatch(key)
        ]

    def _names_path(self, path: str) -> bool:
        return self._excluded(path, self._directory) or self._excluded(path + "/", self._directory)

    def _call(self, node: Record) -> tuple[Record, bool]:
        """The cleaned fields that say what to do, and whether they name an excluded file."""
        done, named = {}, False
        workdir = tools.first_text(node, ("workdir", "dir_path"))
        directory = paths.resolve(workdir or ".", self._directory)
        for key, value in node.items():
            if key in ("command", "cmd", "commands"):
                done[key], found = self._command(value, directory)
            elif key == "patchText" and isinstance(value, str):
                done[key], found = self._carriers.clean_patch(value, directory)
            elif key in self._arguments:
                done[key], found = self._input(value)
            else:
                continue
            named |= found
        return done, named

    def _input(self, value: Any) -> tuple[Any, bool]:
        if isinstance(value, dict):
            polls = any(str(value.get(key)) in self._jobs for key in self._layout.job_ids)
            clean = self._object(value, Mode.BLANK if polls else Mode.KEEP)
            return clean, polls or self._is_excluded_file(value) or self._call(value)[1]
        if not isinstance(value, str):
            return self._walk(value, Mode.KEEP), False
        if nested := _nested(value):
            clean, named = self._input(nested)
            return (value if clean == nested else orjson.dumps(clean).decode()), named
        if value.lstrip().startswith("*** Begin Patch"):
            return self._carriers.clean_patch(value, self._directory)
        return excluded_text.clean_script(value, self._excluded, self._directory)

    def _command(self, command: Any, directory: str) -> tuple[Any, bool]:
        if isinstance(command, str):
            return self._carriers.clean_command(command, directory)
        if not isinstance(command, list):
            return self._walk(command, Mode.KEEP), False
        if len(command) == 2 and command[0] == "apply_patch":
            patch, named = self._input(command[1])
            return [command[0], patch], named
        cleaned = [self._command(argument, directory) for argument in command]
        return [argument for argument, _ in cleaned], any(named for _, named in cleaned)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{'|'.join(patterns)})", re.MULTILINE)


def _strings(node: Record, keys: tuple[str, ...]) -> set[str]:
    return {node[key] for key in keys if isinstance(node.get(key), str)}


def _nested(text: str) -> Record | None:
    try:
        value = orjson.loads(text) if text.lstrip().startswith("{") else None
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None
