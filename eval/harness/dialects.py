"""Each release's names for the steps of a script, and its API's stream of events for a reply."""

import json
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from eval.harness.script import Call, Edit, Mcp, Read, Say, Shell, Step, Write

Event = dict[str, Any]
Replies = list[Call | Say]


def _claude_call(step: Step, folder: Path) -> Call | Say:
    match step:
        case Read(path):
            return Call("Read", {"file_path": str(folder / path)})
        case Write(path, content):
            return Call("Write", {"file_path": str(folder / path), "content": content})
        case Edit(path, old, new):
            change = {"old_string": old, "new_string": new}
            return Call("Edit", {"file_path": str(folder / path), **change})
        case Shell(command):
            return Call("Bash", {"command": command})
        case Mcp(tool, arguments, server):
            return Call(f"mcp__{server}__{tool}", arguments)
    return step


def _codex_call(step: Step, _folder: Path) -> Call | Say:
    """In code mode, which the default model uses, every tool is called from a script."""
    argument: object
    match step:
        case Read(path):
            tool, argument = "exec_command", {"cmd": f"sed -n '1,200p' '{path}'"}
        case Write(path, content):
            tool, argument = "apply_patch", _patch(f"Add File: {path}", "", content)
        case Edit(path, old, new):
            tool, argument = "apply_patch", _patch(f"Update File: {path}\n@@", old, new)
        case Shell(command):
            tool, argument = "exec_command", {"cmd": command}
        case Mcp(name, arguments, server):
            tool, argument = f"mcp__{server}__{name}", arguments
        case _:
            return step
    return Call("exec", f"text(JSON.stringify(await tools.{tool}({json.dumps(argument)})))")


def _patch(heading: str, old: str, new: str) -> str:
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    return "\n".join(["*** Begin Patch", f"*** {heading}", *lines, "*** End Patch"])


def _opencode_call(step: Step, folder: Path) -> Call | Say:
    match step:
        case Read(path):
            return Call("read", {"filePath": str(folder / path)})
        case Write(path, content):
            return Call("write", {"filePath": str(folder / path), "content": content})
        case Edit(path, old, new):
            change = {"oldString": old, "newString": new}
            return Call("edit", {"filePath": str(folder / path), **change})
        case Shell(command):
            return Call("bash", {"command": command, "description": "Run a command"})
        case Mcp(tool, arguments, server):
            return Call(f"{server}_{tool}", arguments)
    return step


def _opencode_2_call(step: Step, folder: Path) -> Call | Say:
    match step:
        case Read(path):
            return Call("read", {"path": str(folder / path)})
        case Write(path, content):
            return Call("write", {"path": str(folder / path), "content": content})
        case Edit(path, old, new):
            return Call("edit", {"path": str(folder / path), "oldString": old, "newString": new})
        case Shell(command):
            return Call("shell", {"command": command})
        case Mcp(tool, arguments, server):
            code = f"return await tools.{server}.{tool}({json.dumps(arguments)})"
            return Call("execute", {"code": code})
    return step


def _by_names(
    tools: str, arguments: str, mcp: str, **shell: object
) -> Callable[[Step, Path], Call | Say]:
    """For an agent whose tools differ from the others' only in their names."""
    read, write, edit, run = tools.split()
    file, whole, before, after = arguments.split()

    def call(step: Step, folder: Path) -> Call | Say:
        match step:
            case Read(path):
                return Call(read, {file: str(folder / path)})
            case Write(path, content):
                return Call(write, {file: str(folder / path), whole: content})
            case Edit(path, old, new):
                return Call(edit, {file: str(folder / path), before: old, after: new})
            case Shell(command):
                return Call(run, {"command": command, **shell})
            case Mcp(tool, given, server):
                return Call(mcp.format(server, tool), given)
        return step

    return call


_qwen_call = _by_names(
    "read_file write_file edit run_shell_command",
    "file_path content old_string new_string",
    "mcp__{}__{}",
)


def _gemini_call(step: Step, folder: Path) -> Call | Say:
    match step, _qwen_call(step, folder):
        case Edit(), Call(_, dict(change)):
            return Call("replace", {**change, "instruction": "Make the change."})
        case Mcp(tool, arguments, server), _:
            return Call(f"mcp_{server}_{tool}", arguments)
    return _qwen_call(step, folder)


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"


def _input_tokens(replies: Replies) -> int:
    return replies[0].input_tokens if isinstance(replies[0], Say) else 100


def _messages_events(replies: Replies) -> Iterator[Event]:
    usage = {"input_tokens": _input_tokens(replies), "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, reply in enumerate(replies):
        block: Event
        if isinstance(reply, Say):
            block, stop = {"type": "text", "text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": reply.text}
        else:
            block = {"type": "tool_use", "id": _new_id("toolu"), "name": reply.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
            stop = "tool_use"
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def _responses_events(replies: Replies) -> Iterator[Event]:
    response = {"id": _new_id("resp")}
    yield {"type": "response.created", "response": response}
    for reply in replies:
        item: Event
        if isinstance(reply, Say):
            content = [{"type": "output_text", "text": reply.text}]
            item = {
                "type": "message",
                "role": "assistant",
                "id": _new_id("msg"),
                "content": content,
            }
        else:
            item = {"name": reply.name, "call_id": _new_id("call")}
            if isinstance(reply.arguments, str):
                item |= {"type": "custom_tool_call", "input": reply.arguments}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
        yield {"type": "response.output_item.done", "item": item}
    tokens = _input_tokens(replies)
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _chat_events(replies: Replies) -> Iterator[Event]:
    for index, reply in enumerate(replies):
        delta: Event
        if isinstance(reply, Say):
            delta, finish = {"content": reply.text}, "stop"
        else:
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"index": index, "id": _new_id("call"), "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        yield {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    tokens = _input_tokens(replies)
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}


def _gemini_events(replies: Replies) -> Iterator[Event]:
    parts = [
        {"text": x.text}
        if isinstance(x, Say)
        else {"functionCall": {"name": x.name, "args": x.arguments}}
        for x in replies
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": _input_tokens(replies), "candidatesTokenCount": 10}
    yield {"candidates": [candidate], "usageMetadata": usage}


CALLS: dict[str, Callable[[Step, Path], Call | Say]] = {
    "claude-code": _claude_call,
    "codex": _codex_call,
    "opencode": _opencode_call,
    "opencode-2": _opencode_2_call,
    "pi": _by_names("read write edit bash", "path content oldText newText", "mcp__{}__{}"),
    "gemini-cli": _gemini_call,
    "qwen-code": _qwen_call,
    "copilot-cli": _by_names(
        "view create edit bash", "path file_text old_str new_str", "{}-{}", description="Run"
    ),
    "droid": _by_names(
        "Read Create Edit Execute",
        "file_path content old_str new_str",
        "{}___{}",
        summary="Run",
        riskLevel="low",
        riskLevelReason="Scripted",
    ),
}
STREAMS: dict[str, Callable[[Replies], Iterator[Event]]] = {
    "/v1/messages": _messages_events,
    "/v1/responses": _responses_events,
    "/v1/chat/completions": _chat_events,
    "/v1beta/models/gemini-2.5-pro:streamGenerateContent": _gemini_events,
}
