"""Agent Trace 0.1.0: one record for each commit."""

import re
import uuid
from collections.abc import Iterator
from urllib.parse import quote

from lore_why.export.written import written_commits
from lore_why.store.sessions import SessionRow
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time
from lore_why.version import __version__

_VERSION = "0.1.0"
_LONGEST_MODEL_ID = 250
_PROVIDERS = {"anthropic": r"claude-", "openai": r"gpt-|codex-|o\d", "google": r"gemini-"}


def trace_records(workspace: Workspace) -> Iterator[dict[str, object]]:
    """A commit's record has the same id in every export, so a reader can replace the old one."""
    for commit in written_commits(workspace):
        yield {
            "version": _VERSION,
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"urn:lore-why:commit:{commit.sha}")),
            "timestamp": iso_time(commit.time),
            "vcs": {"type": "git", "revision": commit.sha},
            "tool": {"name": "lore-why", "version": __version__},
            "files": [
                {"path": path, "conversations": [_conversation(*x) for x in writers.items()]}
                for path, writers in commit.files.items()
            ],
        }


def _conversation(writer: SessionRow, ranges: list[list[int]]) -> dict[str, object]:
    model = _model_id(writer.model)
    return {
        "url": f"urn:lore-why:session:{quote(writer.agent)}:{quote(writer.id)}",
        "contributor": {"type": "ai", **({"model_id": model} if model else {})},
        "ranges": [{"start_line": first, "end_line": last} for first, last in ranges],
    }


def _model_id(model: str) -> str | None:
    """`provider/model`, if the provider is known."""
    if "/" not in model:
        provider = next((x for x, start in _PROVIDERS.items() if re.match(start, model)), None)
        model = f"{provider}/{model}" if provider else ""
    return model if 0 < len(model) <= _LONGEST_MODEL_ID else None
