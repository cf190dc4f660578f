"""Claude Code, whose hook JSON the others share or imitate."""

from __future__ import annotations

import json
import os
import time

from lore_why.agents.supported import SupportedAgent, transcript_end, transcript_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping

    from lore_why.agents.configs.jsonc import JsonDocument
    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Bash|PowerShell"
_SETTINGS, _LOCAL_SETTINGS = "settings.json", "settings.local.json"
_ROW_MARKS = (b'"parentUuid"', b'"type":"user"', b'"type": "user"')
_FLUSH_SECONDS = 0.5  # it writes a call down a moment after it starts the hook
_POINTER = (
    "This project keeps the reasons for its code in lore: `lore-why why FILE:LINE` and "
    '`lore-why ask "QUESTION"`. `.claude/rules/lore.md` says when to use them.\n'
)


class ClaudeCode(SupportedAgent):
    name = parser = "claude-code"
    title = "Claude Code"
    command = "claude"
    project_folder = home_folder = ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    personal_files = (_LOCAL_SETTINGS, "exclude")
    project_variable = "CLAUDE_PROJECT_DIR"
    notices = ("<task-notification>",)

    def is_sender(self, fields: Mapping[str, object]) -> bool:
        transcript = os.path.basename(str(fields.get("transcript_path")))
        if transcript == f"{fields.get('session_id')}.jsonl":
            return True
        start = transcript_start(fields)
        return any(mark in start for mark in _ROW_MARKS)

    def own_transcript(self, path: str, subagent: str) -> str:
        """A subagent is sent its parent's, and has its own beside that."""
        own = f"{path.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
        return own if subagent and os.path.isfile(own) else path

    def in_same_reply(self, transcript: str, call_id: str, earlier_id: str, size: int) -> bool:
        deadline = time.monotonic() + _FLUSH_SECONDS
        while True:
            replies = _replies_by_call(transcript)
            earlier = replies.get(earlier_id)
            if own := replies.get(call_id):
                return own == earlier
            moved_on = earlier and earlier != next(reversed(replies.values()))
            if moved_on or time.monotonic() > deadline:
                return False
            time.sleep(0.05)

    def hooks(self) -> dict[str, list[dict[str, object]]]:
        from lore_why.agents.configs.common import mcp_file_tools
        from lore_why.agents.configs.hook_commands import hook_settings

        # Apart, since a plain list of names matches exactly, and a pattern anywhere in a name.
        return hook_settings(self.events, [_GUARDED_TOOLS, mcp_file_tools("mcp__.*__")])

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.parts import JsonHooks, MarkedLines

        folder, hooks = self.folder(scope), self.hooks()
        yield JsonHooks("hooks", folder / _SETTINGS, hooks)
        if scope.workspace:
            # A session that starts in a subfolder loads only this one of the two.
            yield JsonHooks("hooks", folder / _LOCAL_SETTINGS, hooks)
            exclude = scope.workspace.repo.exclude_file
            pattern = f"/.claude/{_LOCAL_SETTINGS}\n"
            yield MarkedLines("hooks", exclude, pattern, "# lore-why", "# /lore-why")
            servers = scope.base / ".mcp.json"
        else:
            moved = os.environ.get(self.home_variable)
            servers = (folder if moved else scope.base) / ".claude.json"
        yield common.mcp_server(servers, type="stdio")
        yield from common.skills(scope, folder / "skills")
        yield from common.commands(scope, folder / "commands")
        yield from self._guidance(scope)

    def _guidance(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents import guide
        from lore_why.agents.configs.common import agents_md, has_own_text
        from lore_why.agents.configs.parts import MarkedLines, WholeFile

        folder = self.folder(scope)
        yield WholeFile("guidance", folder / "rules/lore.md", guide.instructions(scope.workspace))
        if not scope.workspace:
            return
        path = scope.base / "CLAUDE.md"
        if os.path.realpath(path) == os.path.realpath(scope.base / "AGENTS.md"):
            yield agents_md(scope, scope.base)
            return
        # It reads AGENTS.md only while there is no CLAUDE.md.
        hides = not (has_own_text(path) or has_own_text(folder / "CLAUDE.md"))
        yield MarkedLines("guidance", path, _POINTER + ("\n@AGENTS.md\n" if hides else ""))

    def note_read_denials(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs.parts import JsonItem

        rule = f"Read({'' if scope.workspace else '**'}/.lore/notes/**)"
        yield JsonItem("settings", self.folder(scope) / _SETTINGS, ("permissions", "deny"), rule)

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        asks = scope.workspace and "mcp" in roles
        return "approve the MCP server lore when the next session asks." if asks else ""

    def has_plugin(self, scopes: Iterable[Scope]) -> bool:
        listings = (settings.get("enabledPlugins") for _, settings in self._settings(scopes))
        plugins = (item for found in listings if isinstance(found, dict) for item in found.items())
        return any(name.startswith("lore@") and enabled for name, enabled in plugins)

    def warnings(self, scope: Scope) -> Iterator[str]:
        from lore_why.agents.configs.hook_commands import HOOK_COMMANDS, for_sh

        for name, settings in self._settings([scope]):
            if any(for_sh(command) in settings.text for command in HOOK_COMMANDS.values()):
                yield (
                    f"The hooks in {name} do not parse in Windows PowerShell, so Copilot there "
                    f"denies every tool call; run `{scope.setup_command}`."
                )

    def problems(self, scopes: Iterable[Scope]) -> Iterator[str]:
        for name, settings in self._settings(scopes):
            if settings.get("disableAllHooks"):
                yield f"disableAllHooks is set in {name}; remove it."

    def _settings(self, scopes: Iterable[Scope]) -> Iterator[tuple[str, JsonDocument]]:
        from lore_why.agents.configs.jsonc import JsonDocument
        from lore_why.agents.configs.plan import read_config

        for scope in scopes:
            for path in (self.folder(scope) / name for name in (_SETTINGS, _LOCAL_SETTINGS)):
                yield scope.name(path), read_config(path, JsonDocument)


def _replies_by_call(transcript: str) -> dict[str, str]:
    from contextlib import suppress

    replies = {}
    for line in transcript_end(transcript)[1].split(b"\n"):
        if b'"tool_use"' in line:
            with suppress(ValueError, LookupError, TypeError):
                message = json.loads(line)["message"]
                calls = (x["id"] for x in message["content"] if x["type"] == "tool_use")
                replies.update(dict.fromkeys(calls, message["id"]))
    return replies


AGENT = ClaudeCode()
