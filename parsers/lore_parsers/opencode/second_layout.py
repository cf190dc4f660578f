"""Restates a `session_message` row, which holds a whole message, as a message and its parts."""

from lore_parsers.agent import Record

_NOT_CONVERSATION = frozenset({"synthetic", "system", "shell", "agent-switched", "model-switched"})


def restate(data: Record) -> tuple[Record, list[Record]] | None:
    """None for a type that is not known."""
    kind = data["type"]
    message = {"role": kind, "time": data["time"], "agent": data.get("agent")}
    if kind == "user":
        return message, [{"type": "text", "text": data["text"]}]
    if kind == "assistant":
        message["modelID"] = (data.get("model") or {}).get("id")
        return message, [_part(part) for part in data["content"]]
    if kind == "compaction":
        summary = {"type": "text", "text": data.get("summary", "")}
        return message | {"role": "assistant", "summary": True}, [summary]
    return (message, []) if kind in _NOT_CONVERSATION else None


def _part(part: Record) -> Record:
    if part["type"] != "tool":
        return part
    state, time = part["state"], part.get("time") or {}
    result = state.get("structured") or {}
    restated = {
        "metadata": {"exit": result.get("exitCode", 0)} | result,
        "output": "\n".join(block["text"] for block in state.get("content", ()) if "text" in block),
        "time": {"start": time.get("ran") or time.get("created"), "end": time.get("completed")},
    }
    return {"type": "tool", "tool": part["name"], "callID": part["id"], "state": restated | state}
