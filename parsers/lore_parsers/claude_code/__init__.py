"""Claude Code, which keeps one JSON Lines file for each session and each subagent."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial

import orjson

from lore_parsers.agent import CallLayout, Reading, Record, Source
from lore_parsers.claude_code.bulk import trim
from lore_parsers.claude_code.conversation import Conversation
from lore_parsers.claude_code.identity import row_key
from lore_parsers.claude_code.layout import discover, last_used, origin
from lore_parsers.events import Event
from lore_parsers.jsonl import read_jsonl
from lore_parsers.records import append_unseen, parse_each

__all__ = ["discover", "last_used", "origin"]

CALL_LAYOUT = CallLayout(
    arguments=("input", "tool_input"),
    call_ids=("id", "toolUseId", "toolUseID"),
    result_ids=("tool_use_id", "toolUseID", "parentToolUseID"),
    outputs=("output", "fullOutput"),
    status_lines=(r"Exit code:? -?\d+$", "The user doesn't want to proceed(?s:.*)"),
    needed=("gitBranch", "userFeedback", "toolDenialKind", "edit_mode", "changedFiles"),
    result_types=("tool_result",),
    details="toolUseResult",
    search_details=("numFiles",),
    job_started=r"background with ID: (\w+)",
    job_ids=("bash_id", "task_id"),
    attachments=(r"<ide_selection>The user selected the lines \d+ to \d+ from (.+?):\n",),
    typed_command=r"(?s)<bash-input>(.*?)(?:</bash-input>)?\Z",
    sequels=("<bash-stdout>",),
)


def read(source: Source, cursor: str) -> Reading:
    return read_jsonl(source.path, cursor, partial(trim, source.name))


def merge(kept: Iterable[Record], fresh: Iterable[Record]) -> Iterator[Record]:
    return append_unseen(kept, fresh, _identity)


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    return parse_each(records, Conversation(session_id).events)


def resume_command(session_id: str) -> list[str]:
    return ["claude", "--resume", session_id]


def _identity(row: Record) -> Hashable:
    return row_key(row) or orjson.dumps(row)
