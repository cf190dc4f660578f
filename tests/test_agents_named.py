"""Only a few files know an agent by name, so that adding one touches no others."""

import ast
import re
from pathlib import Path

import lore_why
from lore_parsers.registry import AGENTS
from lore_why.agents.supported import NAMES

SOURCE = Path(lore_why.__file__).parent
# A name as short as "pi" counts only as a whole string, and "cursor" is an everyday word.
_WORDS = (x.split("-")[0] if len(x) > 2 else repr(x) for x in {*AGENTS, *NAMES} - {"cursor"})
NAME = re.compile("(?<![a-z])(?:{})".format("|".join(_WORDS)))
MAY_NAME_ONE = {
    "agents/setup/marketplace.py",  # the plugin for Claude Code's marketplace
    "agents/configs/common.py",  # CLAUDE.md, which several agents read
    "cli/getting_started.py",  # says whose sessions the demo has
    "demo/__init__.py",
    "distill/backends/agents.py",
    "explain/purpose.py",  # the names of review bots
    "export/agent_trace.py",  # the names of models
    "queries/documents.py",  # the names of rule files, also of agents that lore does not read
}


def code_of(file):
    """Without comments and docstrings, which also hold the commands' help."""
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree).lower()


def test_no_other_file_names_an_agent():
    files = (x for x in SOURCE.rglob("*.py") if x.parent != SOURCE / "agents/supported")
    naming = {x.relative_to(SOURCE).as_posix() for x in files if NAME.search(code_of(x))}
    assert naming <= MAY_NAME_ONE
