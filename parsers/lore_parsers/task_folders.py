"""The task folders of Cline's older extension, restated as Cline now stores them.

Calls may be XML in a reply, and results text in the user's message. Only as blocks with ids can
the two be paired, and an excluded file be kept out of both.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_parsers import evidence, jsonl, tools
from lore_parsers.agent import Origin, Record, Source, UnreadableError
from lore_parsers.paths import resolve
from lore_parsers.records import text_of

HISTORY = "api_conversation_history.json"

_FOLDER = re.compile(r"# Current (?:Working|Workspace) Directory \((.+)\) Files")
_MODEL = re.compile(r"<model>(.+?)</model>")
_TYPED = re.compile(r"<(task|user_message|feedback)>\s*(.*?)\s*</\1>", re.DOTALL)
_THOUGHT = re.compile(r"<thinking>(.*?)</thinking>", re.DOTALL)
_CALL = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>\s*(?=<)(.*?)(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
# A file's text may hold any tag, so it runs to the last that could close it.
_ARGUMENT = re.compile(r"<(content|diff)>\n?(.*)</\1>|<(\w+)>(.*?)</\3>", re.DOTALL)
_RESULT = re.compile(r"\[(\w+)(?: .*?)?\] Result:\s*", re.DOTALL)
_SAVED = re.compile(
    r"The (?:content was successfully saved|user made the following updates)|Successfully applied"
    r'|Changes successfully applied|<file_write_result>|\{[^{}]*"operation"'
)
_DENIED = re.compile(r'The user denied this operation|\{"status": ?"denied"')
_FAILED = re.compile(
    r"Command failed|The tool execution failed|.{0,200}Exit code: [1-9]", re.DOTALL
)
_NUMBERED = re.compile(r"^ *\d+ \| ?", re.MULTILINE)


def holds(source: Source) -> bool:
    return os.path.basename(source.path) == HISTORY


def origin(source: Source) -> Origin | None:
    folder = next(filter(None, (x.get("cwd") for x in records(source))), "")
    return Origin(Path(source.path).parent.name, resolve(folder)) if folder else None


def records(source: Source) -> Iterator[Record]:
    path, calls = Path(source.path), list[Record]()
    requests = _request_times(path.with_name("ui_messages.json"))
    for number, message in enumerate(jsonl.read_list(str(path))):
        content = message.get("content") or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        is_user = message.get("role") == "user"
        moment = next(requests, None) if is_user else None
        moment = message.get("ts") or moment
        restated: Record = {
            "id": f"{moment or ''}:{number}",
            "role": message.get("role"),
            "ts": moment,
        }
        if is_user:
            yield restated | _from_user(blocks, calls)
        else:
            blocks = [x for block in blocks for x in _from_model(block, restated["id"])]
            calls = [block for block in blocks if block.get("type") == "tool_use"]
            tokens = (message.get("metrics") or {}).get("tokens") or {}
            names = {
                "prompt": "inputTokens",
                "completion": "outputTokens",
                "cached": "cacheReadTokens",
            }
            restated["metrics"] = {new: tokens.get(old, 0) for old, new in names.items()}
            model = (message.get("modelInfo") or {}).get("modelId")
            yield restated | {"modelInfo": {"id": model}, "content": blocks}


def document_in(listing: str, path: str) -> str:
    """Without its line numbers. Nothing, if the file is code."""
    return _NUMBERED.sub("", listing) if evidence.is_document(path) else ""


def _request_times(file: Path) -> Iterator[object]:
    """Older histories have no times, but each of the user's messages began a request."""
    with suppress(OSError, UnreadableError):
        shown = jsonl.read_list(str(file))
        yield from (x.get("ts") for x in shown if x.get("say") == "api_req_started")


def _from_model(block: Record, name: str) -> Iterator[Record]:
    if block.get("type") != "text":
        yield block
        return
    text = block["text"]
    call = _CALL.search(text)
    words = text[: call.start()] if call else text
    yield from ({"type": "thinking", "thinking": thought} for thought in _THOUGHT.findall(words))
    yield {"type": "text", "text": _THOUGHT.sub("", words)}
    if call:  # only the first of a reply is run
        given = {x[1] or x[3]: x[2] if x[1] else x[4].strip() for x in _ARGUMENT.finditer(call[2])}
        yield {"type": "tool_use", "id": name, "name": call[1], "input": given}


def _from_user(blocks: list[Record], calls: list[Record]) -> Record:
    found: Record = {"content": []}
    typed: list[str] = []
    texts = iter(blocks)
    for block in texts:
        text = text_of(block.get("content")) if "tool_use_id" in block else block.get("text") or ""
        heading = _RESULT.match(text)
        if heading:  # the oldest versions put the result in the next block
            text = text[heading.end() :] or next(texts, {}).get("text", "")
        tool = heading[1] if heading else None
        fits = (x for x in calls if x["id"] == block.get("tool_use_id") or x["name"] == tool)
        if call := next(fits, None):
            calls.remove(call)
            found["content"].append(_result(call, text))
        if text.startswith("<environment_details>"):
            details = {"cwd": _FOLDER.search(text), "model": _MODEL.search(text)}
            found |= {name: match[1] for name, match in details.items() if match}
        elif tools.kind_of(call["name"]) == tools.FAREWELL if call else not heading:
            typed += [words for _, words in _TYPED.findall(text.partition("<file_content ")[0])]
    found["content"] += [{"type": "text", "text": f"<user_input>{x}</user_input>"} for x in typed]
    return found


def _result(call: Record, text: str) -> Record:
    kind, is_denied = tools.kind_of(call["name"]), bool(_DENIED.match(text))
    success = bool(_SAVED.match(text)) if kind in tools.EDITING else not _FAILED.match(text)
    if is_denied:
        text = f"The user denied this. Feedback: {''.join(x for _, x in _TYPED.findall(text))}"
    elif kind == tools.READ:
        text = document_in(text, tools.first_text(call["input"], tools.PATHS) or "")
    elif kind in tools.EDITING:
        text = ""  # it repeats the file
    result = {"type": "tool_result", "tool_use_id": call["id"], "name": call["name"]}
    return result | {"is_error": is_denied, "content": [{"success": success, "result": text}]}
