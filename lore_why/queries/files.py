"""A whole file: who wrote each line, and the commits that made it."""

from dataclasses import dataclass

from lore_why.errors import LoreError
from lore_why.git.blame import file_log, range_log
from lore_why.git.worktree import attribute, is_lfs_pointer
from lore_why.notes.model import Note
from lore_why.notes.query import notes_for
from lore_why.queries.commits import Commit, describe_commit
from lore_why.queries.credit import Credit, Request, SessionCredit
from lore_why.queries.crediting import Credits
from lore_why.queries.deliberate.marks import grounds_of
from lore_why.queries.freshness import ensure_compared, ensure_current
from lore_why.queries.gate import shown_lines
from lore_why.queries.line_map.spans import map_lines
from lore_why.queries.removals import with_removals
from lore_why.queries.tracing import open_file
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class BlamedLine:
    line: int
    text: str
    commit: str | None
    steps: list[str]  # how later commits carried it: "moved", "reformatted" or "restored"
    session_id: str | None = None
    agent: str | None = None
    turn: int | None = None
    prompt: str | None = None
    confidence: float | None = None
    tier: str | None = None
    git_ai: Credit | None = None  # with no attribution: what refs/notes/ai says
    deliberate: str | None = None  # what shows that it is there on purpose: a key of GROUNDS


@dataclass(slots=True)
class Blame:
    file: str
    lines: list[BlamedLine]


@dataclass(slots=True)
class Revision(Commit):
    file: str  # the name that the file had
    requests: list[Request]


@dataclass(slots=True)
class History:
    file: str
    commits: list[Revision]
    notes: list[Note]


def blame_file(
    workspace: Workspace, path: str, *, rev: str | None = None, include_weak: bool = False
) -> Blame:
    file = open_file(workspace, path, rev)
    traces = map_lines(workspace, file, range(1, len(file.lines) + 1))
    credits = Credits(workspace, include_weak=include_weak).of_lines(file, traces)
    texts, lines = shown_lines(workspace, file), []
    grounds = grounds_of(workspace, file, traces)
    for trace in traces:
        steps = [origin.step for _, origin in trace.steps]
        line = BlamedLine(trace.line, texts[trace.line - 1], trace.spot.sha or None, steps)
        if isinstance(credit := credits.get(trace.line), SessionCredit):
            line.session_id, line.agent, line.turn = credit.session_id, credit.agent, credit.turn
            line.prompt, line.confidence, line.tier = credit.prompt, credit.confidence, credit.tier
        else:
            line.git_ai = credit
        line.deliberate = grounds.get(trace.line)
        lines.append(line)
    return Blame(file.path, lines)


def lines_in_head(workspace: Workspace, path: str, first: int, last: int) -> tuple[int, int]:
    """Nobody sees a file as a clean filter leaves it, so its lines are named as on the disk."""
    if not (attribute(workspace.repo, path, "filter") and workspace.repo.commit_id()):
        return first, last
    from lore_why.queries.filtered import counterparts

    on_disk, in_head = open_file(workspace, path), open_file(workspace, path, "HEAD")
    found = counterparts(path, on_disk.lines, in_head.lines)
    lines = [other.line for line, other in found.items() if first <= line <= last]
    if not lines or is_lfs_pointer(on_disk.content):
        raise LoreError(
            f"{path} goes through a git filter, and HEAD has none of these lines; name the file.",
            "not-found",
        )
    return lines[0], lines[-1]


def history(
    workspace: Workspace,
    path: str,
    *,
    rev: str | None = None,
    include_weak: bool = False,
    limit: int | None = None,
    lines: tuple[int, int] | None = None,
) -> History:
    """Newest first, across renames. `lines` are numbered as in `rev`, or else in HEAD."""
    if (workspace.root / path).is_dir():
        raise LoreError(f"{path or '.'} is a folder; name a file in it.", "invalid")
    revision = workspace.repo.require_commit(rev) if rev else workspace.repo.commit_id()
    entries = file_log(workspace.repo, path, revision) if revision else []
    if not entries and not (workspace.root / path).exists():
        raise LoreError(f"No commit has a file {path}; check the path.", "not-found")
    if lines and revision and entries:
        size = len(open_file(workspace, path, revision).lines)
        if lines[0] > size:
            raise LoreError(
                f"{path} has {size:,} committed lines, so no line {lines[0]}.", "not-found"
            )
        changing = range_log(workspace.repo, path, revision, lines[0], min(lines[1], size))
        entries = [entry for entry in entries if entry[0] in changing]
    ensure_current(workspace)
    ensure_compared(workspace, [sha for sha, _ in entries[:limit]])
    credits = Credits(workspace, include_weak=include_weak)
    revisions = [
        Revision(
            **vars(describe_commit(workspace, sha)),
            file=name,
            requests=with_removals(workspace, credits.behind_commit(sha, name), sha, name),
        )
        for sha, name in entries[:limit]
    ]
    return History(path, revisions, notes_for(workspace, path))
