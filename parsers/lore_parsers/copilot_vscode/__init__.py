"""GitHub Copilot in VS Code.

The editor keeps each chat as a document of requests. The extension may also keep it as a log in
Copilot CLI's events, which says less. Both are read under one name, and so into one archive.
"""

from collections.abc import Iterable, Iterator

from lore_parsers import copilot_cli
from lore_parsers.agent import CallLayout, Record
from lore_parsers.copilot_vscode.chat import chat_events
from lore_parsers.copilot_vscode.storage import discover, last_used, origin, read
from lore_parsers.events import Event, Message, Role
from lore_parsers.records import merge_by_id as merge

__all__ = ["discover", "last_used", "merge", "origin", "read"]

CALL_LAYOUT = CallLayout(
    arguments=("arguments",),
    call_ids=("toolCallId",),
    result_ids=("toolCallId",),
    outputs=("result",),
    status_lines=(),
)

_OPENERS = (Role.PROMPT, Role.SLASH)


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    """The log tells only the turns that the document does not have yet."""
    logged: list[Record] = []
    document: list[Record] = []
    for record in records:
        (logged if "data" in record else document).append(record)
    last = None
    for event in chat_events(document, session_id):
        last = event if isinstance(event, Message) and event.role in _OPENERS else last
        yield event
    for event in copilot_cli.parse(logged, session_id):
        if last and isinstance(event, Message) and event.role in _OPENERS:
            last = None if event.time > last.time and event.text != last.text else last
        if not last:
            yield event


def resume_command(session_id: str) -> list[str]:
    return []
