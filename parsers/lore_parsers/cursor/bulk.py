"""What the archive keeps of a bubble, which is one message or one call in the editor's database.

A bubble has about a hundred fields, and many of them hold files that were open or attached.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

import orjson

from lore_parsers import evidence, tools
from lore_parsers.agent import Record
from lore_parsers.editors import only
from lore_parsers.records import SHAPE_ERRORS, string, timestamp
from lore_parsers.syntax import diffs
from lore_parsers.tools import first_text

_EPOCH_MILLISECONDS = 1e12  # some timings count from the window's opening instead
_PATHS = ("relativeWorkspacePath", "targetFile", *tools.PATHS)


def bubble_time(bubble: Record) -> float:
    """In milliseconds, or zero. Before October 2025 only a turn's first reply has one."""
    with suppress(*SHAPE_ERRORS):
        created = bubble.get("createdAt") or bubble["timingInfo"]["clientRpcSendTime"]
        moment = timestamp(created) * 1000 if isinstance(created, str) else float(created)
        return moment if moment > _EPOCH_MILLISECONDS else 0
    return 0


def trim_bubble(
    key: str, bubble: Record, content: Callable[[object], str | None], problems: Counter[str]
) -> Iterator[Record]:
    """A file's change is a record of its own, which stays when Cursor prunes the file's texts."""
    kept: Record = {"type": "bubble", "id": key, "createdAt": bubble_time(bubble)}
    kept |= only(bubble, "text tokenCount") | {"isUser": bubble.get("type") == 1}
    try:
        blocks = [bubble["thinking"]] if bubble.get("thinking") else bubble.get("allThinkingBlocks")
        kept["thinking"] = "\n\n".join(
            first_text(x, ("text", "thinking")) or "" for x in blocks or ()
        )
        kept |= only(bubble.get("modelInfo") or {}, "modelName")
        if (call := bubble.get("toolFormerData") or {}).get("name"):
            result = _decoded(call.get("result"))
            kept["toolFormerData"] = made = _call(call, result)
            if diff := _diff(result, content):
                yield {"type": "diff", "id": f"{key} diff", "path": made["path"], "diff": diff}
    except SHAPE_ERRORS:
        problems["malformed message"] += 1
    yield kept


def _call(call: Record, result: Record) -> Record:
    name, params, raw = string(call["name"]), _decoded(call.get("params")), call.get("rawArgs")
    kind, given = tools.kind_of(name), _decoded(raw)
    kept = only(call, "toolCallId name status userDecision")
    kept |= only(result, "exitCode exitCodeV2 rejected applyFailed")
    kept["path"] = first_text(params, _PATHS) or first_text(given, _PATHS) or ""
    kept["hasError"] = (call.get("additionalData") or {}).get("status") == "error"
    said = first_text(result, ("output", "contents", "result")) or ""
    if kind == tools.PATCH and not given and isinstance(raw, str):
        given = {"input": raw}
    elif kind == tools.SHELL:
        given = only(given | params, "command") | {"workdir": params.get("cwd") or "."}
    elif kind == tools.READ:
        given, said = {}, evidence.bounded(said) * evidence.is_document(kept["path"])
    elif kind == tools.PLAN:
        given = only(given | params, "plan")
    elif kind not in tools.EDITING:  # of the rest, only an MCP server may bring in a reason
        given, said = {}, said * (kind == tools.DELEGATION or name.startswith("mcp"))
    said = said if kind == tools.READ else evidence.keep_result(name, said)
    return kept | {"arguments": given, "result": said}


def _diff(result: Record, content: Callable[[object], str | None]) -> str:
    """Without the file's earlier text, nothing tells the agent's lines from the others."""
    if chunks := (result.get("diff") or {}).get("chunks"):
        return "".join(f"@@\n{chunk['diffString']}\n" for chunk in chunks)
    before, after = (content(result.get(f"{x}ContentId")) for x in ("before", "after"))
    return "" if before is None or after is None else diffs.as_unified(diffs.between(before, after))


def _decoded(value: object) -> Record:
    """Parameters and results are JSON inside a string."""
    with suppress(ValueError):
        value = orjson.loads(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}
