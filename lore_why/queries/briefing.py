"""What a session should know before it starts. It never scans."""

from dataclasses import dataclass

from lore_why.notes.binding import in_force, origins_for
from lore_why.notes.cache import Cache
from lore_why.notes.records import Record, read_records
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


def briefing(cache: Cache, file: str | None = None) -> Briefing:
    workspace = cache.workspace
    notes = in_force(read_records(cache, None if file is None else origins_for(cache, file)))
    sessions = session_count(cache.db)
    scanned = get_meta(cache.db, "scanned") or None
    head = workspace.repo.commit_id() if scanned else None
    behind = bool(head and not is_matched(workspace, head))
    return Briefing(file, notes, sessions, scanned, behind, cache.unreadable_count())
