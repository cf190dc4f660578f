"""Code that a user rejected or had taken out, when an edit brings it back."""

from __future__ import annotations

from lore_why.language.code import telling_lines
from lore_why.store.purposes import records_of_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from lore_why.store.workspace import Workspace

_CAUSES = {"rejected": "the user rejected this code", "removed": "the user had this code taken out"}
Match = tuple[str, "str | int", list[str]]  # a session, its edit or step, and the lines


def earlier_removals(db: Connection, path: str, lines: list[str], until: float) -> list[Match]:
    """Most of what was taken away must be coming back. `lines` are those that the file lacks."""
    waiting = telling_lines(path, lines)
    found: list[Match] = []
    for record in records_of_lines(db, path, [*waiting.values()], until) if waiting else ():
        kept, taken = telling_lines(path, record.added), telling_lines(path, record.removed)
        gone = taken.keys() - kept.keys()
        both = [line for key, line in waiting.items() if key in gone]
        if both and 2 * len(both) >= len(gone):
            found.append((record.session_id, record.name, both))
        # Whatever came later has settled these lines, even if it wrote them again.
        waiting = {key: x for key, x in waiting.items() if key not in kept and key not in taken}
    return found


def as_unwanted(workspace: Workspace, path: str, match: Match) -> dict[str, Any] | None:
    """Shaped like a Deliberate. None unless the user's words show that they wanted it gone."""
    from dataclasses import asdict

    from lore_why.explain.objections import to_refusal, to_removal
    from lore_why.store.sessions import session_row, short_id
    from lore_why.text import iso_time

    db, (session_id, name, lines) = workspace.db, match
    is_refusal = isinstance(name, int)
    quotes = (
        to_refusal(db, session_id, name)
        if isinstance(name, int)
        else to_removal(db, name, path, lines)
    )
    if not (quotes and (session := session_row(db, session_id))):
        return None
    return {
        "cause": _CAUSES["rejected" if is_refusal else "removed"],
        "quotes": list(map(asdict, quotes)),
        "address": f"{short_id(db, session_id)}:{quotes[0].turn}",
        "date": iso_time(session.ended),
        "commit": None,
    }
