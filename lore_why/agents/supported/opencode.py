"""OpenCode, whose plugin (`opencode.js`) calls the hooks."""

from collections.abc import Iterable, Iterator

from lore_why.agents.configs import common
from lore_why.agents.configs.parts import JsonMember, Part
from lore_why.agents.configs.scope import Scope
from lore_why.agents.supported import SupportedAgent
from lore_why.programs import find_program, major_version

_PLUGIN = "plugins/lore.js"
_SCHEMA = "https://opencode.ai/config.json"  # it writes this into any config that it loads


class OpenCode(SupportedAgent):
    name = command = "opencode"
    title = "OpenCode"
    project_folder = ".opencode"
    home_folder = ".config/opencode"
    home_variable = "OPENCODE_CONFIG_DIR"

    def parts(self, scope: Scope) -> Iterator[Part]:
        folder = self.folder(scope)
        yield common.plugin(folder / _PLUGIN, "opencode.js")
        places = [scope.base, folder] if scope.workspace else [folder]
        configs = [place / f"opencode.{kind}" for place in places for kind in ("jsonc", "json")]
        existing = [path for path in configs if path.is_file()]
        # Once lore is in one of them, it stays there, even if the user starts another.
        with_lore = [path for path in existing if b"lore-why" in path.read_bytes()]
        config = (with_lore or existing or [places[0] / "opencode.json"])[0]
        server = {"type": "local", "command": ["lore-why", "mcp"]}
        yield JsonMember("mcp", config, ("mcp", "lore"), server, jsonc=True, schema=_SCHEMA)
        yield from common.commands(scope, folder / "commands")
        yield from common.standard_files(scope, folder)

    def problems(self, scopes: Iterable[Scope]) -> Iterator[str]:
        for scope in scopes:
            path = self.folder(scope) / _PLUGIN
            if path.is_file() and b"export default" not in path.read_bytes() and _has_second():
                yield (
                    f"OpenCode 2 cannot load {scope.name(path)}, so no hook runs there; "
                    f"run `{scope.setup_command}`, after deleting the file if you have edited it."
                )


def _has_second() -> bool:
    """Beside OpenCode 1, it goes by `opencode2`."""
    programs = filter(None, map(find_program, ("opencode2", "opencode")))
    return any(major_version(program) >= 2 for program in programs)


AGENT = OpenCode()
