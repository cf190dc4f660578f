"""Pi, whose extension (`pi.js`) calls the hooks."""

from collections.abc import Collection, Iterator

from lore_why.agents.configs import common
from lore_why.agents.configs.parts import Part
from lore_why.agents.configs.scope import Scope
from lore_why.agents.supported import SupportedAgent


class Pi(SupportedAgent):
    name = command = "pi"
    title = "Pi"
    project_folder = ".pi"
    home_folder = ".pi/agent"
    home_variable = "PI_CODING_AGENT_DIR"

    def parts(self, scope: Scope) -> Iterator[Part]:
        folder = self.folder(scope)
        yield common.plugin(folder / "extensions/lore.ts", "pi.js")
        # Otherwise the model would reach the tools only from a script.
        yield common.mcp_server(folder / "mcp.json", exposure="direct")
        yield from common.commands(scope, folder / "prompts")
        yield from common.standard_files(scope, folder)

    def left_to_user(self, scope: Scope, roles: Collection[str]) -> str:
        return "trust the project when it asks." if scope.workspace else ""


AGENT = Pi()
