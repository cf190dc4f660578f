"""Factory's Droid, which has Claude Code's hooks and tools of its own."""

from __future__ import annotations

from lore_why.agents.supported import MOMENTS, SupportedAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from lore_why.agents.configs.parts import Part
    from lore_why.agents.configs.scope import Scope

_GUARDED_TOOLS = "^(Read|Edit|MultiEdit|Create|ApplyPatch|Grep|Execute)$"


class Droid(SupportedAgent):
    name = parser = command = "droid"
    title = "Droid"
    project_folder = home_folder = ".factory"
    parent_variable = "FACTORY_HOME_OVERRIDE"
    events: Mapping[str, str] = {x: x for x in (*MOMENTS, "PostToolUse")}
    hears_compact_hook = hears_before_tool = False
    reply_mark = b'"role":"assistant"'

    def parts(self, scope: Scope) -> Iterator[Part]:
        from lore_why.agents.configs import common
        from lore_why.agents.configs.hook_commands import hook_settings
        from lore_why.agents.configs.parts import JsonHooks

        folder = self.folder(scope)
        tools = [_GUARDED_TOOLS, common.mcp_file_tools(".*___")]
        hooks = hook_settings(self.events, tools, self.name)
        # A new hooks.json would hide the hooks that the user has in either of the older places.
        path, settings = folder / "hooks.json", folder / "settings.json"
        if not path.exists() and (nested := folder / "hooks/hooks.json").is_file():
            path = nested
        if not path.exists() and settings.is_file() and b'"hooks"' in settings.read_bytes():
            yield JsonHooks("hooks", settings, hooks, allows_comments=True)
        else:
            yield JsonHooks("hooks", path, hooks, keys=(), allows_comments=True)
        yield common.mcp_server(folder / "mcp.json", type="stdio")
        yield from common.standard_files(scope, folder)


AGENT = Droid()
