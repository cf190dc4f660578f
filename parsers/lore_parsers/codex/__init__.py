"""Codex, which keeps one JSON Lines file, a "rollout", for each thread."""

from lore_parsers.agent import CallLayout
from lore_parsers.codex.imports import without_imports
from lore_parsers.codex.rollout import parse
from lore_parsers.codex.storage import discover, last_used, merge, origin, read

__all__ = ["discover", "last_used", "merge", "origin", "parse", "read"]

CALL_LAYOUT = CallLayout(
    arguments=("input", "arguments", "action"),
    call_ids=("id", "call_id"),
    result_ids=("call_id",),
    outputs=("output", "aggregated_output", "formatted_output"),
    status_lines=(
        r"Exit code:? -?\d+$",
        r"Process (?:exited with code|running with session ID) -?\d+$",
        r"Chunk ID: \w+$",
        r"Wall time:? [\d.]+ seconds$",
        "Output:$",
        "Script (?:completed|failed)$",
    ),
    by_path=("changes",),
    job_started=r"running with (?:session|cell) ID (\w+)",
    job_ids=("session_id", "cell_id"),
    typed_command=r"(?s)\s*<user_shell_command>\s*<command>\s*(.*?)(?:\s?</command>|\Z)",
    without_imports=without_imports,
)


def resume_command(session_id: str) -> list[str]:
    return ["codex", "resume", session_id]
