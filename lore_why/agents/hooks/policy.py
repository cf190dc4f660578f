"""The two things that guard may refuse, each only if `[guard]` in a config.toml turns it on."""

from __future__ import annotations

import re

from lore_why.errors import LoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lore_why.agents.hooks.call import Call
    from lore_why.agents.hooks.touched import Touched
    from lore_why.store.workspace import Workspace

REFUSAL = (
    "This project's notes are not read directly, since the files include superseded ones. Use "
    "`lore-why note list`, `lore-why note show ID`, `lore-why ask QUESTION` or lore's MCP tools."
)
_NOTES = r"(?<![\w.-])\.lore[/\\]+notes(?![\w.-])"
_READER = (
    r"(?:^|[;&|(\n])\s*(?:cat|bat|tac|nl|head|tail|less|more|sed|awk|[ef]?grep|rg|type|Get-Content)"
    r"\s[^;&|>\n]{0,1000}?"
)


def is_on(workspace: Workspace, key: str) -> bool:
    """The user's own setting, if there is one, outranks the project's."""
    try:
        project = workspace.repo_settings.flag(f"guard.{key}")
        return workspace.user_settings.flag(f"guard.{key}", project)
    except LoreError as error:
        from lore_why.agents.hooks.failures import record

        record("guard", str(workspace.root), error)
        return False


def refuses_read(call: Call, touched: Touched) -> bool:
    if touched.is_editor:
        return False
    script = touched.script[:100_000]
    reads = re.search(_NOTES, touched.path) or re.search(_READER + _NOTES, script)
    return bool(reads and (workspace := call.workspace()) and is_on(workspace, "deny_note_reads"))
