"""Edits made through Claude Code's file tools and those of MCP servers, as it records them."""

import json

from lore_parsers import file_edits, tools
from lore_parsers.agent import Record
from lore_parsers.claude_code.calls import ToolCall, ToolResult
from lore_parsers.events import Edit, Hunk
from lore_parsers.syntax import diffs


def is_file_tool(name: str) -> bool:
    return tools.kind_of(name) in tools.EDITING


def edited_path(call: ToolCall) -> str:
    """Empty for a call that edits no file."""
    path = file_edits.KnownFiles().path(call.input, call.directory)
    return path if is_file_tool(call.tool) else ""


def proposed_lines(call: ToolCall) -> list[str]:
    return file_edits.proposed_lines(file_edits.edits_of(call.tool, call.input, call.directory))


def patch_hunks(patch: list[Record]) -> list[Hunk]:
    return [hunk for part in patch for hunk in diffs.from_marked_lines(part["lines"])]


def call_edits(files: file_edits.KnownFiles, call: ToolCall, result: ToolResult) -> list[Edit]:
    details = result.details
    if details.get("staged"):
        return []
    is_new = details.get("type") == "create" or result.text.startswith("File created")
    hunks = patch_hunks(details.get("structuredPatch") or []) or None
    if call.tool == "NotebookEdit":
        hunks = _cell_hunks(call.input, details)
    before = "" if is_new else details.get("originalFile") or None
    recorded = file_edits.Recorded(result.text, hunks, before, bool(details.get("userModified")))
    return files.edits(call.tool, call.input, call.directory, recorded)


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
