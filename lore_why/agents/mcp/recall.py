"""The tools that ask about code and its past, and search it."""

from typing import Literal

from pydantic import Field

from lore_why.agents.mcp import markdown
from lore_why.agents.mcp.answer import Quoted, Reply
from lore_why.agents.mcp.tool import (
    Day,
    File,
    IncludeWeak,
    Kind,
    Names,
    Rev,
    Tool,
    anchor_inside,
    anchors_inside,
    inside,
)
from lore_why.errors import LoreError
from lore_why.notes.worktree_symbols import list_symbols
from lore_why.queries import files, status, why
from lore_why.queries.freshness import ensure_current, lag
from lore_why.queries.gate import require_shown
from lore_why.queries.places import read_place
from lore_why.queries.symbols import symbol_lines
from lore_why.search.ask import Result, ask
from lore_why.search.results import SPEAKERS, TYPES
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_REQUESTS_SHOWN = 3
_PAST = "git history and agent transcripts"


def _source_file(workspace: Workspace, given: str, rev: str | None = None) -> str:
    path = inside(workspace, given)
    require_shown(workspace, path, rev)
    return path


class WhyTool(Tool):
    """Why a line of code is there: the request and conversation that wrote it, its commit, and
    the notes that bind it. Call it before you change or remove code that looks odd."""

    tool_name = "lore_why"

    file: str = Field(min_length=1, description="From the root; or FILE:LINE, or FILE::Symbol.")
    line: int | None = Field(None, ge=1)
    last_line: int | None = Field(None, ge=1, description="The end of a range.")
    rev: Rev = None
    include_weak: IncludeWeak = False

    def answer(self, workspace: Workspace) -> Reply:
        file, first, last = self._place(workspace)
        path = _source_file(workspace, file, self.rev)
        found = why.why(workspace, path, first, last, rev=self.rev, include_weak=self.include_weak)
        explained = any(part.credit and part.credit.agent for part in found.parts or [found])
        summary = [
            "" if explained else f"No recorded conversation explains {found.place}.",
            "" if found.notes else "No note binds this code.",
        ]
        blocks = [
            markdown.notes_block(found.notes, "notes that bind this code"),
            Quoted(_PAST, markdown.why_entries(workspace.db, found)),
        ]
        return Reply(found, " ".join(summary).strip(), blocks, lag(workspace))

    def _place(self, workspace: Workspace) -> tuple[str, int, int]:
        file, first, last = self.file, self.line, self.last_line
        spelled = read_place(file)
        if spelled and not (first and (workspace.root / inside(workspace, file)).exists()):
            file = spelled.file
            if first is None:
                first, last = spelled.first, last or spelled.last
        if first is None and "::" in file:
            file, _, name = file.partition("::")
            first, last = symbol_lines(
                workspace, _source_file(workspace, file, self.rev), name, self.rev
            )
        if first is None:
            raise LoreError(
                f"Give a line of {file}, or call lore_history for the whole file.", "invalid"
            )
        if last is not None and last < first:
            raise LoreError(
                "The range ends before it begins; give its first line first.", "invalid"
            )
        return file, first, last or first


class HistoryTool(Tool):
    """A file's commits, newest first and across renames, with the request behind each and the
    notes that bind the file."""

    tool_name = "lore_history"

    file: File
    limit: int | None = Field(None, ge=1, description="Only the latest commits.")
    rev: Rev = None
    include_weak: IncludeWeak = False

    def answer(self, workspace: Workspace) -> Reply:
        path = _source_file(workspace, self.file, self.rev)
        found = files.history(
            workspace, path, rev=self.rev, include_weak=self.include_weak, limit=self.limit
        )
        explained = sum(bool(commit.requests) for commit in found.commits)
        summary = f"{count(len(found.commits), 'commit')} of {path}, {explained} with a request."
        blocks = [
            markdown.notes_block(found.notes, "notes that bind this file"),
            Quoted(_PAST, [_revision(commit, path) for commit in found.commits]),
        ]
        summary = summary if found.commits else f"{path} has not been committed yet."
        return Reply(found, summary, blocks, lag(workspace))


