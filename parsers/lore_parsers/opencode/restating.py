"""A `session_message` row, which holds a whole message, as OpenCode 1's message and parts."""

from lore_parsers.agent import Record
from lore_parsers.opencode.rows import SUBAGENT_OPENING, output_of

_NOT_CONVERSATION = frozenset(
    {"system", "shell", "skill", "idle", "agent-switched", "model-switched", "location-switched"}
)


def restate(data: Record) -> tuple[Record, list[Record]] | None:
    """None for a type that is not known."""
    kind = data["type"]
    message = {"role": kind, "time": data["time"], "agent": data.get("agent")}
    message |= {"modelID": (data.get("model") or {}).get("id"), "tokens": data.get("tokens")}
    if kind == "user":
        return message, [{"type": "text", "text": data["text"].removeprefix(SUBAGENT_OPENING)}]
    if kind == "assistant":
        return message, data["content"]
    if kind == "compaction":
        is_whole = data.get("status", "completed") == "completed"
        summary = {"type": "text", "text": data.get("summary", "") if is_whole else ""}
        return message | {"role": "assistant", "summary": True}, [summary]
    if kind == "synthetic":  # among them, the report of a subagent that ran in the background
        state = {"status": "completed", "input": {}, "output": data.get("text", "")}
        report = {"type": "tool", "name": "subagent", "id": "", "state": state}
        return message, [report] if state["output"].startswith("<subagent ") else []
    return (message, []) if kind in _NOT_CONVERSATION else None


def restate_part(part: Record) -> Record:
    if part["type"] != "tool":
        return part
    state, time = part["state"], part.get("time") or {}
    result = state.get("structured") or {}
    restated = {
        "metadata": {"exit": result.get("exitCode", 0)} | result,
        "output": output_of(state),
        "time": {"start": time.get("ran") or time.get("created"), "end": time.get("completed")},
    }
    return {"type": "tool", "tool": part["name"], "callID": part["id"], "state": restated | state}
