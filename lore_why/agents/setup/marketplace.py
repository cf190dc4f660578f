"""The Claude Code plugin. Run this module with `python -m` to write it into a checkout."""

import json
from pathlib import Path

from lore_why.agents.configs.common import SERVER
from lore_why.agents.guide import command_files, skill_files
from lore_why.agents.supported.claude_code import AGENT
from lore_why.files import write_atomically
from lore_why.version import __version__

FOLDER = "plugin"
_DESCRIPTION = (
    "Shows the agent why code was written and what constrains it. Needs lore-why on PATH."
)


def plugin_files() -> dict[str, str]:
    """Text by path from the root of lore's repository, which is thereby a marketplace too."""
    maker = {"name": "lore"}
    about = {"name": "lore", "description": _DESCRIPTION}
    documents = {
        ".claude-plugin/marketplace.json": {
            "name": "lore",
            "description": "The intent layer for git.",
            "owner": maker,
            "plugins": [{**about, "source": f"./{FOLDER}"}],
        },
        f"{FOLDER}/.claude-plugin/plugin.json": {
            **about,
            "version": __version__,
            "author": maker,
            "license": "Apache-2.0",
        },
        f"{FOLDER}/.mcp.json": {"mcpServers": {"lore": SERVER}},
        f"{FOLDER}/hooks/hooks.json": {"hooks": AGENT.hooks()},
    }
    return {
        **{path: json.dumps(value, indent=2) + "\n" for path, value in documents.items()},
        **{f"{FOLDER}/skills/{path}": text for path, text in skill_files(None).items()},
        **{f"{FOLDER}/commands/{path}": text for path, text in command_files(None).items()},
    }


if __name__ == "__main__":
    for name, content in plugin_files().items():
        write_atomically(Path(name), content.encode(), private=False)
