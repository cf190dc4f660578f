"""What git-ai's notes say about lines that lore cannot attribute itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lore_matcher.model import STRONG
from lore_why.git.notes import has_notes

if TYPE_CHECKING:
    from lore_why.queries.tracing import SourceFile, Trace
    from lore_why.store.workspace import Workspace


@dataclass(frozen=True, slots=True)
class GitAiCredit:
    """A person typed the line if `agent` is none. Only `prompt` and `author` are free text."""

    agent: str | None
    session_id: str | None
    model: str | None
    author: str | None  # who typed the line, or worked with the agent
    prompt: str | None = None  # old notes embed the conversation
    source: str = "git-ai"

    @property
    def sentence(self) -> str:
        if self.agent is None:
            return "git-ai's note on the commit says that a person typed it."
        model = f" ({self.model})" if self.model else ""
        return (
            f"git-ai's note on the commit credits {self.agent}{model}, session {self.session_id}."
        )


def git_ai_credits(
    workspace: Workspace, file: SourceFile, traces: list[Trace], include_weak: bool
) -> dict[int, GitAiCredit]:
    """By the line's number in `file`."""
    shown = 0.0 if include_weak else STRONG
    unexplained = [x for x in traces if x.spot.sha and not (x.run and x.run.confidence >= shown)]
    if not unexplained or not has_notes(workspace.repo):
        return {}
    from lore_why.queries.git_ai.lookup import look_up

    return look_up(workspace, file, unexplained)
