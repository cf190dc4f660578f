"""One view of a record in any of Codex's dialects: paginated, legacy, or bare (the oldest)."""

from dataclasses import dataclass

from lore_parsers import paths
from lore_parsers.agent import Record
from lore_parsers.records import string

# Paginated items under the names of the legacy events that they replaced.
_LEGACY_NAMES = {
    "UserMessage": "user_message",
    "AgentMessage": "agent_message",
    "FileChange": "patch_apply_end",
    "CommandExecution": "exec_command_end",
    "EnteredReviewMode": "entered_review_mode",
    "ExitedReviewMode": "exited_review_mode",
    "turn_started": "task_started",
    "turn_complete": "task_complete",
}


def unwrap(record: Record) -> tuple[str, Record]:
    """A record's kind and body. What the model sees or emits has a kind that starts `model.`."""
    kind = record.get("type")
    if "payload" not in record:
        if kind is None:
            return str(record.get("record_type", "session_meta")), record
        return f"model.{kind}", record
    body = record["payload"]
    if kind == "response_item":
        return f"model.{body['type']}", body
    if kind == "event_msg":
        body = body["item"] if body["type"] == "item_completed" else body
        return str(_LEGACY_NAMES.get(body["type"], body["type"])), body
    return str(kind), body


def text_of(body: Record) -> str:
    """The words of a message in any dialect."""
    content = body.get("content")
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return string(body.get("message") or content)


def call_id(body: Record) -> str:
    return string(body.get("call_id") or body.get("id"))


@dataclass(slots=True, frozen=True)
class RolloutHeader:
    """What the first record says about its file."""

    thread: str = ""
    directory: str = ""
    top: str = ""  # the top-level thread, which older versions do not name
    parent: str = ""
    depth: int = 0  # how many threads are above this one
    forked_from: str = ""
    copies_history: bool = False
    first_own_ordinal: int = 0


def read_header(body: Record) -> RolloutHeader:
    source = body.get("source")
    subagent = source.get("subagent") if isinstance(source, dict) else None
    spawn = subagent.get("thread_spawn", {}) if isinstance(subagent, dict) else {}
    thread, top = string(body["id"]), string(body.get("session_id"))
    parent = string(body.get("parent_thread_id") or spawn.get("parent_thread_id"))
    forked_from = string(body.get("forked_from_id"))
    return RolloutHeader(
        thread=thread,
        directory=paths.resolve(string(body.get("cwd"))),
        top="" if top == thread else top,
        parent=parent,
        depth=int(spawn.get("depth") or bool(parent or subagent)),
        forked_from=forked_from,
        copies_history=bool(forked_from and not body.get("history_base")),
        first_own_ordinal=int(body.get("subagent_history_start_ordinal") or 0),
    )
