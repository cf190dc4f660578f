"""Words that reach a conversation through its tools, and often hold the reason for an edit.

Review comments, issues, plans and errors are kept up to a bound. Other output keeps only its ends.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from lore_parsers import tools
from lore_parsers.events import Command, Message, Role
from lore_parsers.records import trim_output

MAX_CHARS = 24_000
_MAX_FAILURE_CHARS = 1_200
_FORGE_FIELD = re.compile(r'"(title|path|body|description)": ?("(?:[^"\\]|\\.)*+")')
_EXTRACTED = "## Comment"
_NUMBERED = re.compile(r"(?m)^ *\d+(?:→|\t|: )")
_HEADING = re.compile(r"\n#{2,3} \w")
# Each choice opens with a letter of its own, which lets the search skip to those letters.
_ERROR = re.compile(
    r"F(?<!\wF)AIL(?:ED)?\b|\(fail\)|✗|✕|×|Error\b|e(?<!\we)rror(?: \w+|\[\w+\])?:|p(?<!\wp)anic:"
    r"|f(?<!\wf)atal:|E(?<!\wE)xpected\b|u(?<!\wu)ndefined:|\.(?:go|py|rs|tsx?):\d+(?::\d+)?: \S"
)
_BEFORE_ERROR, _AFTER_ERROR = 120, 240  # characters of its line, at most
_DOCUMENT = re.compile(r"(?i)\.(?:md|markdown|rst|adoc)$|attachments?[/\\].*\.txt$")
# These say how to work in general, and not what this work is for.
_STANDING = re.compile(
    r"(?i)(?:^|[/\\])(?:readme|changelog|contributing|license|agents|claude|gemini|memory|skill"
    r"|pr instructions)[^/\\]*$|[/\\](?:skills|rules|commands|agents|node_modules)[/\\]"
)
_READS_FILE = re.compile(r"""\b(?:cat|sed|head|nl|less|Get-Content)\b[^|;&\n]*?([^\s"']+\.md)\b""")
_FORGE = re.compile(r"\b(?:gh|glab) (?:(api)|(?:pr|mr|issue) view)\b")
_PUBLISHES = re.compile(
    r"\bgit(?: -\S+(?: \S+)?)* commit\b|\b(?:gh|glab) (?:pr|mr) (?:create|edit|comment)\b"
    r"|\bgh api\b[^\n]*/replies\b"
)
_HEREDOC = re.compile(r"<<-? ?['\"]?(\w+)['\"]?[^\n]*\n(.*?)(?:\n\s*\1\b|\Z)", re.DOTALL)
_HERE_STRING = re.compile(
    r"""(?:(\$\w+) ?= ?)?@(['"])[ \t]*\r?\n(.*?)(?:\r?\n\2@|\Z)( ?\| ?g[hi])?""", re.DOTALL
)
_MESSAGE = re.compile(
    r"""(?: -a?m| --message| --body| --title| -[fF] body)[ =]*"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|\$?'([^']*)')"""
)
_SIGNATURE = re.compile(
    r"(?im)^(?:co-authored-by|signed-off-by|entire-\w+):.*|^\W*generated with.*"
)


def keep_output(text: str) -> str:
    """What the archive has of a tool's output. It cannot know the call, so it goes by the text."""
    short = trim_output(text)
    if len(short) == len(text):
        return text
    if text.lstrip()[:1] in "[{" and (comments := forge_text(text)):
        return comments
    if text.startswith((_EXTRACTED, "title:\t", "author:\t")) or is_markdown(text):
        return bounded(text)
    if any(_errors(short)) or text.startswith("Exit code"):
        errors = [x for x in error_lines(text[:200_000]).split("\n") if x and x not in short]
        return short.replace("\n[…]\n", "\n".join(["\n[…]", *errors, "[…]\n"]), bool(errors))
    return short


def keep_result(tool: str, text: str) -> str:
    """The same, where the record of a success names its tool."""
    kind = tools.kind_of(tool)
    if kind in (tools.DELEGATION, tools.QUESTION):
        return bounded(text)
    if kind in tools.EDITING:  # the rest echoes the file
        return trim_output(text.lstrip().partition("\n")[0])
    return keep_output(text) if kind else from_tracker(text)


def from_tracker(output: str) -> str:
    """An issue or its comments, if an unknown tool's output holds any."""
    return output if output.startswith(_EXTRACTED) else forge_text(output)


def is_markdown(text: str) -> bool:
    sample = without_numbers(text[:4000]) if "## " in text[:4000] else ""
    return len(_HEADING.findall(sample)) >= 2 and "\ndiff --git" not in f"\n{sample}"


def without_numbers(listing: str) -> str:
    return _NUMBERED.sub("", listing) if _NUMBERED.match(listing) else listing


def bounded(text: str) -> str:
    """Cut at the end of a line, since half a secret would escape redaction."""
    if len(text) <= MAX_CHARS:
        return text
    return text[: max(text.rfind("\n", 0, MAX_CHARS - 4), 0)] + "\n[…]"


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and not _STANDING.search(path)


def document(path: str, text: str) -> list[Message]:
    """Of a file that the agent read."""
    text = bounded(without_numbers(text)).strip() if is_document(path) else ""
    return [Message(role=Role.DOCUMENT, text=text, about=path)] if text else []


def forge_text(output: str) -> str:
    """The titles and bodies in a forge's or tracker's JSON, which may be cut or a stream."""
    if '"body"' not in output and not ('"title"' in output and '"description"' in output):
        return ""
    parts, path = [], ""
    for field in _FORGE_FIELD.finditer(output):
        with suppress(ValueError):
            value = json.loads(field[2], strict=False).encode(errors="replace").decode().strip()
            if field[1] == "path":
                path = value
            elif len(value) > 20:
                parts.append(f"{_EXTRACTED}{f' on {path}' * bool(path)}\n\n{value}")
    return bounded("\n\n".join(dict.fromkeys(parts)))


def error_lines(output: str) -> str:
    found, size = [], 0
    for line in dict.fromkeys(x.strip() for x, after in _errors(output) if after <= _AFTER_ERROR):
        if (size := size + len(line)) > _MAX_FAILURE_CHARS:
            break
        found.append(line)
    return "\n".join(found)


def _errors(output: str) -> Iterator[tuple[str, int]]:
    """Each line that opens with one, and how many characters follow its mark."""
    end = 0
    while found := _ERROR.search(output, end):
        start, end = output.rfind("\n", 0, found.start()) + 1, output.find("\n", found.end())
        end = len(output) if end < 0 else end
        if found.start() - start <= _BEFORE_ERROR:
            yield output[start:end], end - found.end()


def told_by(command: Command) -> Iterator[Message]:
    """What a command brought in or published, as a message of its own."""
    role, text, about = _told(command)
    if role and (text := text.strip()):
        message = Message(role=role, text=text, about=about, time=command.time, key=command.key)
        message.thread, message.replayed = command.thread, command.replayed
        yield message


def _told(command: Command) -> tuple[Role | None, str, str]:
    words, output = command.text, command.whole_output or command.output
    if publishing := _PUBLISHES.search(words):
        return Role.WRITEUP, _published(words, publishing.start()), ""
    if not command.failed and (forge := _FORGE.search(words)):
        is_prose = output.startswith((_EXTRACTED, "title:\t", "author:\t")) or ".body" in words
        is_review = forge[1] or re.search(r"comments|reviews", words)
        text = forge_text(output) or output * is_prose
        return Role.REVIEW if is_review else Role.DOCUMENT, text, ""
    read = _READS_FILE.search(words) if ".md" in words and "<<" not in words else None
    if read and not command.failed:
        return Role.DOCUMENT, without_numbers(output) * is_document(read[1]), read[1]
    # A pipe into `tail` hides the exit code.
    if command.failed or re.search(r"\bFAIL|\(fail\)|error TS\d|^panic:", output, re.MULTILINE):
        return Role.FAILURE, error_lines(output), ""
    return None, "", ""


def _published(whole: str, start: int) -> str:
    """Only a message with a body: a subject says what was done, and the commit has it anyway."""
    command = _HERE_STRING.sub("", whole[start:])
    documents = [found[2] for found in _HEREDOC.finditer(command)]
    variables = set(re.findall(r"\$\w+", command))
    documents += [
        found[3]
        for found in _HERE_STRING.finditer(whole)
        if found.start() > start or found[1] in variables or found[4]
    ]
    given = (found[1] or found[2] or "" for found in _MESSAGE.finditer(_HEREDOC.sub("", command)))
    line_break = "`n" if "`n`n" in command else "\\n"  # PowerShell's, or POSIX's
    parts = [*(x.replace(line_break, "\n") for x in given if not x.startswith("$(")), *documents]
    text = _SIGNATURE.sub("", "\n\n".join(parts)).strip()
    return bounded(text) if "\n" in text or " -f body" in command else ""
