"""OpenCode, which keeps sessions in SQLite or, before that, in a tree of JSON files."""

from lore_parsers.agent import CallLayout
from lore_parsers.opencode.rows import merge
from lore_parsers.opencode.session import parse
from lore_parsers.opencode.storage import discover, last_used, origin, read

__all__ = ["discover", "last_used", "merge", "origin", "parse", "read"]

# One object holds both a call and its result, so no id is needed to pair them.
CALL_LAYOUT = CallLayout(
    arguments=("input", "code"),
    call_ids=(),
    result_ids=(),
    outputs=("output",),
    status_lines=("Created file successfully",),
    attachments=("<path>(.+?)</path>",),
    announcements=(r'Called the Read tool with the following input: \{"filePath":"(.+?)"',),
    sequels=("<file>",),
)


def resume_command(session_id: str) -> list[str]:
    return ["opencode", "--session", session_id]
