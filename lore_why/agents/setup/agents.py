"""Each agent's own means: where its hooks, MCP servers, skills and instructions go."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lore_why.agents import guide
from lore_why.agents.setup import guidance
from lore_why.agents.setup.hook_config import claude_code_hooks, codex_hooks
from lore_why.agents.setup.parts import Block, JsonHooks, JsonMember, Part, WholeFile
from lore_why.agents.setup.scope import Scope
from lore_why.agents.setup.toml_part import TomlMember

_SERVER = {"command": "lore-why", "args": ["mcp"]}


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    command: str
    project_folder: str
    home_folder: str
    home_variable: str
    build: Callable[[Scope, Path], Iterator[Part]]
    left_to_user: str = ""  # after installing in a project
    left_to_user_globally: str = ""

    def home(self) -> Path:
        if given := os.environ.get(self.home_variable):
            return Path(given).expanduser().absolute()
        if self.home_folder.startswith(".config/") and (base := os.environ.get("XDG_CONFIG_HOME")):
            return Path(base, self.home_folder.removeprefix(".config/"))
        return Path.home() / self.home_folder

    def folder(self, scope: Scope) -> Path:
        return scope.base / self.project_folder if scope.workspace else self.home()

    def is_present(self, scope: Scope) -> bool:
        return (
            bool(shutil.which(self.command)) or self.home().is_dir() or self.folder(scope).is_dir()
        )

    def parts(self, scope: Scope) -> list[Part]:
        return list(self.build(scope, self.folder(scope)))


def _claude_code(scope: Scope, folder: Path) -> Iterator[Part]:
    yield JsonHooks("hooks", folder / "settings.json", claude_code_hooks())
    if scope.workspace:
        # A session that starts in a subfolder loads only this one of the two.
        yield JsonHooks("hooks", folder / "settings.local.json", claude_code_hooks())
        exclude = scope.workspace.repo.exclude_file
        yield Block("hooks", exclude, "/.claude/settings.local.json\n", "# lore-why", "# /lore-why")
        servers = scope.base / ".mcp.json"
    else:
        servers = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else scope.base) / ".claude.json"
    yield JsonMember("mcp", servers, ("mcpServers", "lore"), {"type": "stdio", **_SERVER})
    yield from _skills(scope, folder / "skills")
    yield from _commands(scope, folder / "commands")
    yield from guidance.for_claude_code(scope, folder)


def _codex(scope: Scope, folder: Path) -> Iterator[Part]:
    yield JsonHooks("hooks", folder / "hooks.json", codex_hooks())
    yield TomlMember("mcp", folder / "config.toml", "mcp_servers", "lore", _SERVER)
    yield from _shared(scope, folder)


def _opencode(scope: Scope, folder: Path) -> Iterator[Part]:
    yield WholeFile("hooks", folder / "plugins/lore.js", _plugin("opencode"))
    places = [scope.base, folder] if scope.workspace else [folder]
    configs = [place / f"opencode.{kind}" for place in places for kind in ("jsonc", "json")]
    # Once lore is in one of them, it stays there, even if the user starts another.
    existing = sorted(
        filter(Path.is_file, configs), key=lambda x: b"lore-why" not in x.read_bytes()
    )
    server = {"type": "local", "command": ["lore-why", "mcp"]}
    yield JsonMember("mcp", [*existing, configs[1]][0], ("mcp", "lore"), server)
    yield from _commands(scope, folder / "commands")
    yield from _shared(scope, folder)


def _pi(scope: Scope, folder: Path) -> Iterator[Part]:
    yield WholeFile("hooks", folder / "extensions/lore.ts", _plugin("pi"))
    yield from _commands(scope, folder / "prompts")
    yield from _shared(scope, folder)


def _openclaw(scope: Scope, folder: Path) -> Iterator[Part]:
    manifest = {
        "id": "lore",
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
        "configSchema": {"type": "object", "additionalProperties": False},
    }
    plugin = folder / "extensions/lore"
    yield WholeFile("hooks", plugin / "index.ts", _plugin("openclaw"))
    yield WholeFile("hooks", plugin / "openclaw.plugin.json", json.dumps(manifest, indent=2) + "\n")
    yield from _shared(scope, folder / "workspace")


def _shared(scope: Scope, folder: Path) -> Iterator[Part]:
    """All but Claude Code read `.agents/skills` and AGENTS.md."""
    yield from _skills(scope, scope.base / ".agents/skills")
    yield guidance.agents_md(scope, scope.base if scope.workspace else folder)


def _skills(scope: Scope, folder: Path) -> Iterator[Part]:
    return _generated(folder, guide.skill_files(scope.workspace), "*/SKILL.md")


def _commands(scope: Scope, folder: Path) -> Iterator[Part]:
    return _generated(folder, guide.command_files(scope.workspace), "*.md")


def _generated(folder: Path, files: dict[str, str], pattern: str) -> Iterator[Part]:
    yield from (WholeFile("skills", folder / name, text) for name, text in files.items())
    for path in sorted(folder.glob(pattern)):
        dropped = path.relative_to(folder).as_posix() not in files and path.is_file()
        if dropped and guide.GENERATED_MARK.encode() in path.read_bytes():
            yield WholeFile("skills", path, "")


def _plugin(name: str) -> str:
    sources = Path(__file__).with_name("plugins")
    return "\n".join((sources / f"{x}.js").read_text("utf-8") for x in ("bridge", name))


_ENABLE_PLUGIN = (
    "run `openclaw plugins enable lore`, set plugins.entries.lore.hooks.allowConversationAccess "
    "to true, and restart the gateway."
)
_TRUST_HOOKS = "each of lore's hooks (/hooks). Until then Codex skips them without a word."
AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            "claude",
            ".claude",
            ".claude",
            "CLAUDE_CONFIG_DIR",
            _claude_code,
            "approve the MCP server lore when the next session asks.",
        ),
        Agent(
            "codex",
            "Codex",
            "codex",
            ".codex",
            ".codex",
            "CODEX_HOME",
            _codex,
            f"start it here, trust the project, and then trust {_TRUST_HOOKS}",
            f"start it and trust {_TRUST_HOOKS}",
        ),
        Agent(
            "opencode",
            "OpenCode",
            "opencode",
            ".opencode",
            ".config/opencode",
            "OPENCODE_CONFIG_DIR",
            _opencode,
        ),
        Agent(
            "pi",
            "Pi",
            "pi",
            ".pi",
            ".pi/agent",
            "PI_CODING_AGENT_DIR",
            _pi,
            "trust the project when it asks.",
        ),
        Agent(
            "openclaw",
            "OpenClaw",
            "openclaw",
            ".openclaw",
            ".openclaw",
            "OPENCLAW_STATE_DIR",
            _openclaw,
            f"make this folder an agent's workspace, {_ENABLE_PLUGIN}",
            _ENABLE_PLUGIN,
        ),
    )
}
