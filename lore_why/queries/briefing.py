"""What a session should know before it starts. It never scans."""

from dataclasses import dataclass

from lore_why.notes.binding import in_force
from lore_why.notes.rows import Record
from lore_why.notes.tables import NoteTables
from lore_why.store.tables import get_meta
from lore_why.store.workspace import Workspace


@dataclass(frozen=True)
class Briefing:
    file: str | None
    notes: list[Record]  # the active ones: constraints first, then the newest
    sessions: int
    scanned: str | None
    behind: bool  # HEAD is newer than the last scan
    unreadable: int  # files of notes, whose rules nobody is shown


def briefing(tables: NoteTables, file: str | None = None) -> Briefing:
    workspace = tables.workspace
    notes = in_force(tables, file)
    sessions = int(get_meta(tables.db, "sessions") or 0)
    scanned = get_meta(tables.db, "scanned") or None
    behind = bool(scanned) and _is_behind(workspace)
    unreadable = {problem.origin for problem in tables.problems()}
    return Briefing(file, notes, sessions, scanned, behind, len(unreadable))


def _is_behind(workspace: Workspace) -> bool:
    """A hook is waiting, so the commits' table is consulted only if HEAD has moved."""
    head = workspace.repo.commit_id()
    if not head or head in get_meta(workspace.db, "scanned-tips"):
        return False
    from lore_why.queries.freshness import is_matched

    return not is_matched(workspace, head)
