"""What a session should know before it starts. It never scans."""

from dataclasses import dataclass

from lore_why.notes.binding import in_force
from lore_why.notes.rows import Record
from lore_why.notes.tables import NoteTables
from lore_why.queries.freshness import is_matched
from lore_why.store.sessions import session_count
from lore_why.store.tables import get_meta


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
    sessions = session_count(tables.db)
    scanned = get_meta(tables.db, "scanned") or None
    head = workspace.repo.commit_id() if scanned else None
    behind = bool(head and not is_matched(workspace, head))
    unreadable = {problem.origin for problem in tables.problems()}
    return Briefing(file, notes, sessions, scanned, behind, len(unreadable))
