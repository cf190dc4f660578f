"""Takes out of a record what is large and says nothing about intent."""

from typing import Any

import orjson

from lore_parsers.agent import Record
from lore_parsers.codex.dialects import unwrap
from lore_parsers.codex.outputs import json_object, split_preamble
from lore_parsers.codex.prompts import is_injected
from lore_parsers.evidence import MAX_CHARS, keep_output
from lore_parsers.records import OUTPUT_END_CHARS, trim_output

_ALL_BULK = frozenset({"token_usage_record", "world_state", "model.additional_tools"})
_SETTINGS = ("user_instructions", "developer_instructions", "permission_profile", "sandbox_policy")
_BULKY_FIELDS = {
    "session_meta": ("base_instructions", "instructions", "dynamic_tools"),
    "turn_context": (*_SETTINGS, "file_system_sandbox_policy", "final_output_json_schema"),
    "compacted": ("replacement_history", "guardian_history"),
    "token_count": ("rate_limits",),
    "task_complete": ("last_agent_message",),
    "user_message": ("images",),
    "exec_command_end": ("formatted_output", "parsed_cmd"),
    "model.reasoning": ("encrypted_content",),
    "model.compaction": ("encrypted_content",),
    "model.tool_search_output": ("tools",),
    "model.image_generation_call": ("result",),
    "image_generation_end": ("result",),
    "ImageGeneration": ("result",),
}
_OUTPUT_FIELDS = {
    "exec_command_end": ("aggregated_output", "stdout", "stderr"),
    "mcp_tool_call_end": ("result",),
    "McpToolCall": ("result",),
    "web_search_end": ("results",),
    "dynamic_tool_call_response": ("content_items",),
    "DynamicToolCall": ("content_items",),
    "thread_settings_applied": ("thread_settings",),
}
_SUBSTANCE = {"model.reasoning": ("summary", "content"), "token_count": ("info",)}
_MAX_OUTPUT_ITEMS = 20


def trim(record: Record) -> Record | None:
    kind, body = unwrap(record)
    if kind in _ALL_BULK or (kind == "model.message" and body["role"] in ("developer", "system")):
        return None
    for name in _BULKY_FIELDS.get(kind, ()):
        body.pop(name, None)
    for name in _OUTPUT_FIELDS.get(kind, ()):
        if name in body:
            body[name] = _shorten(body[name])
    if kind.endswith("_call_output"):
        body["output"] = _trim_result(body["output"])
    elif kind.endswith("message") and isinstance(body.get("content"), list):
        for block in body["content"]:
            _trim_block(block)
    elif kind in _SUBSTANCE and not any(map(body.get, _SUBSTANCE[kind])):
        return None
    elif kind == "turn_context" and "collaboration_mode" in body:
        body["collaboration_mode"]["settings"].pop("developer_instructions", None)
    return record


def _trim_block(block: Record) -> None:
    block.pop("image_url", None)
    if " " not in block.get("encrypted_content", " "):
        del block["encrypted_content"]
    if block.get("text", "").startswith("<subagent_notification>"):
        block["text"] = block["text"] if len(block["text"]) <= MAX_CHARS else ""
    elif is_injected(block.get("text", "")):
        block["text"] = trim_output(block["text"])


def _trim_result(output: Any) -> Any:
    """Shorten a tool's result, keeping readable the exit code and the JSON around it."""
    if isinstance(output, list):
        return [
            {**block, "text": _trim_result(block["text"])}
            if "text" in block
            else {"type": block.get("type")}
            for block in output
        ]
    if not isinstance(output, str):
        return _shorten(output)
    if len(output) <= 3 * OUTPUT_END_CHARS or output.startswith('{"answers"'):
        return output
    if "output" in (result := json_object(output)):
        return orjson.dumps(_shorten(result)).decode()
    preamble, text = split_preamble(output)
    return preamble + keep_output(text)


def _shorten(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shorten(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_shorten(item) for item in value[:_MAX_OUTPUT_ITEMS]]
    return keep_output(value) if isinstance(value, str) else value
