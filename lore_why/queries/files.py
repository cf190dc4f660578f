"""A whole file: who wrote each line, and the commits that made it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from sqlite3 import Connection

from lore_matcher.model import STRONG, Attribution
from lore_why.errors import LoreError
from lore_why.explain.explanation import request_for
from lore_why.git.blame import file_log
from lore_why.notes.model import Note
from lore_why.notes.query import notes_for
from lore_why.queries.commits import Commit, describe_commit
from lore_why.queries.freshness import ensure_current
from lore_why.queries.git_ai.evidence import GitAiCredit, git_ai_credits
from lore_why.queries.tracing import open_file, trace_lines
from lore_why.store.attributions import stored_runs, tier
from lore_why.store.edits import edit_facts
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Request:
    """One thing that a user asked for, and how many lines came of it."""

    session_id: str
    agent: str
    turn: int
    prompt: str
    confidence: float
    tier: str
    lines: int


@dataclass(slots=True)
class BlamedLine:
    line: int
    text: str
    commit: str | None
    steps: list[str]  # how later commits carried it: "moved" or "reformatted"
    session_id: str | None = None
    agent: str | None = None
    turn: int | None = None
    prompt: str | None = None
    confidence: float | None = None
    tier: str | None = None
    git_ai: GitAiCredit | None = None  # with no attribution: what refs/notes/ai says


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
    traces = trace_lines(workspace, file, range(1, len(file.lines) + 1))
    texts = workspace.redactor.text("\n".join(file.lines)).split("\n")
    db = workspace.db
    facts = cache(lambda edit_id: (edit_facts(db, edit_id), request_for(db, edit_id)))
    noted = git_ai_credits(workspace, file, traces, include_weak)
    lines = []
    for trace in traces:
        steps = [origin.step for _, origin in trace.steps]
        line = BlamedLine(trace.line, texts[trace.line - 1], trace.spot.sha or None, steps)
        if (run := trace.run) and (include_weak or run.confidence >= STRONG):
            edit, line.prompt = facts(run.edit_id)
            line.session_id, line.agent, line.turn = run.session_id, edit.agent, edit.turn
            line.confidence, line.tier = run.confidence, tier(run.confidence)
        line.git_ai = noted.get(trace.line)
        lines.append(line)
    return Blame(file.path, lines)


def history(
    workspace: Workspace,
    path: str,
    *,
    rev: str | None = None,
    include_weak: bool = False,
    limit: int | None = None,
) -> History:
    """Newest first, across renames."""
    if (workspace.root / path).is_dir():
        raise LoreError(f"{path or '.'} is a folder; name a file in it.", "invalid")
    revision = workspace.repo.require_commit(rev) if rev else workspace.repo.commit_id()
    entries = file_log(workspace.repo, path, revision) if revision else []
    if not entries and not (workspace.root / path).exists():
        raise LoreError(f"No commit has a file {path}; check the path.", "not-found")
    ensure_current(workspace)
    revisions = []
    for sha, name in entries[:limit]:
        commit = describe_commit(workspace, sha)
        requests = requests_behind(workspace.db, stored_runs(workspace.db, sha, name), include_weak)
        fields = {field: getattr(commit, field) for field in Commit.__dataclass_fields__}
        revisions.append(Revision(**fields, file=name, requests=requests))
    return History(path, revisions, notes_for(workspace, path))


def requests_behind(db: Connection, runs: list[Attribution], include_weak: bool) -> list[Request]:
    """Those that explain most lines come first."""
    by_edit = defaultdict(list)
    for run in runs:
        if include_weak or run.confidence >= STRONG:
            by_edit[run.session_id, run.edit_id].append(run)
    requests: dict[tuple[str, str], Request] = {}
    for (session, edit_id), own in by_edit.items():
        edit, prompt = edit_facts(db, edit_id), request_for(db, edit_id)
        new = Request(session, edit.agent, edit.turn, prompt, 0, "", 0)
        request = requests.setdefault((session, prompt), new)
        request.turn = min(request.turn, new.turn)
        request.lines += sum(run.last - run.first + 1 for run in own)
        request.confidence = max(request.confidence, *(run.confidence for run in own))
        request.tier = tier(request.confidence)
    return sorted(requests.values(), key=lambda request: -request.lines)
