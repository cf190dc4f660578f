"""Qwen Code, which has Claude Code's hooks and Gemini CLI's tools."""

from __future__ import annotations

import os

from lore_why.agents.supported import MOMENTS, SupportedAgent, transcript_end, twice_escaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "^(read_file|write_file|edit|notebook_edit|grep_search|run_shell_command)$"


class QwenCode(SupportedAgent):
    name = parser = "qwen-code"
    title = "Qwen Code"
    command = "qwen"
    project_folder = home_folder = ".qwen"
    home_variable = "QWEN_HOME"
    events: Mapping[str, str] = {
        **{x: x for x in MOMENTS},
        "PostToolUse": "PostToolUse",
        "PostToolUseFailure": "PostToolUse",
    }
    hears_compact_hook = hears_before_tool = False

    def translate(self, fields: dict[str, object]) -> dict[str, object]:
        """Only the second of each pair is what the user typed, or what the transcript holds."""
        prompt = fields.get("submitted_prompt", fields.get("prompt"))
        return {"prompt": prompt, "tool_use_id": fields.get("tool_call_id")}

    def context(self, event: str, text: str) -> dict[str, object]:
        return super().context(event, twice_escaped(text))

    def own_transcript(self, path: str, subagent: str) -> str:
        chats, name = os.path.split(path.removesuffix(".jsonl"))
        own = os.path.join(os.path.dirname(chats), "subagents", name, f"agent-{subagent}.jsonl")
        return own if subagent and os.path.isfile(own) else path

    def in_same_reply(self, transcript: str, call_id: str, earlier_id: str, size: int) -> bool:
        marks = [b'"functionCall"', *(f'"{x}"'.encode() for x in (call_id, earlier_id))]
        rows = transcript_end(transcript)[1].split(b"\n")
        return any(all(mark in row for mark in marks) for row in rows)

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import NOT_HERE, for_any_shell, hook_settings
        from lore_why.agents.configs.parts import JsonHooks

        folder = self.folder(scope)
        tools = [_GUARDED_TOOLS, common.mcp_file_tools("mcp__.*__")]
        hooks = hook_settings(self.events, tools, self.name, for_any_shell, env={NOT_HERE: "1"})
        yield JsonHooks("hooks", folder / "settings.json", hooks, allows_comments=True)
        yield common.mcp_server(folder / "settings.json", allows_comments=True)
        yield from common.standard_files(scope, folder)


AGENT = QwenCode()
