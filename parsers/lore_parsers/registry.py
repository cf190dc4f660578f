"""The agents that lore can read."""

from importlib import import_module
from typing import cast

from lore_parsers.agent import Agent

AGENTS = {
    "claude-code": "lore_parsers.claude_code",
    "codex": "lore_parsers.codex",
    "opencode": "lore_parsers.opencode",
}


def load_agent(name: str) -> Agent:
    return cast(Agent, import_module(AGENTS[name]))
