"""Removes excluded files' content from raw records.

It goes by the field names that agents use rather than by record type, so the many records that
repeat a call, and kinds that lore does not know yet, are covered too.
"""

import re
from enum import Enum, auto
from typing import Any

import orjson

from lore_parsers import paths
from lore_parsers.agent import Record
from lore_why.privacy import excluded_text
from lore_why.privacy.excluded_text import MARK, Excluded

_PATHS = re.compile(
    r"(?:file|notebook|move|relative|display)?_?[pP]ath|file|filename|target|target_file"
)
_STRUCTURE = re.compile(
    r"\w*(?:_id|Id|ID|uuid|Uuid)|id|type|subtype|role|name|tool|status|kind|timestamp|cwd|workdir"
    r"|version|gitBranch|sha|branch|userFeedback|toolDenialKind|edit_mode|changedFiles"
)
_INPUTS = ("input", "arguments", "tool_input", "action")
_OUTPUTS = frozenset(
    {"output", "stdout", "stderr", "aggregated_output", "formatted_output", "fullOutput", "diff"}
)
_OWN_IDS = ("id", "call_id", "toolUseId", "toolUseID")
_CALL_IDS = ("tool_use_id", "call_id", "toolUseID", "parentToolUseID")
_JOB_IDS = ("session_id", "bash_id", "task_id", "cell_id")
_JOB = re.compile(r"(?:running with (?:session|cell) ID|background with ID:) (\w+)")
_ATTACHED = re.compile(
    r'Called the Read tool with the following input: \{"filePath":"(.+?)"|<path>(.+?)</path>'
    r"|<ide_selection>The user selected the lines \d+ to \d+ from (.+?):\n"
)


class Mode(Enum):
    KEEP = auto()
    OUTPUT = auto()  # may quote excluded files among others
    STATUS = auto()  # the result of a call that names one
    BLANK = auto()  # the file's own content


class Scrubber:
    """Remembers which calls named an excluded file, so use one for each transcript."""

    def __init__(self, excluded: Excluded) -> None:
        self._excluded = excluded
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
        self._jobs.update(_JOB.findall(text))
        return excluded_text.status_only(text)

    def _message(self, text: str) -> str:
        """Attachments and `!` commands arrive as text: one names the file, the next holds it."""
        if text.startswith("<bash-input>"):
            command = text.removeprefix("<bash-input>").removesuffix("</bash-input>")
            command, self._content_follows = self._command(command, self._directory)
            return f"<bash-input>{command}</bash-input>" if self._content_follows else text
        if text.startswith(("<bash-stdout>", "<file>")) and self._content_follows:
            return text[: text.index(">") + 1]
        if found := _ATTACHED.match(text):
            self._content_follows = self._excluded(found[found.lastindex or 0], self._directory)
            if self._content_follows and not found[1]:
                return found[0]
        return text

    def _object(self, node: Record, mode: Mode) -> Record:
        for key in ("cwd", "directory"):
            if isinstance(node.get(key), str):
                self._directory = paths.resolve(node[key])
        done, named = self._call(node)
        if self._is_excluded_file(node):
            mode = Mode.BLANK
        elif mode is not Mode.BLANK and (named or self._answers_excluded_call(node)):
            mode = Mode.STATUS
        elif mode is Mode.KEEP and node.get("type") == "tool_result":
            mode = Mode.OUTPUT
        if named:
            self._calls.update(_strings(node, _OWN_IDS))
        return {key: done[key] if key in done else self._field(node, key, mode) for key in node}

    def _field(self, node: Record, key: str, mode: Mode) -> Any:
        value = node[key]
        if mode is not Mode.KEEP and isinstance(value, str) and _is_structure(key):
            return value
        if key == "changes" and isinstance(value, dict):
            return {path: self._change(path, change) for path, change in value.items()}
        if key == "files" and isinstance(value, list) and mode is not Mode.BLANK:
            return self._walk(value, Mode.KEEP)  # each has a path of its own
        if key == "toolUseResult" and mode is Mode.KEEP:
            mode = self._result_mode(node)
        elif key in _OUTPUTS and mode is Mode.KEEP:
            mode = Mode.OUTPUT
        return self._walk(value, mode)

    def _change(self, path: str, change: Any) -> Any:
        return self._walk(
            change, Mode.BLANK if self._excluded(path, self._directory) else Mode.KEEP
        )

    def _result_mode(self, row: Record) -> Mode:
        """Claude Code keeps a result's details beside the block that names its call."""
        message, details = row.get("message"), row["toolUseResult"]
        blocks = message.get("content") if isinstance(message, dict) else None
        for block in blocks if isinstance(blocks, list) else ():
            if isinstance(block, dict) and self._answers_excluded_call(block):
                return Mode.STATUS
        is_search = isinstance(details, dict) and "numFiles" in details
        return Mode.OUTPUT if is_search else Mode.KEEP

    def _answers_excluded_call(self, node: Record) -> bool:
        return bool(self._calls) and not self._calls.isdisjoint(_strings(node, _CALL_IDS))

    def _is_excluded_file(self, node: Record) -> bool:
        return any(
            isinstance(value, str) and _PATHS.fullmatch(key) and self._names_path(value)
            for key, value in node.items()
        )

    def _names_path(self, path: str) -> bool:
        return self._excluded(path, self._directory) or self._excluded(path + "/", self._directory)

    def _call(self, node: Record) -> tuple[Record, bool]:
        """The cleaned fields that say what to do, and whether they name an excluded file."""
        done, named = {}, False
        workdir = node.get("workdir")
        directory = paths.resolve(workdir if isinstance(workdir, str) else ".", self._directory)
        for key, value in node.items():
            if key in ("command", "cmd"):
                done[key], found = self._command(value, directory)
            elif key == "patchText" and isinstance(value, str):
                done[key], found = excluded_text.clean_patch(value, self._excluded, directory)
            elif key in _INPUTS:
                done[key], found = self._input(value)
            else:
                continue
            named |= found
        return done, named

    def _input(self, value: Any) -> tuple[Any, bool]:
        if isinstance(value, dict):
            polls = any(str(value.get(key)) in self._jobs for key in _JOB_IDS)
            named = polls or self._is_excluded_file(value) or self._call(value)[1]
            return self._object(value, Mode.BLANK if polls else Mode.KEEP), named
        if not isinstance(value, str):
            return self._walk(value, Mode.KEEP), False
        if nested := _nested(value):
            clean, named = self._input(nested)
            return (value if clean == nested else orjson.dumps(clean).decode()), named
        if value.lstrip().startswith("*** Begin Patch"):
            return excluded_text.clean_patch(value, self._excluded, self._directory)
        return excluded_text.clean_script(value, self._excluded, self._directory)

    def _command(self, command: Any, directory: str) -> tuple[Any, bool]:
        if isinstance(command, str):
            return excluded_text.clean_command(command, self._excluded, directory)
        if not isinstance(command, list):
            return self._walk(command, Mode.KEEP), False
        if len(command) == 2 and command[0] == "apply_patch":
            patch, named = self._input(command[1])
            return [command[0], patch], named
        cleaned = [self._command(argument, directory) for argument in command]
        return [argument for argument, _ in cleaned], any(named for _, named in cleaned)


def _is_structure(key: str) -> bool:
    return bool(_STRUCTURE.fullmatch(key) or _PATHS.fullmatch(key))


def _strings(node: Record, keys: tuple[str, ...]) -> list[str]:
    return [node[key] for key in keys if isinstance(node.get(key), str)]


def _nested(text: str) -> Record | None:
    try:
        value = orjson.loads(text) if text.lstrip().startswith("{") else None
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None
