"""The tools that ask about code and its past."""

from pydantic import Field

from lore_why.agents.mcp import markdown
from lore_why.agents.mcp.answer import Answer, Block
from lore_why.agents.mcp.tool import File, IncludeWeak, Rev, Tool, inside
from lore_why.errors import LoreError
from lore_why.notes.worktree_symbols import list_symbols
from lore_why.queries import files, status, why
from lore_why.queries.freshness import ensure_current, lag
from lore_why.queries.gate import require_shown
from lore_why.queries.places import read_place
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_REQUESTS_SHOWN = 3


def _source_file(workspace: Workspace, given: str, rev: str | None = None) -> str:
    path = inside(workspace, given)
    require_shown(workspace, path, rev)
    return path


class Why(Tool):
    """Why a line of code is there: the request and conversation that wrote it, its commit, and
    the notes that bind it. Call it before you change or remove code that looks odd."""

    tool_name = "lore_why"

    file: str = Field(min_length=1, description="From the repository's root. FILE:LINE works too.")
    line: int | None = Field(None, ge=1)
    last_line: int | None = Field(None, ge=1, description="The end of a range.")
    rev: Rev = None
    include_weak: IncludeWeak = False

    def answer(self, workspace: Workspace) -> Answer:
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
            Block("git history and agent transcripts", markdown.why_entries(workspace.db, found)),
        ]
        return Answer(found, " ".join(summary).strip(), blocks, lag(workspace))

    def _place(self, workspace: Workspace) -> tuple[str, int, int]:
        file, first, last = self.file, self.line, self.last_line
        spelled = read_place(file)
        if spelled and not (first and (workspace.root / inside(workspace, file)).exists()):
            file = spelled.file
            if first is None:
                first, last = spelled.first, last or spelled.last
        if first is None:
            raise LoreError(
                f"Give a line of {file}, or call lore_history for the whole file.", "invalid"
            )
        if last is not None and last < first:
            raise LoreError(
                "The range ends before it begins; give its first line first.", "invalid"
            )
        return file, first, last or first


class History(Tool):
    """A file's commits, newest first and across renames, with the request behind each and the
    notes that bind the file."""

    tool_name = "lore_history"

    file: File
    limit: int | None = Field(None, ge=1, description="Only the latest commits.")
    rev: Rev = None
    include_weak: IncludeWeak = False

    def answer(self, workspace: Workspace) -> Answer:
        path = _source_file(workspace, self.file, self.rev)
        found = files.history(
            workspace, path, rev=self.rev, include_weak=self.include_weak, limit=self.limit
        )
        explained = sum(bool(commit.requests) for commit in found.commits)
        summary = f"{count(len(found.commits), 'commit')} of {path}, {explained} with a request."
        blocks = [
            markdown.notes_block(found.notes, "notes that bind this file"),
            Block("git history and agent transcripts", [_revision(x, path) for x in found.commits]),
        ]
        summary = summary if found.commits else f"{path} has not been committed yet."
        return Answer(found, summary, blocks, lag(workspace))


def _revision(commit: files.Revision, path: str) -> str:
    renamed = f", as {commit.file}" if commit.file != path else ""
    subject = shorten(commit.subject, 120)
    lines = [f"- {commit.sha[:7]} {commit.date[:10]} {subject} ({commit.author}{renamed})"]
    for each in commit.requests[:_REQUESTS_SHOWN]:
        size = count(each.lines, "line") + (", weak" if each.tier == "weak" else "")
        lines.append(f"  - Request to {each.agent} ({size}): {shorten(each.prompt, 200)}")
    if more := commit.requests[_REQUESTS_SHOWN:]:
        lines.append(f"  - and {len(more)} more")
    return "\n".join(lines)


class Status(Tool):
    """How fresh the memory is, how much of the history it explains, and what it cannot."""

    tool_name = "lore_status"

    def answer(self, workspace: Workspace) -> Answer:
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
        return Answer(found, "\n".join(lines), warnings=warnings)


def _tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items()) or "none"


class ListSymbols(Tool):
    """The classes and functions of a file, to anchor a note to one as FILE::Class.method."""

    tool_name = "lore_list_symbols"

    file: File

    def answer(self, workspace: Workspace) -> Answer:
        path = _source_file(workspace, self.file)
        found = list_symbols(workspace, path)
        entries = [f"- {x.name} ({x.kind}, {x.first}-{x.last})" for x in found]
        summary = f"{count(len(found), 'symbol')}; anchor a note to one as `{path}::NAME`."
        summary = summary if found else f"{path} defines no symbols."
        return Answer({"file": path, "symbols": found}, summary, [Block(path, entries)])
