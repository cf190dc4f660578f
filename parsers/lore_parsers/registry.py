"""The agents that lore can read, by id. Asking for a name loads no parser."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from lore_parsers.agent import Agent


class Registration(NamedTuple):
    module: str  # implements `Agent`
    display_name: str
    git_ai_name: str


AGENTS = {
    "claude-code": Registration("lore_parsers.claude_code", "Claude Code", git_ai_name="claude"),
    "codex": Registration("lore_parsers.codex", "Codex", git_ai_name="codex"),
    "opencode": Registration("lore_parsers.opencode", "OpenCode", git_ai_name="opencode"),
}


def load_agent(agent: str) -> Agent:
    return cast("Agent", import_module(AGENTS[agent].module))


def display_names() -> dict[str, str]:
    return {agent: registered.display_name for agent, registered in AGENTS.items()}


def display_name(agent: str) -> str:
    """A teammate's lore, or git-ai, may know more agents. Those go by their id."""
    return AGENTS[agent].display_name if agent in AGENTS else agent


def git_ai_name(agent: str) -> str:
    return AGENTS[agent].git_ai_name if agent in AGENTS else agent


def agent_from_git_ai(name: str) -> str:
    return next((agent for agent in AGENTS if git_ai_name(agent) == name), name)
