"""Gemini CLI, which has Claude Code's hook JSON under other names."""

from __future__ import annotations

import os

from lore_why.agents.supported import SupportedAgent, twice_escaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "^(read_file|write_file|replace|grep_search|run_shell_command)$"


class GeminiCli(SupportedAgent):
    name = parser = "gemini-cli"
    title = "Gemini CLI"
    command = "gemini"
    project_folder = home_folder = ".gemini"
    parent_variable = "GEMINI_CLI_HOME"
    events: Mapping[str, str] = {
        "SessionStart": "SessionStart",
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
        "PreCompress": "PreCompact",
        "SessionEnd": "SessionEnd",
    }
    hears_compact_hook = hears_before_tool = False
    reply_mark = b'"type":"gemini"'

    def translate(self, fields: dict[str, object]) -> dict[str, object]:
        prompt = str(fields.get("prompt") or "")
        if prompt.startswith("<hook_context>"):  # the brief
            prompt = prompt.partition("</hook_context>")[2]
        subagent = _running_subagent(fields) if "tool_name" in fields else {}
        reply = fields.get("prompt_response")
        return {"prompt": prompt, "last_assistant_message": reply, **subagent}

    def context(self, event: str, text: str) -> dict[str, object]:
        return super().context(event, twice_escaped(text))

    def denial(self, event: str, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import HOOK_SECONDS, hook_settings
        from lore_why.agents.configs.parts import JsonHooks

        folder = self.folder(scope)
        tools = [_GUARDED_TOOLS, common.mcp_file_tools("mcp_.*_")]
        hooks = hook_settings(self.events, tools, self.name, timeout=HOOK_SECONDS * 1000)
        # With "auto" it fires before every request, whether or not anything is compressed.
        hooks["PreCompress"][0]["matcher"] = "manual"
        yield JsonHooks("hooks", folder / "settings.json", hooks, allows_comments=True)
        yield common.mcp_server(folder / "settings.json", allows_comments=True)
        yield from common.skills(scope, scope.base / ".agents/skills")
        yield common.own_rules(scope, (scope.base if scope.workspace else folder) / "GEMINI.md")

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        return "trust the folder when it asks." if scope.workspace else ""


def _running_subagent(fields: dict[str, object]) -> dict[str, str]:
    """Its calls look like its parent's, but the parent writes nothing until it has finished."""
    parent = str(fields.get("transcript_path"))
    folder = os.path.join(os.path.dirname(parent), str(fields.get("session_id")))
    if not (os.path.isdir(folder) and os.path.isfile(parent)):
        return {}
    paths = [parent, *(entry.path for entry in os.scandir(folder))]
    latest = max(paths, key=os.path.getmtime)
    return {} if latest == parent else {"transcript_path": latest, "agent_id": latest}


AGENT = GeminiCli()
