"""What Qwen Code kept of Gemini CLI, from which it was forked: parts, results and diffs."""

import re

from lore_parsers import evidence, tools
from lore_parsers.agent import Record
from lore_parsers.dialogue import Outcome, failure
from lore_parsers.records import string
from lore_parsers.syntax import diffs

EXIT_CODE = r"Exit Code: (?:-?\d+|\(none\))"
_ADDED = re.compile(
    r"<(hook_context|session_context|system-reminder|qwen:[\w-]+)>.*?(?:</\1>|\Z)"
    r"|--- Content from referenced (?:files|context) ---.*",
    re.DOTALL,
)
_AROUND_OUTPUT = re.compile(
    r"\ACommand: .*?\nDirectory: [^\n]*\nOutput: |\A(?:<untrusted_context>\n)?Output: "
    r"|\n(?:Error|Signal|Background PIDs): (?:\(none\)|0)(?=\n|\Z)|\nProcess Group PGID: [^\n]*"
    r"|\n</untrusted_context>\s*\Z",
    re.DOTALL,
)
_FAILED = re.compile(r"^Exit Code: (?:-?[1-9]|\(none\))", re.MULTILINE)


def words(content: object) -> str:
    """Of a string or of parts, without thoughts and what the program or a hook added."""
    given = content if isinstance(content, list) else [content]
    parts = (part if isinstance(part, dict) else {"text": part} for part in given)
    texts = (string(part.get("text")) for part in parts if not part.get("thought"))
    return _ADDED.sub("", "\n".join(filter(None, texts))).strip()


def trim_response(part: Record) -> None:
    part.pop("inlineData", None)
    if answer := part.get("functionResponse"):
        answer.pop("parts", None)
        response, is_shell = answer["response"], tools.kind_of(answer["name"]) == tools.SHELL
        for name, text in response.items():
            if isinstance(text, str):
                text = _AROUND_OUTPUT.sub("", text) if is_shell else text
                tool = "shell" if name == "error" else answer["name"]
                response[name] = evidence.keep_result(tool, text)


def trim_display(holder: Record) -> None:
    """Of an edit only the diff stays. Anything else repeats the response."""
    display = holder.pop("resultDisplay", None)
    if isinstance(display, dict) and "fileDiff" in display:
        kept = ("filePath", "fileDiff", "diffStat", "truncatedForSession")
        holder["resultDisplay"] = {name: display[name] for name in kept if name in display}


def as_proposed(arguments: Record) -> Record:
    """If the user reworked an edit, the arguments hold their text and the model's lies apart."""
    own = arguments.get("ai_proposed_content") or arguments.get("ai_proposed_string")
    return (
        {**arguments, "content" if "content" in arguments else "new_string": own}
        if own
        else arguments
    )


def outcome(response: Record, holder: Record) -> Outcome:
    """`holder` has the call's status and display. A failed match is retried, so its diff counts."""
    text = string(response.get("output") or response.get("error"))
    if "error" in response or holder.get("status", "success") != "success":
        return failure(text, ran=bool(re.search(EXIT_CODE, text)))
    display = holder.get("resultDisplay") or {}
    diff = "" if display.get("truncatedForSession") else string(display.get("fileDiff"))
    return Outcome(
        text,
        failed=bool(_FAILED.search(text)),
        hunks=diffs.from_unified(diff) or None,
        before="" if text.startswith("Successfully created") else None,
        reworked=bool((display.get("diffStat") or {}).get("user_added_lines")),
    )
