"""Codex, which shares Claude Code's hook JSON and runs a hook only once the user trusts it."""

from __future__ import annotations

from lore_why.agents.supported import MOMENTS, SupportedAgent, transcript_end, transcript_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_CMD = r"C:\Windows\System32\cmd.exe"


class Codex(SupportedAgent):
    name = parser = command = "codex"
    title = "Codex"
    project_folder = home_folder = ".codex"
    home_variable = "CODEX_HOME"
    events: Mapping[str, str] = {x: x for x in MOMENTS if x != "SessionEnd"}
    hears_compact_hook = False

    def is_sender(self, fields: Mapping[str, object]) -> bool:
        return "turn_id" in fields or b'"session_meta"' in transcript_start(fields)

    def in_same_reply(self, transcript: str, call_id: str, earlier_id: str, size: int) -> bool:
        """It counts its tokens once all the calls of a reply have ended."""
        start, tail = transcript_end(transcript)
        counted = tail.rfind(b'"type":"token_count"')
        called = max(map(tail.rfind, (b'"type":"custom_tool_call"', b'"type":"function_call"')))
        return counted < called and start + counted < size

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import (
            HOOK_COMMANDS,
            NOT_HERE,
            for_sh,
            hook_settings,
        )
        from lore_why.agents.configs.parts import JsonHooks
        from lore_why.agents.configs.toml_part import TomlMember

        folder = self.folder(scope)
        tools = ["Bash|apply_patch", common.mcp_file_tools("mcp__.*__")]
        # PowerShell never sees `command`, and any change to it would void the user's trust.
        settings = hook_settings(self.events, tools, line=for_sh)
        for event, groups in settings.items():
            windows = f'{_CMD} /d /c "set {NOT_HERE}=1&& {HOOK_COMMANDS[event]} 2>nul & exit /b 0"'
            for group in groups:
                group["hooks"][0]["commandWindows"] = windows
        yield JsonHooks("hooks", folder / "hooks.json", settings)
        yield TomlMember("mcp", folder / "config.toml", "mcp_servers", "lore", common.SERVER)
        yield from common.standard_files(scope, folder)

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        start = "start it here, trust the project, and then" if scope.workspace else "start it and"
        hooks = "each of lore's hooks (/hooks). Until then Codex skips them without a word."
        return f"{start} trust {hooks}"

    def warnings(self, scope: Scope) -> Iterator[str]:
        """Whether trust was ever given. Only Codex can tell if a hook has changed since."""
        import re
        import tomllib

        from lore_why.agents.configs.hook_commands import is_lore_hook
        from lore_why.agents.configs.jsonc import JsonDocument
        from lore_why.agents.configs.plan import read_config

        config = read_config(self.home() / "config.toml", tomllib.loads)
        states = config.get("hooks", {}).get("state", {})
        file = self.folder(scope) / "hooks.json"
        untrusted = []
        for event, groups in (read_config(file, JsonDocument).get("hooks") or {}).items():
            snake_case = re.sub(r"\B(?=[A-Z])", "_", event).lower()
            for place, group in enumerate(groups):
                if isinstance(group, dict) and any(map(is_lore_hook, group.get("hooks", ()))):
                    state = states.get(f"{file}:{snake_case}:{place}:0", {})
                    if not state.get("trusted_hash") or state.get("enabled") is False:
                        untrusted.append(event)
        if events := ", ".join(dict.fromkeys(untrusted)):
            yield f"Not trusted yet ({events}): {self.left_to_user(scope, ['hooks'])}"


AGENT = Codex()
