"""Takes known bulk out of a row before it is archived. What is not known stays.

Rows are changed in place, and each on its own, so a reading gives the same wherever it starts.
"""

import re
from typing import Any

from lore_parsers.agent import Record
from lore_parsers.claude_code import kinds
from lore_parsers.claude_code.facts import TOKEN_FIELDS
from lore_parsers.claude_code.words import REJECTION
from lore_parsers.evidence import bounded, is_document, is_markdown, keep_output, without_numbers
from lore_parsers.records import is_blank, text_of, trim_output

_ROW_BULK = frozenset(
    {
        "entrypoint",
        "mcpMeta",
        "planContent",
        "requestId",
        "requestRef",
        "session_id",
        "slug",
        "sourceToolAssistantUUID",
        "thinkingMetadata",
        "todos",
        "toolLimits",
        "toolResultParts",
        "toolUseID",
        "userType",
    }
)
# Every prompt still has these, and every result the branch, which a command may have changed.
_RESULT_ROW_BULK = _ROW_BULK | {"version"}
_AGENT_ROW_BULK = _RESULT_ROW_BULK | {"gitBranch"}
_MESSAGE_BULK = frozenset(
    {
        "container",
        "context_management",
        "diagnostics",
        "role",
        "stop_details",
        "stop_reason",
        "stop_sequence",
        "type",
    }
)
# Fields of `toolUseResult` that repeat the call's input or the result's text, or hold a whole file.
_DETAIL_BULK = frozenset(
    {
        "content",
        "edits",
        "file",
        "filenames",
        "isImage",
        "newString",
        "newTodos",
        "new_source",
        "noOutputExpected",
        "oldString",
        "oldTodos",
        "originalFile",
        "originalFileContents",
        "original_file",
        "prompt",
        "questions",
        "replaceAll",
        "result",
        "results",
        "stderr",
        "stdout",
        "task",
        "tasks",
        "updated_file",
        "usage",
    }
)
_PROGRESS_BULK = frozenset({"normalizedMessages", "prompt"})
# A file as Read shows it: numbered lines, before an arrow or (from the first line) a tab.
_FILE_LISTING = re.compile(r" *\d+→|1\t.*\n2\t")
_ECHOED_EDIT = " Here's the result of running `cat -n`"


def trim(transcript_name: str, row: Record) -> Record | None:
    kind = row.get("type")
    if kind in kinds.CHAINED_ROWS:
        # These two say something only in a row that is a copy, or a subagent's.
        if row.get("sessionId") == transcript_name:
            del row["sessionId"]
        if row.get("isSidechain") is False:
            del row["isSidechain"]
    if kind == "assistant" or kind == "user":
        _trim_message(row)
    elif kind == "progress":
        return _trim_progress(row)
    elif kind == "attachment":
        return _trim_attachment(row)
    elif kind in kinds.BULK_ROWS or (kind == "system" and row["subtype"] in kinds.BULK_SYSTEM):
        return None
    return row


def _drop(record: Record, names: frozenset[str]) -> None:
    for name in names.intersection(record):
        del record[name]


def _trim_message(row: Record) -> None:
    message = row["message"]
    content = message["content"]
    caller = row.get("sourceToolAssistantUUID")
    if row["type"] == "assistant":
        _drop(row, _AGENT_ROW_BULK)
    else:
        _drop(row, _RESULT_ROW_BULK if "toolUseResult" in row else _ROW_BULK)
    _drop(message, _MESSAGE_BULK)
    if isinstance(usage := message.get("usage"), dict):
        message["usage"] = {name: usage[name] for name in TOKEN_FIELDS if usage.get(name)}
    if row.get("isMeta") and "origin" in row:  # a chat message, or a subagent's report
        message["content"] = bounded(text_of(content))
    elif row.get("isMeta"):
        message["content"] = trim_output(text_of(content))
    elif not isinstance(content, str):
        for block in content:
            if block["type"] == "tool_use":
                block.pop("caller", None)
            elif block["type"] == "tool_result":
                if caller and is_blank(block["tool_use_id"]):  # nothing else leads to its call
                    row["sourceToolAssistantUUID"] = caller
                _trim_result(block, row)
            else:
                _trim_block(block)


def _trim_block(block: Record) -> None:
    kind = block["type"]
    if kind == "thinking":
        block.pop("signature", None)
    elif kind == "redacted_thinking":
        block.pop("data", None)
    elif kind == "image" or kind == "document":
        block.pop("source", None)


def _trim_result(block: Record, row: Record) -> None:
    details = row.get("toolUseResult")
    if not isinstance(details, dict):
        details = {}
    block["content"] = _result_text(block, details)
    original = details.get("originalFile")
    _drop(details, _DETAIL_BULK)
    if original and details.get("type") == "update" and not details.get("structuredPatch"):
        details["originalFile"] = original  # nothing else shows what this Write changed
    if not details:
        row.pop("toolUseResult", None)  # a string or a list only repeats the result


def _result_text(block: Record, details: Record) -> str:
    text = text_of(block.get("content"))
    if "file" in details or "filenames" in details:  # what Read, Grep or Glob found
        return _document(details["file"]) if "file" in details else ""
    if "structuredPatch" in details:
        return "" if details["structuredPatch"] else text.partition(_ECHOED_EDIT)[0]
    if "agentId" in details or (block.get("is_error") and text.startswith(REJECTION)):
        return text  # a subagent's report, or the user's own words
    if "persistedOutputPath" in details:
        text = details.get("stdout") or text  # the text is only a preview
    elif not details and _FILE_LISTING.match(text):
        return bounded(without_numbers(text)) if is_markdown(text) else ""
    return keep_output(text.partition(_ECHOED_EDIT)[0] if text.startswith("The file ") else text)


def _document(file: object) -> str:
    """The text of a plan or the like, from the record of its being read."""
    match file:
        case {"filePath": str(path), "content": str(content)} if is_document(path):
            return bounded(content)
    return ""


def _trim_attachment(row: Record) -> Record | None:
    attachment = row["attachment"]
    if attachment["type"] == "file" and is_document(attachment.get("filename", "")):
        attachment["content"] = _document(attachment["content"].get("file"))
    elif attachment["type"] in kinds.BULK_ATTACHMENTS:
        return None
    _drop(row, _ROW_BULK)
    if isinstance(prompt := attachment.get("prompt"), list):
        for block in prompt:
            _trim_block(block)
    return row


def _trim_progress(row: Record) -> Record | None:
    data = row["data"]
    if data["type"] in kinds.BULK_PROGRESS:
        return None
    if data["type"] == "agent_progress":
        remarks = _remarks_before(data["message"], data.get("normalizedMessages") or [])
        _drop(row, _AGENT_ROW_BULK)
        _drop(data, _PROGRESS_BULK)
        for mirrored in (*remarks, data["message"]):
            trim("", mirrored)
        if remarks:
            data["normalizedMessages"] = remarks
    return row


def _remarks_before(mirrored: Record, history: list[Any]) -> list[Record]:
    """What a subagent said just before a call. Only the repeated history holds that."""
    if mirrored["type"] != "assistant":
        return []
    match history:
        case [*_, {"type": "assistant", "message": {"content": [{"type": "text"}]}} as remark, _]:
            return [remark]
    return []
