"""Why some text is no longer there."""

from lore_matcher.model import ADDED, REMOVED, FileDiff
from lore_why.errors import LoreError
from lore_why.git.diffs import commit_diffs
from lore_why.git.history import commits_with_text
from lore_why.queries.blind_spots import BLIND_SPOTS
from lore_why.queries.commits import describe_commit
from lore_why.queries.freshness import ensure_current
from lore_why.queries.removals import credit_for, removals
from lore_why.queries.why import Why
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_MOST_CHARS = 1_000


def why_removed(
    workspace: Workspace, text: str, path: str | None = None, *, rev: str | None = None
) -> Why:
    """For the latest commit that took out a line holding `text`, and did not just move it."""
    text = text.strip()
    if not text or len(text) > _MOST_CHARS or {"\n", "\0"}.intersection(text):
        raise LoreError(f"Give a part of one line, of 1 to {_MOST_CHARS:,} characters.", "invalid")
    repo, wanted = workspace.repo, text.encode("utf-8", "replace")
    revision = repo.require_commit(rev) if rev else repo.commit_id()
    for sha in commits_with_text(repo, text, [revision], path) if revision else ():
        files = next(commit_diffs(repo, [sha])).files
        files = [x for x in files if not workspace.policy.excludes(x.old_path or x.path)]
        added = sum(len(_holding(diff, ADDED, wanted)) for diff in files)
        gone = [(x, line) for x in files for line in _holding(x, REMOVED, wanted)]
        named = [
            (x, line) for x, line in gone if f"{x.old_path}/".startswith(f"{path}/") or not path
        ]
        if named and len(gone) > added:
            ensure_current(workspace)
            answers = [_answer(workspace, sha, diff, *line) for diff, line in named[:5]]
            return next((each for each in answers if each.attributions), answers[0])
    where = f" from {path}" if path else ""
    raise LoreError(
        f"No commit removed a line holding {shorten(text, 60)!r}{where}; check the spelling.",
        "not-found",
    )


def _holding(diff: FileDiff, side: int, wanted: bytes) -> list[tuple[int, str]]:
    rows = zip(diff.marks, diff.numbers(side), diff.text.split(b"\n"), strict=True)
    return [
        (n, x.decode("utf-8", "replace")) for mark, n, x in rows if mark == side and wanted in x
    ]


def _answer(workspace: Workspace, sha: str, diff: FileDiff, line: int, text: str) -> Why:
    removal = next((x for x in removals(workspace, sha, diff) if line in x.lines), None)
    nearby = [x for n, x in removal.lines.items() if 0 < abs(n - line) <= 6] if removal else []
    credit = credit_for(workspace, removal, [text, *nearby]) if removal else None
    return Why(
        file=diff.old_path,
        line=line,
        last_line=line,
        text=workspace.redactor.text(text),
        commit=describe_commit(workspace, sha),
        notes=[],
        attributions=[credit] if credit else [],
        written_as=diff.old_path,
        steps=[],
        blind_spot=None if credit else "not-removed",
        reason=None if credit else BLIND_SPOTS["not-removed"],
        removed=True,
    )
