"""Edits made through Claude Code's file tools and those of MCP servers, as it records them."""

from lore_parsers import file_edits, tools
from lore_parsers.agent import Record
from lore_parsers.claude_code.calls import ToolCall, ToolResult
from lore_parsers.events import Edit, Hunk
from lore_parsers.syntax import diffs
from lore_parsers.syntax.notebooks import cell_hunks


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
    mode = arguments.get("edit_mode", "replace")
    old = "" if mode == "insert" else details.get("old_source") or ""
    return cell_hunks(old, "" if mode == "delete" else arguments["new_source"])
