"""Draws a report from the line map."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from lore_why.errors import LoreError
from lore_why.git.trees import list_tree
from lore_why.notes.dates import read_since
from lore_why.queries.blind_spots import BlindSpots
from lore_why.queries.freshness import ensure_complete
from lore_why.queries.line_map.fates import Fate, edit_fates
from lore_why.queries.line_map.filling import note_filled
from lore_why.queries.line_map.spans import MappedFile, map_tree
from lore_why.report.digest import digest
from lore_why.report.model import FolderShare, ModelWork, Report, Share
from lore_why.report.tokens import token_report
from lore_why.store.edits import EditSummary, edit_summaries
from lore_why.store.sessions import all_sessions
from lore_why.store.workspace import Workspace
from lore_why.text import is_within

_UNKNOWN = "unknown"


def report(workspace: Workspace, path: str = "", since: str | None = None) -> Report:
    """`path` is spelled from the root. `since` limits all but the lines of HEAD."""
    since = None if since is None else read_since(since)
    start = datetime.fromisoformat(since).timestamp() if since else float("-inf")
    head = workspace.repo.commit_id()
    if path and not (head and list_tree(workspace.repo, head, path, recursive=False)):
        raise LoreError(f"HEAD has no file or folder {path}; check the path.", "not-found")
    ensure_complete(workspace, head)
    files = map_tree(workspace, head, path) if head else {}
    if head and not path:
        note_filled(workspace, head)
    fates = edit_fates(workspace, head, files.values()) if head else {}
    sessions = {session.id: session for session in all_sessions(workspace.db)}
    edits = [
        edit._replace(model=edit.model or sessions[edit.session_id].model or _UNKNOWN)
        for edit in edit_summaries(workspace.db)
        if edit.session_id in sessions  # a scan may be adding one
    ]
    alive = {edit: fates[edit.id].alive for edit in edits if edit.id in fates}
    chosen = [x for x in edits if x.time >= start and (alive.get(x) or is_within(x.path, path))]
    explained, unexplained = _by_folder(files, path)
    return Report(
        path=path,
        commit=head,
        since=since,
        lines=sum(file.lines for file in files.values()),
        explained=sum(folder.lines for folder in explained),
        by_agent=_shares((sessions[edit.session_id].agent, n) for edit, n in alive.items()),
        by_model=_shares((edit.model, lines) for edit, lines in alive.items()),
        by_folder=explained,
        unexplained=_shares(_blind_spots(workspace, files)),
        unexplained_by_folder=unexplained,
        work=_work((x for x in chosen if not sessions[x.session_id].shared_by), fates),
        tokens=token_report(workspace, sessions, edits, fates, start, chosen if path else None),
        requests=digest(workspace, sessions, chosen, fates) if since else None,
    )


def _shares(counts: Iterable[tuple[str, int]]) -> list[Share]:
    totals = Counter[str]()
    for name, lines in counts:
        totals[name] += lines
    return [Share(*x) for x in sorted((+totals).items(), key=lambda x: (-x[1], x[0]))]


def _by_folder(
    files: dict[str, MappedFile], path: str
) -> tuple[list[FolderShare], list[FolderShare]]:
    """The explained lines and the rest, for each folder directly in `path` and for its files."""
    sizes, explained = Counter[str](), Counter[str]()
    depth = path.count("/") + bool(path)
    for name, file in files.items():
        folder = "/".join(name.split("/")[:-1][: depth + 1]) or "."
        sizes[folder] += file.lines
        explained[folder] += file.explained

    def shares(counts: Counter[str]) -> list[FolderShare]:
        return [FolderShare(x.name, x.lines, sizes[x.name]) for x in _shares(counts.items())]

    return shares(explained), shares(sizes - explained)


def _blind_spots(workspace: Workspace, files: dict[str, MappedFile]) -> Iterable[tuple[str, int]]:
    causes = BlindSpots(workspace)
    for file in files.values():
        if not file.spans:
            yield "incomplete", file.lines
        for span in file.spans:
            if not span.writer:
                yield "weak" if span.run else causes.of(*span.spot[:2]), span.size


def _work(edits: Iterable[EditSummary], fates: dict[str, Fate]) -> list[ModelWork]:
    models: dict[str, ModelWork] = {}
    for edit in edits:
        work, fate = models.setdefault(edit.model, ModelWork(edit.model)), fates.get(edit.id)
        # A `sed` records no lines, and a formatter can make two of one.
        committed = (
            max(min(fate.committed, edit.added or fate.committed), fate.alive) if fate else 0
        )
        work.written += max(edit.added, committed)
        work.committed += committed
        work.surviving += fate.alive if fate else 0
    return sorted((x for x in models.values() if x.written), key=lambda x: (-x.written, x.name))
