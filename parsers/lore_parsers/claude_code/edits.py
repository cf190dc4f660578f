"""Edits made through Claude Code's file tools, and through MCP tools of the same shape."""

import json
import re

from lore_parsers.agent import Record
from lore_parsers.claude_code.calls import ToolCall, ToolResult
from lore_parsers.events import Edit, Hunk
from lore_parsers.paths import resolve
from lore_parsers.syntax import diffs

_FILE_TOOLS = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Write"})
_MCP_FILE_TOOL = re.compile(
    r"mcp__.+__(?:Write|Edit|write_file|edit_file|edit_block|create_text_file|create_new_file"
    r"|replace_text_in_file)"
)
_PATH_FIELDS = ("file_path", "notebook_path", "path", "relative_path", "pathInProject")
_TEXT_FIELDS = ("content", "text")
_REPLACEMENT_FIELDS = (("old_string", "new_string"), ("oldText", "newText"))
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def is_file_tool(name: str) -> bool:
    return name in _FILE_TOOLS or _MCP_FILE_TOOL.fullmatch(name) is not None


def edited_path(call: ToolCall) -> str:
    """Empty for a call that edits no file."""
    path = _first(call.input, _PATH_FIELDS) if is_file_tool(call.tool) else None
    return resolve(path, call.directory) if path else ""


def proposed_lines(call: ToolCall) -> list[str]:
    steps = call.input.get("edits") or [call.input]
    pairs = [(step.get(old), step.get(new)) for step in steps for old, new in _REPLACEMENT_FIELDS]
    return diffs.new_lines([*pairs, (None, _first(call.input, _TEXT_FIELDS))])


def patch_hunks(patch: list[Record]) -> list[Hunk]:
    return [hunk for part in patch for hunk in diffs.from_marked_lines(part["lines"])]


class KnownFiles:
    """Reads successful calls, and follows the text of the files that the transcript wrote whole."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def forget(self, path: str) -> None:
        self._texts.pop(path, None)

    def edits(self, call: ToolCall, result: ToolResult) -> list[Edit]:
        path = edited_path(call)
        if not path or result.details.get("staged") or call.input.get("dryRun"):
            return []
        edit = Edit(path=path, tool=call.tool, hunks=[], substitutions=[])
        if call.tool == "NotebookEdit":
            edit.hunks = _cell_hunks(call.input, result.details)
        elif (text := _first(call.input, _TEXT_FIELDS)) is not None:
            self._write(edit, text, call, result)
        else:
            self._replace(edit, call, result)
        return [edit] if edit.hunks or edit.substitutions else []

    def _write(self, edit: Edit, text: str, call: ToolCall, result: ToolResult) -> None:
        details = result.details
        known = self._texts.pop(edit.path, None)
        if call.input.get("mode") == "append":
            edit.hunks = diffs.whole_text(text)
            return
        self._texts[edit.path] = text
        if details.get("structuredPatch"):
            edit.hunks = _recorded_hunks(details, text)
        elif details.get("type") == "create" or result.text.startswith("File created"):
            edit.hunks = diffs.whole_text(text)
        elif (old := details.get("originalFile") or known) is not None:
            edit.hunks = diffs.between(old, text)
        else:
            edit.hunks, edit.overwrite = diffs.whole_text(text), True

    def _replace(self, edit: Edit, call: ToolCall, result: ToolResult) -> None:
        steps = [
            (step[old], step[new], -1 if step.get("replace_all") else 1)
            for step in call.input.get("edits") or [call.input]
            for old, new in _REPLACEMENT_FIELDS
            if old in step
        ]
        known = self._texts.pop(edit.path, None)
        changed = _applied(steps, known)
        if changed is not None:
            self._texts[edit.path] = changed
        if result.details.get("structuredPatch"):
            edit.hunks = _recorded_hunks(result.details, "\n".join(new for _, new, _ in steps))
        elif known is not None and changed is not None:
            edit.hunks = diffs.between(known, changed)
        else:
            for old, new, _ in steps:
                hunks, substitutions = diffs.replacement(old, new)
                edit.hunks += hunks
                edit.substitutions += substitutions


def _first(arguments: Record, names: tuple[str, ...]) -> str | None:
    return next((arguments[name] for name in names if isinstance(arguments.get(name), str)), None)


def _applied(steps: list[tuple[str, str, int]], text: str | None) -> str | None:
    """None if the text is unknown, or shows itself to be out of date."""
    for old, new, count in steps:
        if text is None or not old or old not in text:
            return None
        text = text.replace(old, new, count)
    return text


def _recorded_hunks(details: Record, proposed: str) -> list[Hunk]:
    hunks = patch_hunks(details["structuredPatch"])
    if details.get("userModified"):  # the user reworked the proposal before accepting it
        own = {_plain(line) for line in diffs.split_lines(proposed)}
        for hunk in hunks:
            hunk.added = [line for line in hunk.added if _plain(line) in own]
    return hunks


def _plain(line: str) -> str:
    return line.strip().translate(_STRAIGHT_QUOTES)


def _cell_hunks(arguments: Record, details: Record) -> list[Hunk]:
    """A cell's source lands on disk as one JSON string, on one line."""
    mode = arguments.get("edit_mode", "replace")
    # In a new cell other fields follow the source; in Jupyter's own order it is the last.
    comma = "," if mode == "insert" else ""
    added = [] if mode == "delete" else [_source_line(arguments["new_source"]) + comma]
    removed = [_source_line(details["old_source"])] if details.get("old_source") else []
    return [Hunk(added, removed, [], [])] if added != removed else []


def _source_line(source: str) -> str:
    return f'   "source": {json.dumps(source, ensure_ascii=False)}'
