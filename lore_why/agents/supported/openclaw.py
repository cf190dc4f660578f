"""OpenClaw, whose plugin (`openclaw.js`) calls the hooks."""

import json
from collections.abc import Collection, Iterator

from lore_why.agents.configs import common
from lore_why.agents.configs.parts import Part, WholeFile
from lore_why.agents.configs.scope import Scope
from lore_why.agents.supported import SupportedAgent

_MANIFEST = {
    "id": "lore",
    "activation": {"onStartup": True},
    "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
    "configSchema": {"type": "object", "additionalProperties": False},
}
_ENABLE = (
    "run `openclaw plugins enable lore`, set plugins.entries.lore.hooks.allowConversationAccess "
    "to true, and restart the gateway."
)


class OpenClaw(SupportedAgent):
    name = command = "openclaw"
    title = "OpenClaw"
    project_folder = home_folder = ".openclaw"
    home_variable = "OPENCLAW_STATE_DIR"

    def parts(self, scope: Scope) -> Iterator[Part]:
        plugin, manifest = self.folder(scope) / "extensions/lore", json.dumps(_MANIFEST, indent=2)
        yield common.plugin(plugin / "index.ts", "openclaw.js")
        yield WholeFile("hooks", plugin / "openclaw.plugin.json", manifest + "\n")
        yield from common.standard_files(scope, self.folder(scope) / "workspace")

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        return f"make this folder an agent's workspace, {_ENABLE}" if scope.workspace else _ENABLE


AGENT = OpenClaw()
