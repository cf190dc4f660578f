"""The tool that searches notes, conversations and commits."""

from typing import Literal

from pydantic import Field

from lore_why.agents.mcp import markdown
from lore_why.agents.mcp.answer import Answer, Block
from lore_why.agents.mcp.tool import Day, Kind, Names, Tool, anchor_inside, anchors_inside, inside
from lore_why.errors import LoreError
from lore_why.queries.freshness import lag
from lore_why.search.ask import Result, ask
from lore_why.search.results import TYPES
from lore_why.store.workspace import Workspace

_SPEAKERS = {"reply": "Agent", "plan": "Plan", "task": "Subagent's task", "summary": "Summary"}


class Ask(Tool):
    """Search the project's notes, past conversations and commits: why something was chosen, what
    was tried and rejected. Call it before you choose an approach."""

    tool_name = "lore_ask"

    question: str = Field("", description="Without one, the notes that the filters select.")
    file: str | None = Field(None, description="Only what concerns this file or folder.")
    anchor: str | None = Field(None, description="Only notes on this FILE::Symbol.")
    context: Names | None = Field(None, description="Favour what is near these files or symbols.")
    entity: str | None = None
    kind: Kind | None = None
    type: Literal["note", "conversation", "commit"] | None = None
    drafts: bool = False
    archived: bool = False
    include_superseded: bool = False
    as_of: Day = None
    limit: int | None = Field(None, ge=1, description="Default: 5.")

    def answer(self, workspace: Workspace) -> Answer:
        filters = {"entity", "kind", "drafts", "archived", "include_superseded", "as_of", "limit"}
        if not (self.question.strip() or self.file or self.anchor or self.entity or self.kind):
            raise LoreError("Give a question, or a file for the notes that bind it.", "invalid")
        file = inside(workspace, self.file) if self.file else None
        anchor = anchor_inside(workspace, self.anchor) if self.anchor else None
        context = anchors_inside(workspace, self.context)
        found = ask(
            workspace,
            self.question,
            file=file,
            anchor=anchor,
            context=context,
            types=[self.type] if self.type else TYPES,
            **self.model_dump(include=filters),
        )
        summary = "Best first" + ("; raise limit for more." if found.more else ".")
        advice = "try other words, or fewer filters" if found.question else "no note fits"
        return Answer(
            found,
            summary if found.results else f"Nothing found; {advice}.",
            [Block("notes, agent transcripts and git history", [*map(_entry, found.results)])],
            [*found.warnings, *lag(workspace)],
        )


def _entry(result: Result) -> str:
    if result.note:
        return markdown.note_entry(result.note)
    name = f"{result.id}:{result.turn}" if result.session_id else result.id[:10]
    facts = (result.source, (result.date or "")[:10], result.gone and "its code is gone from HEAD")
    speaker = f"{_SPEAKERS.get(result.role, 'User')}: " if result.role else ""
    excerpt = f"\n  {speaker}{result.excerpt}" if result.excerpt else ""
    origin = ", ".join(fact for fact in facts if fact)
    return f"- **{result.type}** `{name}` {result.title} ({origin}){excerpt}"