def _revision(commit: files.Revision, path: str) -> str:
    renamed = f", as {commit.file}" if commit.file != path else ""
    subject = shorten(commit.subject, 120)
    lines = [f"- {commit.sha[:7]} {commit.date[:10]} {subject} ({commit.author}{renamed})"]
    for each in commit.requests[:_REQUESTS_SHOWN]:
        size = each.size + (", weak" if each.tier == "weak" else "")
        lines.append(f"  - Request to {each.agent} ({size}): {shorten(each.prompt, 200)}")
    if more := commit.requests[_REQUESTS_SHOWN:]:
        lines.append(f"  - and {len(more)} more")
    return "\n".join(lines)


class StatusTool(Tool):
    """How fresh the memory is, how much of the history it explains, and what it cannot."""

    tool_name = "lore_status"

    def answer(self, workspace: Workspace) -> Reply:
        ensure_current(workspace)
        found = status.status(workspace)
        reach = found.coverage
        newer = f"{count(found.new_commits, 'commit')} and "
        newer += f"{count(found.changed_transcripts, 'transcript')} are newer"
        spots = (f"{n:,} {status.BLIND_SPOTS[name]}" for name, n in found.blind_spots.items())
        lines = [
            f"- Repository: {found.repo}",
            f"- Scanned: {found.scanned or 'never'}; {'up to date' if found.fresh else newer}",
            f"- Sessions: {_tally(found.sessions)}",
            f"- Explained: {reach.commits_explained:,} of {count(reach.commits, 'commit')}, "
            f"{reach.lines_explained:,} of {count(reach.lines, 'line')} since the first transcript",
            f"- Unexplained commits: {'; '.join(spots) or 'none'}",
            f"- Active notes: {_tally(found.notes)}",
        ]
        unreadable = [f"{path}: {cause}" for path, cause in found.unreadable.items()]
        warnings = [*lag(workspace), *found.broken_notes, *unreadable]
        return Reply(found, "\n".join(lines), warnings=warnings)


def _tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items()) or "none"


class ListSymbols(Tool):
    """The classes and functions of a file, to anchor a note to one as FILE::Class.method."""

    tool_name = "lore_list_symbols"

    file: File

    def answer(self, workspace: Workspace) -> Reply:
        path = _source_file(workspace, self.file)
        found = list_symbols(workspace, path)
        entries = [f"- {x.name} ({x.kind}, {x.first}-{x.last})" for x in found]
        summary = f"{count(len(found), 'symbol')}; anchor a note to one as `{path}::NAME`."
        summary = summary if found else f"{path} defines no symbols."
        return Reply({"file": path, "symbols": found}, summary, [Quoted(path, entries)])


class AskTool(Tool):
    """Search the project's notes, documents, conversations and commits: why something was chosen,
    what was tried and rejected. Call it before you choose an approach."""

    tool_name = "lore_ask"

    question: str = Field("", description="Without one, the notes that the filters select.")
    file: str | None = Field(None, description="Only what concerns this file or folder.")
    anchor: str | None = Field(None, description="Only notes on this FILE::Symbol.")
    context: Names | None = Field(None, description="Favour what is near these files or symbols.")
    entity: str | None = None
    kind: Kind | None = None
    type: Literal["note", "conversation", "commit", "document"] | None = None
    drafts: bool = False
    archived: bool = False
    include_superseded: bool = False
    as_of: Day = None
    limit: int | None = Field(None, ge=1, description="Default: 5.")

    def answer(self, workspace: Workspace) -> Reply:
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
        return Reply(
            found,
            summary if found.results else f"Nothing found; {advice}.",
            [Quoted("notes, agent transcripts and git history", [*map(_entry, found.results)])],
            [*found.warnings, *lag(workspace)],
        )


def _entry(result: Result) -> str:
    if result.note:
        return markdown.note_entry(result.note)
    name = f"{result.id}:{result.turn}" if result.session_id else result.id[:10]
    name = f"{result.file}:{result.line}" if result.file else name
    facts = (
        result.source,
        result.status,
        (result.date or "")[:10],
        result.gone and "its code is gone from HEAD",
    )
    speaker = f"{SPEAKERS.get(result.role, 'user').capitalize()}: " if result.role else ""
    excerpt = f"\n  {speaker}{result.excerpt}" if result.excerpt else ""
    origin = ", ".join(fact for fact in facts if fact)
    return f"- **{result.type}** `{name}` {result.title} ({origin}){excerpt}"
