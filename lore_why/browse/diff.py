"""A commit's diff, each added line with the turn that wrote it."""

from dataclasses import dataclass
from functools import cache

from lore_matcher.model import STRONG
from lore_why.browse.paging import Paged, after
from lore_why.browse.syntax import Tokens, highlight
from lore_why.git.diffs import commit_diffs
from lore_why.git.objects import Blobs
from lore_why.git.patches import Patch
from lore_why.queries.gate import known_commit
from lore_why.store.attributions import stored_runs
from lore_why.store.commits import changed_paths
from lore_why.store.edits import edit_facts
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class DiffRow:
    mark: str  # "+", "-", " ", or "@" between hunks
    old: int | None
    new: int | None
    tokens: Tokens
    session_id: str | None = None
    turn: int | None = None


@dataclass(slots=True)
class FileRows:
    file: str
    old_file: str
    added: int
    removed: int
    rows: list[DiffRow]  # none for a file that is excluded, binary or only renamed


def commit_diff(workspace: Workspace, revision: str, offset: int, limit: int) -> Paged[FileRows]:
    """Paged by rows, so a long file goes on in the next page."""
    sha = known_commit(workspace, revision)
    patches = next(commit_diffs(workspace.repo, [sha])).patches
    shown = {name for patch in patches for name in (patch.path, patch.old_path)}
    patches += [Patch(path, path) for path in changed_paths(workspace.db, sha) if path not in shown]
    excluded = workspace.policy.excludes
    files, position = [], 0
    with Blobs(workspace.repo) as blobs:
        for patch in patches:
            size = 0 if excluded(patch.path) or excluded(patch.old_path) else patch.rows
            if position < offset + limit and position + max(size, 1) > offset:
                wanted = range(size)[max(offset - position, 0) : offset + limit - position]
                rows = _rows(workspace, blobs, sha, patch, wanted) if wanted else []
                files.append(FileRows(patch.path, patch.old_path, patch.added, patch.removed, rows))
            position += max(size, 1)
    return Paged(files, position, after(offset + limit, position))


def _rows(
    workspace: Workspace, blobs: Blobs, sha: str, patch: Patch, wanted: range
) -> list[DiffRow]:
    # Both versions are redacted whole: a hunk from inside a private key looks like nothing.
    old = _redacted(workspace, blobs.read(patch.old_blob) if patch.old_blob else None)
    new = _redacted(workspace, blobs.read(f"{sha}:{patch.path}"))
    runs = (run for run in stored_runs(workspace.db, sha, patch.path) if run.confidence >= STRONG)
    written = {line: run for run in runs for line in range(run.first, run.last + 1)}
    turn_of = cache(lambda edit_id: edit_facts(workspace.db, edit_id).turn)
    rows = []
    for hunk in patch.hunks(wanted):
        if hunk.headed:
            rows.append(DiffRow("@", None, None, []))
        lines = [(x.line_type, x.source_line_no, x.target_line_no) for x in hunk.lines]
        texts = [new.get(now, "") if now else old.get(was or 0, "") for _, was, now in lines]
        for (mark, was, now), tokens in zip(lines, highlight(patch.path, texts), strict=True):
            row = DiffRow(mark, was, now, tokens)
            if now and (run := written.get(now)):
                row.session_id, row.turn = run.session_id, turn_of(run.edit_id)
            rows.append(row)
    return rows


def _redacted(workspace: Workspace, content: bytes | None) -> dict[int, str]:
    text = workspace.redactor.plain(content or b"").decode("utf-8-sig", "replace")
    return dict(enumerate(text.replace("\r\n", "\n").split("\n"), 1))
