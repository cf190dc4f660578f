"""What the archive keeps of a request.

A request tells everything twice, as the model's rounds and as the parts that the panel shows. It
also holds each attached file and all that the tools read. Of the parts, only what the rounds lack
is kept, and whatever is a file's content lies beside that file's `path`.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from lore_parsers import evidence, tools
from lore_parsers.agent import Record
from lore_parsers.editors import only, uri_path
from lore_parsers.records import SHAPE_ERRORS, string

_DENIED, _SKIPPED = 0, 5
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
_FILE_BLOCK = re.compile(
    r"(?ms)^(`{3,})\w*\n[^\n]{0,8}filepath: ([^\n]+?)(?: -->| \*/)?\n.*?(?:^\1$|\Z)"
)


def trim_request(request: Record, problems: Counter[str]) -> Record:
    """A part of an unknown shape is left out, since nothing says whose content it holds."""
    kept = {"type": "request", "id": request.get("requestId")}
    kept |= only(request, "timestamp modelId modelState confirmation shouldBeRemovedOnSend")
    kept |= {"parts": [], "rounds": []}
    for step in (_add_prompt, _add_parts, _add_rounds):
        try:
            step(kept, request, problems)
        except SHAPE_ERRORS:
            problems["malformed request"] += 1
    return kept


def _add_prompt(kept: Record, request: Record, problems: Counter[str]) -> None:
    message = request["message"]
    kept["text"] = message if isinstance(message, str) else message["text"]
    kept["editedFileEvents"] = [
        {"path": uri_path(event["uri"]), "eventKind": event["eventKind"]}
        for event in request.get("editedFileEvents") or ()
    ]


def _add_parts(kept: Record, request: Record, problems: Counter[str]) -> None:
    block_of, subagent = "", None
    for part in request.get("response") or ():
        try:
            kind = part.get("kind")
            if kind == "toolInvocationSerialized":  # its edits follow it
                subagent = part.get("subAgentInvocationId")
                kept["parts"] += (x | only(part, "subAgentInvocationId") for x in _invocation(part))
            elif kind in ("textEditGroup", "notebookEditGroup"):
                group = _edit_group(part) | {"subAgentInvocationId": subagent}
                kept["parts"].append(group | only(part, "subAgentInvocationId"))
            else:
                kept["parts"] += _words(part, block_of)
            block_of = uri_path(part["uri"]) if kind == "codeblockUri" else ""
        except SHAPE_ERRORS:
            problems["malformed part of a response"] += 1


def _words(part: Record, block_of: str) -> list[Record]:
    match part:
        case {"kind": "thinking", "value": text}:
            return [{"kind": "thinking", "text": "".join(text)}]
        case {"kind": "inlineReference", "inlineReference": target}:
            name = part.get("name") or target.get("name") or uri_path(target.get("uri") or target)
            return [{"kind": "markdown", "text": f"`{name.rpartition('/')[2]}`"}]
        case {"kind": "markdownContent", "content": {"value": text}}:
            return _reply(text, block_of)
        case {"value": str(text)} if "kind" not in part:
            return _reply(text, block_of)
    return []


def _reply(text: str, block_of: str = "") -> list[Record]:
    """In pieces, so that a block of code for a file can be excluded by itself."""
    pieces, end = [], 0
    for block in _FILE_BLOCK.finditer(text):
        pieces += [(text[end : block.start()], block_of), (block[0], block[2].strip())]
        end = block.end()
    return [
        {"kind": "markdown", "text": piece} | ({"path": path} if path else {})
        for piece, path in (*pieces, (text[end:], block_of))
        if piece.strip("`\n") or (piece and "`" not in piece)  # a bare fence frames an edit
    ]


def _edit_group(part: Record) -> Record:
    """Only an insertion is sure to be new. What replaces a range may repeat lines of it."""
    group = {"kind": part["kind"], "path": uri_path(part["uri"]), "inserted": "", "replaced": ""}
    edits = [x for batch in part["edits"] for x in batch] if "text" in part["kind"] else []
    texts: dict[bool, list[str]] = {True: [], False: []}
    for edit in edits:
        start, end = (
            (edit["range"].get(f"{x}LineNumber"), edit["range"].get(f"{x}Column"))
            for x in ("start", "end")
        )
        text = string(edit["text"])
        # A new file arrives a line at a time, each after its line break.
        texts[start == end].append(text.removeprefix("\n") if "\n" not in text[1:] else text)
    if edits:
        inserted = (x.removesuffix("\n") for x in texts[True])
        group |= {"inserted": "\n".join(inserted), "replaced": "\n".join(texts[False])}
    return group | {"applied": any(part["edits"])}


def _invocation(part: Record) -> Iterator[Record]:
    """Copilot CLI and Claude Code show their calls here too, but keep their own transcripts."""
    details, answer = part.get("toolSpecificData") or {}, part.get("isConfirmed")
    is_denied = answer is False or answer in ({"type": _DENIED}, {"type": _SKIPPED})
    if is_denied:
        yield {"kind": "denial"}
    if details.get("kind") == "subagent":
        yield only(details, "kind prompt modelName") | {"subAgentInvocationId": part["toolCallId"]}
    elif part.get("toolId") in ("run_in_terminal", "copilot_runInTerminal"):
        line = details.get("commandLine") or {"original": details.get("command")}
        state = details.get("terminalCommandState") or {}
        output = _COLOURS.sub("", (details.get("terminalCommandOutput") or {}).get("text") or "")
        yield only(state, "exitCode timestamp duration") | {
            "kind": "terminal",
            "toolCallId": part["toolCallId"],
            "arguments": {
                "command": line.get("userEdited") or line["original"],
                "workdir": uri_path(details.get("cwd")) or ".",
            },
            "proposed": line["original"],
            "reworked": bool(line.get("userEdited")),
            "denied": is_denied,
            "result": evidence.keep_output(output),
        }


def _add_rounds(kept: Record, request: Record, problems: Counter[str]) -> None:
    # A part shows its call under another id, so a command is known by its text.
    terminals: dict[str, deque[Record]] = defaultdict(deque)
    for part in (part for part in kept["parts"] if part["kind"] == "terminal"):
        proposed = str(part.pop("proposed"))
        terminals[proposed].extend([part] * ("subAgentInvocationId" not in part))
    result = request.get("result") or {}
    metadata = result.get("metadata") or {}
    kept["usage"] = only(metadata, "promptTokens outputTokens")
    kept["usage"] |= only(result.get("usage") or {}, "promptTokens completionTokens")
    kept |= only(metadata, "resolvedModel")
    results = metadata.get("toolCallResults") or {}
    for each in metadata.get("toolCallRounds") or ():
        calls = [_call(x, results.get(x["id"]), terminals) for x in each.get("toolCalls") or ()]
        thought = "".join((each.get("thinking") or {}).get("text") or "")
        parts = [{"kind": "thinking", "text": thought}, *_reply(each.get("response") or ""), *calls]
        kept["rounds"].append(only(each, "id timestamp summary") | {"parts": parts})
    steps = [part for each in kept["rounds"] for part in each["parts"]]
    told = {part["kind"] for part in steps if part.get("text")}
    kept["parts"] = [x for x in kept["parts"] if x["kind"] not in told and not x.pop("told", False)]


def _call(call: Record, result: object, terminals: dict[str, deque[Record]]) -> Record:
    name, arguments, text = string(call["name"]), call["arguments"], _text(result)
    with suppress(ValueError, TypeError):
        arguments = orjson.loads(arguments)
    kind, arguments = tools.kind_of(name), arguments if isinstance(arguments, dict) else {}
    # The editor adds a counter to the model's id, which the extension's log has without it.
    kept = {"kind": "call", "toolCallId": call["id"].partition("__vscode-")[0], "name": name}
    if kind == tools.SHELL and (shown := terminals.get(str(arguments.get("command")))):
        part = shown.popleft()
        kept = part | kept | {"kind": "terminal"}
        part["told"] = True
        return kept | {"result": evidence.keep_output(_COLOURS.sub("", text)) or part["result"]}
    if kind == tools.READ:
        is_kept = evidence.is_document(string(arguments.get("filePath")))
        text = evidence.bounded(text) * is_kept
    elif kind or name.startswith("mcp_"):
        text = evidence.keep_result(name, _answers(text) if kind == tools.QUESTION else text)
    else:  # searches, listings and diagnostics, which quote any file
        text, arguments = "", {}
    return kept | {"arguments": arguments, "result": text}


def _answers(text: str) -> str:
    with suppress(*SHAPE_ERRORS):
        answers = orjson.loads(text)["answers"].items()
        chosen = ((x, [*y.get("selected", ()), y.get("freeText")]) for x, y in answers)
        return "\n".join(f"{x} → {', '.join(filter(None, y))}" for x, y in chosen if any(y))
    return ""


def _text(node: Any) -> str:
    """A result is a tree of prompt elements, whose leaves hold its text."""
    pieces, waiting = list[str](), [node]
    while waiting:
        match waiting.pop():
            case {"text": str(text)} | {"value": str(text)} as leaf:
                is_open = pieces and not pieces[-1].endswith("\n")
                pieces += ["\n"] * bool(is_open and leaf.get("lineBreakBefore")) + [text]
            case {"content": below} | {"value": below} | {"node": below} | {"children": below}:
                waiting.append(below)
            case list(items):
                waiting += reversed(items)
    return "".join(pieces)
