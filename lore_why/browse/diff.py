"""A commit's diff, each added line with the turn that wrote it."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

from lore_matcher.model import ADDED, GAP, REMOVED, STRONG, FileDiff
from lore_why.browse.paging import Page, after
from lore_why.browse.syntax import Tokens, highlight
from lore_why.git.diffs import commit_diffs
from lore_why.git.objects import Blobs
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


def commit_diff(workspace: Workspace, revision: str, offset: int, limit: int) -> Page[FileRows]:
    """Paged by rows, so a long file goes on in the next page."""
    sha = known_commit(workspace, revision)
    diffs = next(commit_diffs(workspace.repo, [sha])).files
    shown = {name for diff in diffs for name in (diff.path, diff.old_path)}
    changed = changed_paths(workspace.db, sha)
    diffs += [FileDiff(path, path, b"", b"", []) for path in changed if path not in shown]
    excluded = workspace.policy.excludes
    files, position = [], 0
    with Blobs(workspace.repo) as blobs:
        for diff in diffs:
            size = 0 if excluded(diff.path) or excluded(diff.old_path) else len(diff.marks)
            if position < offset + limit and position + max(size, 1) > offset:
                wanted = range(size)[max(offset - position, 0) : offset + limit - position]
                rows = _rows(workspace, blobs, sha, diff, wanted) if wanted else []
                counts = diff.marks.count(ADDED), diff.marks.count(REMOVED)
                files.append(FileRows(diff.path, diff.old_path, *counts, rows))
            position += max(size, 1)
    return Page(files, position, after(offset + limit, position))


def _rows(
    workspace: Workspace, blobs: Blobs, sha: str, diff: FileDiff, wanted: range
) -> list[DiffRow]:
    # Both versions are redacted whole: a hunk from inside a private key looks like nothing.
    old = _redacted(workspace, blobs.read(diff.old_blob) if diff.old_blob else None)
    new = _redacted(workspace, blobs.read(f"{sha}:{diff.path}"))
    runs = (run for run in stored_runs(workspace.db, sha, diff.path) if run.confidence >= STRONG)
    written = {line: run for run in runs for line in range(run.first, run.last + 1)}
    turn_of = cache(lambda edit_id: edit_facts(workspace.db, edit_id).turn)
    old_numbers, new_numbers = diff.numbers(REMOVED), diff.numbers(ADDED)
    rows = []
    for between, group in groupby(wanted, lambda index: diff.marks[index] == GAP):
        if between:
            rows.append(DiffRow("@", None, None, []))
            continue
        hunk = [(chr(diff.marks[i]), old_numbers[i] or None, new_numbers[i] or None) for i in group]
        texts = [new.get(now, "") if now else old.get(was or 0, "") for _, was, now in hunk]
        for (mark, was, now), tokens in zip(hunk, highlight(diff.path, texts), strict=True):
            row = DiffRow(mark, was, now, tokens)
            if now and (run := written.get(now)):
                row.session_id, row.turn = run.session_id, turn_of(run.edit_id)
            rows.append(row)
    return rows


def _redacted(workspace: Workspace, content: bytes | None) -> dict[int, str]:
    text = workspace.redactor.plain(content or b"").decode("utf-8-sig", "replace")
    return dict(enumerate(text.replace("\r\n", "\n").split("\n"), 1))
