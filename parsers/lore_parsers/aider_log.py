"""Divides Aider's history, which is Markdown for people to read, into records."""

import re
from collections.abc import Iterator
from itertools import groupby

from lore_parsers.agent import Record
from lore_parsers.syntax.blocks import blocks

_PROMPT, _OUTPUT, _REST_OF_OUTPUT, _REPLY = "prompt", "output", "rest", "reply"
_HARD_BREAK = "  "  # ends all that the user typed or the program printed
_THOUGHT = re.compile(r"<(thinking-content-\w+)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)^\1[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_FILE_NAME = re.compile(r"[#*` ]*([^\s`*#:<>|][^`*:<>|]{0,250}?)[`*: ]*")
_FENCE_LINE = re.compile(r"^(?:`{3,}[^`\n]*|</?(?:source|code|pre|codeblock|sourcecode)>)$", re.M)
_PARTLY_APPLIED = re.compile(r"# The other \d+ SEARCH/REPLACE blocks? were applied")


def records_in(session: str) -> Iterator[Record]:
    """Each file's text becomes an object of its own, so that it can be excluded."""
    edits: list[Record] = []
    is_whole = False
    for kind, group in groupby(_classified(session.split("\n")), key=lambda pair: pair[0]):
        lines = [line for _, line in group]
        text = "\n".join(lines).strip("\n")
        if kind == _PROMPT:
            yield {"type": kind, "text": text}
        elif kind == _OUTPUT:
            formats = re.findall(
                r"^(?:Main model|Models?|Editor model): .* with (\S+) edit", text, re.M
            )
            is_whole = "whole" in formats[-1] if formats else is_whole
            yield from ({"type": kind, "output": line} for line in lines)
        elif kind == _REST_OF_OUTPUT and _PARTLY_APPLIED.search(text):
            failed = {(block.old, block.new) for block in blocks(text + "\n")}
            passed = [(x.get("old_text"), x.get("new_text")) not in failed for x in edits]
            yield {"type": "partly applied", "applied": passed}
        elif kind == _REPLY and text:
            thought = "\n\n".join(found[2].strip() for found in _THOUGHT.finditer(text))
            said, edits = _without_edits(_THOUGHT.sub("", text) + "\n", is_whole)
            yield {"type": kind, "thought": thought, "text": said.strip(), "edits": edits}


def _classified(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Only the first line of an output is marked, and a reply may have headings and quotations."""
    has_breaks = any(line.endswith(_HARD_BREAK) for line in lines)  # an editor may have cut them
    kind, is_open = _REPLY, False
    for line in lines:
        ends = line.endswith(_HARD_BREAK) or not has_breaks
        if is_open:
            kind, is_open = _REST_OF_OUTPUT, not ends
        elif line.startswith("####") and line[4:5] in ("", " ") and ends:
            kind, line = _PROMPT, line[5:].rstrip()
        elif line.startswith(">") and line[1:2] in ("", " ") and (ends or kind != _REPLY):
            kind, line, is_open = _OUTPUT, line[2:].rstrip(), not ends
        else:
            kind = _REPLY
        yield kind, line


def _without_edits(reply: str, is_whole: bool) -> tuple[str, list[Record]]:
    said: list[str] = []
    edits: list[Record] = []
    end, path = 0, ""
    for block in blocks(reply):
        words, name = _split_name(reply[end : block.start])
        said.append(words)
        end, path = block.end, name or path
        edits += [{"path": path, "old_text": block.old, "new_text": block.new}] * bool(path)
    if end:
        return _FENCE_LINE.sub("", "\n".join([*said, reply[end:]])), edits
    if "*** Begin Patch" in reply:
        words, begin, patch = reply.partition("*** Begin Patch")
        return _FENCE_LINE.sub("", words), [{"patchText": begin + patch}]
    for fenced in _FENCED.finditer(reply):
        words, name = _split_name(reply[end : fenced.start()])
        if fenced[2].startswith("--- ") or (is_whole and name):
            is_diff = fenced[2].startswith("--- ")
            said.append(reply[end : fenced.start()] if is_diff else words)
            edits.append({"diff": fenced[2]} if is_diff else {"path": name, "content": fenced[2]})
            end = fenced.end()
    return "\n".join([*said, reply[end:]]), edits


def _split_name(before: str) -> tuple[str, str]:
    """The words before an edit, and the file that it names, above or inside the fence."""
    words, _, last = _FENCE_LINE.sub("", before).rstrip().rpartition("\n")
    name = _FILE_NAME.fullmatch(last)
    is_name = (
        name and not name[1].endswith(".") and (" " not in name[1] or "/" in name[1].split()[0])
    )
    return (words, name[1]) if name and is_name else (f"{words}\n{last}", "")
