"""Keys for rows and calls. Exports blank some ids, and proxies number calls from zero."""

from lore_parsers.agent import Record
from lore_parsers.records import is_blank

_RANDOM_ID_CHARS = 20


def row_key(row: Record) -> str:
    uuid = row.get("uuid")
    if not isinstance(uuid, str) or is_blank(uuid):
        return ""
    return uuid if len(uuid) >= _RANDOM_ID_CHARS else f"{uuid}@{row.get('timestamp')}"


def call_key(call_id: str, key_of_row: str, position: int) -> str:
    if len(call_id) >= _RANDOM_ID_CHARS and not is_blank(call_id):
        return call_id
    return key_of_row and f"{key_of_row}:{position}"
