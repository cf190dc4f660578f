"""The records of a session from either store: the session, then each message and its parts.

A record is `{table, id, message_id?, data, undone?}`. `data` is OpenCode's own JSON. `undone`
marks a row whose changes were taken back, where OpenCode has deleted the evidence or keeps it
with another session.
"""

from collections.abc import Iterable, Iterator

from lore_parsers.agent import Record
from lore_parsers.records import SHAPE_ERRORS

SUBAGENT_OPENING = "You are a subagent spawned by another session.\n"

_Rows = dict[tuple[str, str], Record]


def row(table: str, row_id: str, data: Record, message_id: str = "") -> Record:
    parent = {"message_id": message_id} if message_id else {}
    return {"table": table, "id": row_id, **parent, "data": data}


def moment(data: Record, name: str) -> float:
    """One of an object's times in seconds, or zero."""
    try:
        return float(data["time"][name]) / 1000
    except SHAPE_ERRORS:
        return 0.0


def revert_point(session: Record) -> str:
    """The id of the first message or part that is undone, or nothing."""
    revert = session.get("revert")
    if not isinstance(revert, dict):
        return ""
    return str(revert.get("partID") or revert.get("messageID") or "")


def output_of(state: Record) -> str:
    """What a tool said, in the second layout."""
    return "\n".join(block["text"] for block in state.get("content", ()) if "text" in block)


def merge(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    """Rows change in place, so the newer one wins. Deleted rows stay."""
    old, new = _by_id(kept), _by_id(fresh)
    if moment(_session(new), "updated") < moment(_session(old), "updated"):
        rows = old | new | old  # an older copy of the store
    else:
        rows = old | _undone(old, new) | new
    groups: dict[str, list[Record]] = {}
    for record in rows.values():
        groups.setdefault(str(record.get("message_id") or record.get("id")), []).append(record)
    for group in groups.values():
        yield from group


def _by_id(records: Iterable[Record]) -> _Rows:
    return {(str(record.get("table")), str(record.get("id"))): record for record in records}


def _session(rows: _Rows) -> Record:
    data = next((r.get("data") for (table, _), r in rows.items() if table == "session"), None)
    return data if isinstance(data, dict) else {}


def _undone(old: _Rows, new: _Rows) -> _Rows:
    """The prompt that follows an undo deletes the end of the conversation."""
    settled = revert_point(_session(old)) and not revert_point(_session(new))
    if not (settled or new.keys() - old.keys()):
        return {}
    gone: _Rows = {}
    upgraded = moment(_session(new), "upgraded")
    for key, record in reversed(old.items()):
        if key in new or ("session_message", str(record.get("message_id") or key[1])) in new:
            break
        if key[0] == "session_message" and moment(record.get("data", {}), "created") < upgraded:
            break  # the upgrade cleared that table
        gone[key] = {**record, "undone": True}
    return gone
