"""The parts that several agents take alike: skills, commands, instructions and plugins."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers.tools import MCP_EDITORS, MCP_READERS
from lore_why.agents import guide
from lore_why.agents.configs.parts import JsonMember, MarkedLines, Part, WholeFile
from lore_why.agents.configs.scope import Scope
from lore_why.files import decode_text

SERVER = {"command": "lore-why", "args": ["mcp"]}
_SCRIPTS = Path(__file__).parents[1] / "supported"


def mcp_server(path: Path, *, allows_comments: bool = False, **fields: object) -> Part:
    keys, server = ("mcpServers", "lore"), {**fields, **SERVER}
    return JsonMember("mcp", path, keys, server, allows_comments=allows_comments)


def mcp_file_tools(prefix: str) -> str:
    """A matcher for MCP's file tools. `prefix` fits what an agent puts before a tool's own name.

    Each tool is an alternative of its own, since Cursor cuts Claude Code's matchers at every `|`.
    """
    return "|".join(f"{prefix}{tool}" for tool in (*MCP_EDITORS, *MCP_READERS))


def standard_files(scope: Scope, home: Path) -> Iterator[Part]:
    """`.agents/skills` and AGENTS.md. Outside a project, the latter goes in the agent's `home`."""
    yield from skills(scope, scope.base / ".agents/skills")
    yield agents_md(scope, scope.base if scope.workspace else home)


def skills(scope: Scope, folder: Path) -> Iterator[Part]:
    return _generated(folder, guide.skill_files(scope.workspace), "*/SKILL.md")


def commands(scope: Scope, folder: Path) -> Iterator[Part]:
    return _generated(folder, guide.command_files(scope.workspace), "*.md")


def _generated(folder: Path, files: dict[str, str], pattern: str) -> Iterator[Part]:
    yield from (WholeFile("skills", folder / name, text) for name, text in files.items())
    for path in sorted(folder.glob(pattern)):
        dropped = path.relative_to(folder).as_posix() not in files and path.is_file()
        if dropped and guide.GENERATED_MARK.encode() in path.read_bytes():
            yield WholeFile("skills", path, "")


def plugin(path: Path, script: str) -> Part:
    """An agent's own script, after the bridge through which it calls the hooks."""
    sources = [(_SCRIPTS / name).read_text("utf-8") for name in ("bridge.js", script)]
    return WholeFile("hooks", path, "\n".join(sources))


def agents_md(scope: Scope, folder: Path) -> Part:
    path, text = folder / "AGENTS.md", guide.instructions(scope.workspace)
    # Several agents read CLAUDE.md only while there is no AGENTS.md.
    if not has_own_text(path) and has_own_text(folder / "CLAUDE.md"):
        text += "\nRead CLAUDE.md too: it holds this project's own instructions.\n"
    return MarkedLines("guidance", path, text)


def rules_file(scope: Scope, path: Path) -> Part:
    return MarkedLines("guidance", path, guide.instructions(scope.workspace))


def own_rules(scope: Scope, path: Path) -> Part:
    """For an agent that reads a file of its own name, which is often a link to another's."""
    shared = {os.path.realpath(path.with_name(name)) for name in ("AGENTS.md", "CLAUDE.md")}
    is_link = os.path.realpath(path) in shared
    return agents_md(scope, path.parent) if is_link else rules_file(scope, path)


def has_own_text(path: Path) -> bool:
    with suppress(OSError, ValueError):
        text = decode_text(path.read_bytes(), "replace")
        return bool(MarkedLines("guidance", path, "").remove(text).strip())
    return path.exists()
