"""Whether two tool calls came in one reply, so that the model has not read the first's result.

Only plain evidence counts. In doubt they did not, and the edit goes through.
"""

import json
import os
import time
from contextlib import suppress

from lore_why.agents.hooks.call import Call

_TAIL = 2_000_000  # bytes
_FLUSH_SECONDS = 0.5  # Claude Code writes a call down a moment after it starts the hook


def in_same_reply(call: Call, position: str) -> bool:
    """`position` is the earlier call's `Call.position`."""
    reply, _, rest = position.partition(" ")
    call_id, _, size = rest.partition(" ")
    if reply or call.text("reply_id"):
        return reply == call.text("reply_id")
    if not size.isdigit() or not call_id or call_id == call.text("tool_use_id"):
        return False
    with suppress(OSError):
        if os.path.getsize(call.transcript) - int(size) < _TAIL // 2:
            return (
                _in_codex(call, int(size))
                if "turn_id" in call.fields
                else _in_claude(call, call_id)
            )
    return False


def _in_codex(call: Call, size: int) -> bool:
    """Codex counts its tokens once all the calls of a reply have ended."""
    start, tail = _tail(call.transcript)
    counted = tail.rfind(b'"type":"token_count"')
    called = max(tail.rfind(b'"type":"custom_tool_call"'), tail.rfind(b'"type":"function_call"'))
    return counted < called and start + counted < size


def _in_claude(call: Call, earlier: str) -> bool:
    deadline = time.monotonic() + _FLUSH_SECONDS
    while True:
        replies = _replies(_tail(call.transcript)[1])
        if own := replies.get(call.text("tool_use_id")):
            return own == replies.get(earlier)
        moved_on = earlier in replies and replies[earlier] != next(reversed(replies.values()))
        if moved_on or time.monotonic() > deadline:
            return False
        time.sleep(0.05)


def _replies(tail: bytes) -> dict[str, str]:
    """The id of the reply that made each call."""
    replies = {}
    for line in tail.split(b"\n"):
        if b'"tool_use"' in line:
            with suppress(ValueError, LookupError, TypeError):
                message = json.loads(line)["message"]
                calls = (x["id"] for x in message["content"] if x["type"] == "tool_use")
                replies.update(dict.fromkeys(calls, message["id"]))
    return replies


def _tail(path: str) -> tuple[int, bytes]:
    with open(path, "rb") as file:
        return file.seek(max(os.path.getsize(path) - _TAIL, 0)), file.read(_TAIL)
