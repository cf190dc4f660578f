"""Reviews a range of commits."""

from collections.abc import Collection

from lore_why.queries.commits import describe_commit
from lore_why.queries.credit import Request
from lore_why.queries.crediting import Credits
from lore_why.queries.freshness import ensure_compared, ensure_scanned, is_matched, refresh
from lore_why.queries.removals import with_removals
from lore_why.review.commit_range import changed_files, resolve_range
from lore_why.review.line_authors import LineReader
from lore_why.review.model import Review, ReviewedCommit, Totals
from lore_why.review.touched_notes import touched_notes
from lore_why.store.sessions import session_count
from lore_why.store.workspace import Workspace
from lore_why.text import count

GATES = ("deliberate", "constraint", "rejected-approach", "unexplained")
_NO_SESSIONS = (
    "No conversation is known in this clone; their authors can run `lore share push`, "
    "and you `lore share pull`."
)


def review(
    workspace: Workspace,
    revisions: str | None,
    *,
    include_weak: bool = False,
    shared_only: bool = False,
) -> Review:
    """With `shared_only`, it quotes nothing that the repository's readers cannot fetch."""
    span = resolve_range(workspace.repo, revisions)
    if all(is_matched(workspace, sha) for sha in span.commits):
        ensure_scanned(workspace)
    else:
        refresh(workspace)
    ensure_compared(workspace, span.commits)
    files = changed_files(workspace.repo, span)
    credits = Credits(workspace, include_weak=include_weak, shared_only=shared_only)
    lines = LineReader(workspace, span, credits).read(files)
    notes, problems = touched_notes(
        workspace, span, files, lines.disturbed, committed_only=shared_only
    )
    warnings = [*lines.warnings, *map(str, problems)]
    if lines.unexplained and not session_count(workspace.db):
        warnings.append(_NO_SESSIONS)
    totals = Totals(
        files=len(files),
        added=sum(len(file.added) for file in files),
        deleted=sum(len(file.deleted) for file in files),
        explained=sum(request.lines for request in lines.requests),
        carried=lines.carried,
        unexplained=sum(place.size for place in lines.unexplained),
    )

    def requests(sha: str) -> list[Request]:
        found = credits.behind_commit(sha)
        return found if shared_only else with_removals(workspace, found, sha)  # none is shared

    return Review(
        base=span.base,
        head=span.head,
        merge_base=span.merge_base,
        totals=totals,
        commits=[
            ReviewedCommit(
                **vars(describe_commit(workspace, sha)),
                requests=requests(sha),
            )
            for sha in span.commits
        ],
        notes=notes,
        requests=lines.requests,
        unexplained=lines.unexplained,
        deleted=lines.deleted,
        warnings=warnings,
        deliberate=lines.deliberate,
    )


def gate_failure(answer: Review, gates: Collection[str]) -> str | None:
    """One sentence, if the change trips any of these GATES."""
    causes = []
    if "deliberate" in gates and (lines := sum(len(mark.lines) for mark in answer.deliberate)):
        causes.append(f"undoes {count(lines, 'deliberate line')}")
    for gate in GATES:
        if gate in gates and (ids := [note.id for note in answer.notes if note.kind == gate]):
            listed = ", ".join(ids[:5]) + (", …" if len(ids) > 5 else "")
            causes.append(f"touches {count(len(ids), f'{gate} note')} ({listed})")
    if "unexplained" in gates and answer.totals.unexplained:
        causes.append(f"adds {count(answer.totals.unexplained, 'unexplained line')}")
    if not causes:
        return None
    return f"The change {' and '.join(causes)}; have someone check it before it is merged."
