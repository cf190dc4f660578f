"""Takes out of a row what is large and says nothing about intent."""

import re

from lore_parsers.agent import Record
from lore_parsers.evidence import bounded, is_document, keep_output
from lore_parsers.opencode.rows import output_of
from lore_parsers.records import drop
from lore_parsers.syntax import diffs

_LONG_CONTEXT = re.compile(r"((?:\n [^\n]*+){3})(?:\n [^\n]*+)+((?:\n [^\n]*+){3})")
_MAX_SNAPSHOT_PATCH_CHARS = 200_000
_READING_TOOLS = frozenset({"read", "grep", "skill", "webfetch"})
_BULKY_METADATA = ("diagnostics", "preview", "display", "output")


def trim(table: str, data: Record) -> None:
    if table == "session":
        drop(data, "share", "summary", "permission")
        drop(data.get("revert"), "diff", "files")
    elif table == "part":
        _trim_part(data)
    else:
        _trim_message(data)


def _trim_message(message: Record) -> None:
    drop(message, "system", "tools", "files", "skills", "native", "previous")
    drop(message.get("error"), "response")
    drop(message.get("metadata"), "recent")  # a compaction's copy of the last messages
    drop((message.get("error") or {}).get("data"), "responseHeaders", "responseBody")
    if str(message.get("text")).startswith("<subagent ") and message["type"] == "synthetic":
        message["text"] = bounded(message["text"])
    elif message.get("type") in ("synthetic", "system", "skill", "shell"):
        # Files and outputs are run together in these, so an excluded one could not be taken out.
        drop(message, "text", "description", "output")
    if isinstance(message.get("summary"), dict):
        for change in message["summary"].get("diffs", ()):
            _keep_only_changes(change)
            if len(change.get("patch", "")) > _MAX_SNAPSHOT_PATCH_CHARS:
                del change["patch"]
    for part in message.get("content", ()):
        _trim_part(part)


def _trim_part(part: Record) -> None:
    kind = part["type"]
    if kind in ("tool", "reasoning") or (kind == "text" and not part.get("synthetic")):
        drop(part, "metadata", "providerMetadata", "native")  # signed or encrypted reasoning
    if kind == "tool":
        _trim_result(part.get("tool") or part["name"], part["state"])
    elif kind == "step-finish":
        drop(part, "tokens")
    elif kind == "text" and part.get("synthetic"):
        _shorten(part, "text")
    elif kind == "file" and part["url"].startswith("data:"):
        del part["url"]


def _trim_result(tool: str, state: Record) -> None:
    drop(state, "attachments", "raw", "result")
    if isinstance(state.get("input"), str):
        del state["input"]  # still arriving
    if "content" in state:  # under the name by which exclusion knows an output
        state["output"] = output_of(state)
        del state["content"]
    given = state.get("input") or {}
    path = str(given.get("filePath") or given.get("path"))
    if tool in ("task", "subagent") or (tool == "read" and is_document(path)):
        state["output"] = bounded(str(state.get("output") or ""))
        drop(state, "structured")
        drop(state.get("metadata"), *_BULKY_METADATA)
        return
    if tool in _READING_TOOLS:
        drop(state, "output", "structured")
    _shorten(state, "output", "title")
    metadata = state.get("metadata") or state.get("structured") or {}
    for result in [metadata, *metadata.get("results", ())] if tool == "multiedit" else [metadata]:
        drop(result, *_BULKY_METADATA)
        changes = [result["filediff"]] if "filediff" in result else result.get("files")
        if tool in ("edit", "multiedit", "write", "apply_patch", "patch") and changes:
            for change in changes:
                _keep_only_changes(change)
            if all("patch" in change for change in changes):
                drop(result, "diff")  # the same again


def _keep_only_changes(change: Record) -> None:
    """Whole files, as two texts or as a patch's context, become a patch with little context."""
    if "before" in change and "after" in change:
        change["patch"] = diffs.as_unified(diffs.between(change["before"], change["after"]))
        drop(change, "before", "after", "diff")
    elif "patch" in change:
        change["patch"] = _LONG_CONTEXT.sub(r"\1\n@@ @@\2", change["patch"])


def _shorten(value: Record, *names: str) -> None:
    for name in names:
        if isinstance(value.get(name), str):
            value[name] = keep_output(value[name])
