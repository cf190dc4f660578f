"""Installs lore into each agent, takes it out again, and checks the result."""

from lore_why.agents.setup.hook_config import claude_code_hooks

__all__ = ["claude_code_hooks"]
