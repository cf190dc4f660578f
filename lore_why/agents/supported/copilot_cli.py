"""GitHub Copilot CLI, and Copilot in VS Code, which reads the same hook files.

Under Claude Code's names for the events they send its JSON, so one dialect serves both lore's own
file and `.claude/settings.json`.
"""

from __future__ import annotations

from lore_why.agents.supported import SupportedAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "Read|Edit|Write|Grep|Bash"


class CopilotCli(SupportedAgent):
    name = parser = "copilot-cli"
    title = "Copilot CLI"
    command = "copilot"
    project_folder = ".github"
    home_folder = ".copilot"
    home_variable = "COPILOT_HOME"
    hears_compact_hook = False
    repeats_hooks = True

    def is_sender(self, fields: Mapping[str, object]) -> bool:
        path = str(fields.get("transcript_path") or "")
        return not path or path.endswith("events.jsonl") or "GitHub.copilot-chat" in path

    def translate(self, fields: dict[str, object]) -> dict[str, object]:
        """The calls of one reply have one time. Early versions of VS Code spell two fields anew."""
        arguments = fields.get("tool_input")
        is_view = isinstance(arguments, dict) and arguments.get("command") == "view"
        return {
            "reply_id": fields.get("timestamp"),
            "session_id": fields.get("session_id", fields.get("sessionId")),
            "hook_event_name": fields.get("hook_event_name", fields.get("hookEventName")),
            "tool_name": "Read" if is_view else fields.get("tool_name"),
            # Stop also fires for a subagent, which is not the one to ask for a note.
            "stop_hook_active": fields.get("stop_hook_active") or "agent_id" in fields,
        }

    # The CLI mostly reads the top level of an answer, and VS Code what is nested.
    def context(self, event: str, text: str) -> dict[str, object]:
        return {"additionalContext": text, **super().context(event, text)}

    def denial(self, event: str, reason: str) -> dict[str, object]:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return decision | super().denial(event, reason)

    def another_turn(self, reason: str) -> dict[str, object]:
        decision = super().another_turn(reason)
        return {**decision, "hookSpecificOutput": {"hookEventName": "Stop", **decision}}

    def is_used_in(self, scope: Scope) -> bool:
        signs = ("hooks", "copilot", "copilot-instructions.md")
        return any((self.folder(scope) / sign).exists() for sign in signs)

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import hook_settings
        from lore_why.agents.configs.parts import JsonHooks

        folder = self.folder(scope)
        tools = [_GUARDED_TOOLS, common.mcp_file_tools(".*-")]
        hooks = hook_settings(self.events, tools, self.name, grouped=False)
        yield JsonHooks("hooks", folder / "hooks/lore.json", hooks, is_versioned=True)
        servers = folder / ("mcp.json" if scope.workspace else "mcp-config.json")
        yield common.mcp_server(servers, type="stdio", tools=["*"])
        if scope.workspace:
            yield from common.standard_files(scope, folder)
        else:
            yield from common.skills(scope, scope.base / ".agents/skills")
            yield common.rules_file(scope, folder / "copilot-instructions.md")

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        return "trust the folder when it asks. Until then it runs no hook." * bool(scope.workspace)


AGENT = CopilotCli()
