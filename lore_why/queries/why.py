"""Why a line, or a range of lines, is there."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from lore_matcher.model import ADDED
from lore_why.errors import LoreError
from lore_why.git.worktree import is_lfs_pointer
from lore_why.notes.model import Note
from lore_why.notes.query import notes_for
from lore_why.queries.blind_spots import BLIND_SPOTS, BlindSpots
from lore_why.queries.commits import Commit, commit_info, describe_commit
from lore_why.queries.credit import Credit, Probable, SessionCredit
from lore_why.queries.crediting import Credits
from lore_why.queries.deliberate.marks import Deliberate, unmuted_marks
from lore_why.queries.documents import Citation, citations
from lore_why.queries.tracing import SourceFile, Trace, Tracer, open_file
from lore_why.store.workspace import Workspace
from lore_why.text import count

_NEARBY_LINES = 6
_UNMATCHED = ("file-not-edited", "no-match")
_TOUCHED_UP = 0.7  # how alike a line and the one that it replaced are, at least


@dataclass(slots=True)
class LaterChange:
    """A commit that was looked through."""

    sha: str | None  # none for a change that is not committed yet
    subject: str
    change: str  # "moved", "reformatted" or "restored"
    from_file: str


@dataclass(slots=True)
class Before:
    """What a line was until a later change touched it up."""

    text: str
    commit: Commit
    attribution: SessionCredit | None


@dataclass
class Why:
    file: str
    line: int
    last_line: int
    text: str
    commit: Commit | None
    notes: list[Note]
    attributions: list[SessionCredit]
    written_as: str  # the file's name in that commit
    steps: list[LaterChange]
    blind_spot: str | None  # with no attribution: a key of BLIND_SPOTS
    reason: str | None  # the same in words
    # A range that has several origins: one answer for each stretch. `commit` is then the first's.
    parts: list["Why"] = field(default_factory=list)
    git_ai: Credit | None = None  # with no attribution: what refs/notes/ai says
    probable: Probable | None = None  # with no attribution
    before: Before | None = None
    deliberate: Deliberate | None = None  # unless it is muted
    documents: list[Citation] = field(default_factory=list)  # that name the file or the symbol
    removed: bool = False  # the answer is about the line's removal, and numbers it as it last was

    @property
    def credit(self) -> Credit | None:
        """The best that any record says."""
        return self.attributions[0] if self.attributions else self.git_ai

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + f"-{self.last_line}" * (self.last_line > self.line)


def why(
    workspace: Workspace,
    path: str,
    line: int,
    last_line: int | None = None,
    *,
    rev: str | None = None,
    include_weak: bool = False,
) -> Why:
    """`path` is spelled from the root. Scans first if the index is older than the lines."""
    file = open_file(workspace, path, rev)
    if line > len(file.lines) and is_lfs_pointer(file.content):
        raise LoreError(
            f"{path} is in Git LFS, which keeps its lines out of commits; try `lore history`.",
            "not-found",
        )
    if not 1 <= line <= len(file.lines):
        raise LoreError(
            f"{path} has {count(len(file.lines), 'line')}, so no line {line}.", "not-found"
        )
    last = min(max(last_line or line, line), len(file.lines))
    return why_in(workspace, file, line, last, include_weak=include_weak)


def why_in(
    workspace: Workspace, file: SourceFile, line: int, last: int, *, include_weak: bool = False
) -> Why:
    """For lines that the file has."""
    tracer = Tracer(workspace)
    traces = tracer.trace(file, range(line, last + 1))
    credits = Credits(workspace, include_weak=include_weak)
    noted = credits.noted(file, traces)
    stretches = groupby(
        traces, lambda x: (x.spot.sha, x.run and x.run.edit_id, noted.get(x.line), x.is_filtered)
    )
    parts = [_answer(workspace, credits, file, list(group), key[2]) for key, group in stretches]
    parts[0].documents = citations(workspace, file.path, file.lines, line)
    if len(parts) == 1:
        answer, spot = parts[0], traces[0].spot
        if answer.blind_spot in _UNMATCHED and spot.sha and not answer.git_ai:
            from lore_why.queries.probable import probable

            near = file.lines[max(line - 1 - _NEARBY_LINES, 0) : last + _NEARBY_LINES]
            answer.probable = probable(workspace, spot, [answer.text, *near])
        if line == last and answer.blind_spot != "excluded":
            answer.before = _before(workspace, tracer, credits, traces[0])
        return answer
    distinct = {(c.session_id, c.turn, c.prompt): c for part in parts for c in part.attributions}
    return replace(
        parts[0],
        last_line=last,
        text="\n".join(part.text for part in parts),
        notes=list({note.id: note for part in parts for note in part.notes}.values()),
        attributions=sorted(distinct.values(), key=lambda each: -each.confidence),
        blind_spot=None if distinct else parts[0].blind_spot,
        reason=None if distinct else parts[0].reason,
        parts=parts,
    )


def _answer(
    workspace: Workspace,
    credits: Credits,
    file: SourceFile,
    traces: list[Trace],
    noted: Credit | None,
) -> Why:
    best = max(traces, key=lambda trace: trace.run.confidence if trace.run else 0)
    first, last, (sha, old_path, _) = traces[0].line, traces[-1].line, best.spot
    code = code_around(workspace, file, best, first, last)
    text, credit = code[0], credits.explained(best.run, code)
    blind_spot = reason = None
    if not credit:
        plain = "weak" if best.run else "filtered" if best.is_filtered else None
        blind_spot = plain or BlindSpots(workspace).of(sha, old_path)
        reason = BLIND_SPOTS[blind_spot] + (f" {noted.evidence}" if noted else "")
    return Why(
        file=file.path,
        line=first,
        last_line=last,
        text=text,
        commit=describe_commit(workspace, sha) if sha else None,
        notes=notes_for(workspace, file.path, None if file.revision else (first, last), [sha]),
        attributions=[credit] if credit else [],
        written_as=old_path,
        steps=[
            LaterChange(at.sha or None, _subject(workspace, at.sha), origin.step, origin.path)
            for at, origin in best.steps
        ],
        blind_spot=blind_spot,
        reason=reason,
        git_ai=noted,
        deliberate=max(
            unmuted_marks(workspace, file, traces), key=lambda x: x.weight, default=None
        ),
    )


def _before(workspace: Workspace, tracer: Tracer, credits: Credits, now: Trace) -> Before | None:
    if not (old := tracer.replaced(now, _TOUCHED_UP)):
        return None
    trace, text = old[0], workspace.redactor.text(old[1])
    if not trace.spot.sha or workspace.policy.excludes(trace.spot.path):
        return None
    return Before(
        text, describe_commit(workspace, trace.spot.sha), credits.explained(trace.run, [text])
    )


def code_around(
    workspace: Workspace, file: SourceFile, trace: Trace, first: int, last: int
) -> list[str]:
    """The lines asked about as one text, and then those near them that the same edit wrote."""
    text = workspace.redactor.text("\n".join(file.lines[first - 1 : last]))
    if not trace.run:
        return [text]
    if trace.diff and first == last:  # its neighbours may have changed since
        at, run = trace.spot.line, trace.run
        near = range(max(at - _NEARBY_LINES, run.first), min(at + _NEARBY_LINES, run.last) + 1)
        rows = zip(trace.diff.numbers(ADDED), trace.diff.text.split(b"\n"), strict=True)
        return [text, *(x.decode("utf-8", "replace") for n, x in rows if n in near and n != at)]
    above = min(trace.spot.line - trace.run.first, _NEARBY_LINES, first - 1)
    below = min(trace.run.last - trace.spot.line, _NEARBY_LINES)
    return [text, *file.lines[first - 1 - above : first - 1], *file.lines[last : last + below]]


def _subject(workspace: Workspace, sha: str) -> str:
    return commit_info(workspace, sha).subject if sha else ""
