"""Cursor, the editor and the CLI. It also runs Claude Code's hooks, with its own JSON."""

from __future__ import annotations

import json

from lore_parsers.tools import PATHS, first_text
from lore_why.agents.supported import SupportedAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "^(Read|Write|Delete|Grep|Shell)$"


class Cursor(SupportedAgent):
    name = "cursor"
    title = "Cursor"
    command = "cursor-agent"
    project_folder = home_folder = ".cursor"
    events: Mapping[str, str] = {
        "sessionStart": "SessionStart",
        "beforeSubmitPrompt": "UserPromptSubmit",
        "preToolUse": "PreToolUse",
        "postToolUse": "PostToolUse",
        "stop": "Stop",
        "preCompact": "PreCompact",
        "sessionEnd": "SessionEnd",
    }
    hears_compact_hook = hears_before_tool = False
    repeats_hooks = True

    def translate(self, fields: dict[str, object]) -> dict[str, object]:
        """Hooks of the user's own run in ~/.cursor, and few events have a `cwd`."""
        roots, arguments = fields.get("workspace_roots"), fields.get("tool_input")
        root = str(roots[0]) if isinstance(roots, list) and roots else ""
        if isinstance(arguments, str) and arguments.startswith("{"):  # of an MCP tool
            arguments = json.loads(arguments)
        tool = str(fields.get("tool_name") or "").replace("MCP:", "mcp__", 1)
        if tool == "Delete":
            tool, arguments = "patch", f"*** Delete File: {first_text(arguments, PATHS)}"
        found = {
            "tool_name": tool,
            "cwd": fields.get("cwd") or (root[1:] if root[2:3] == ":" else root),  # "/c:/shop"
            "session_id": fields.get("conversation_id"),
            "tool_input": arguments,
            "stop_hook_active": fields.get("loop_count")
            or fields.get("status") in ("aborted", "error"),
        }
        return {name: value for name, value in found.items() if value}

    def context(self, event: str, text: str) -> dict[str, object]:
        going_on = {"continue": True} if event == "beforeSubmitPrompt" else {}
        return {**going_on, "additional_context": text}

    def denial(self, event: str, reason: str) -> dict[str, object]:
        """Versions differ in which of the two messages reaches the model."""
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def another_turn(self, reason: str) -> dict[str, object]:
        return {"followup_message": reason}

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import hook_settings
        from lore_why.agents.configs.parts import JsonHooks

        folder = self.folder(scope)
        tools = [_GUARDED_TOOLS, common.mcp_file_tools("MCP:")]
        # Bare, since it pipes the input into a line's first command on Windows, and elsewhere
        # appends it to the last as a here-document. A hook that is not found stops nothing.
        hooks = hook_settings(self.events, tools, self.name, str, grouped=False)
        path = folder / "hooks.json"
        yield JsonHooks("hooks", path, hooks, is_versioned=True, allows_comments=True)
        yield common.mcp_server(folder / "mcp.json", type="stdio")
        yield from common.skills(scope, scope.base / ".agents/skills")
        if scope.workspace:  # the user's own rules are in no file
            yield common.agents_md(scope, scope.base)


AGENT = Cursor()
