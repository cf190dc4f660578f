"""Removes excluded files from patches, shell commands and tool output."""

import re
from collections.abc import Callable

from lore_parsers.syntax.shell.grammar import split_statements

Excluded = Callable[[str, str], bool]  # a path, and the folder that it is relative to

MARK = "[EXCLUDED]"
# Still a shell command, and the sign that this call's result must go too.
_REMOVED = f": {MARK}"

_PATCH_SECTION = re.compile(
    r"^(\*\*\* (?:Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?)"
    r"(?:\n(?!\*\*\* (?:\w+ File: |End Patch)).*)*",
    re.M,
)
_DIFF_START = re.compile(r"^(?=diff --git |Index: |--- .*\n\+\+\+ )", re.M)
_DIFF_NAME = re.compile(r'^(?:Index: |--- |\+\+\+ |diff --git .* )"?(?:[ab]/)?([^\t\n"]+)', re.M)
_SEARCH_HIT = re.compile(r"^([^\s:]{1,300}?)(?::|-\d+-).*\n?(?:  Line \d+: .*\n?)*", re.M)

_WORD = re.compile(r"""[^\s"'`<>|&;(){},=:*$\\]+""")
_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+)""")
_CHANGE_DIRECTORY = re.compile(r"""\b(?:cd|pushd|git -C) +("[^"\n]+"|'[^'\n]+'|[^\s;&|)]+)""")
_COMMIT = re.compile(r"\s*git(?: -[Cc] \S+)* commit\b")
_COPIES_INPUT = re.compile(r"\s*(?:cat|tee|apply_patch)\b[^|\n]*\n")
_INDEPENDENT = re.compile(r"\s*(?:(?:cd|cat|tee|apply_patch|git|sed|mkdir)\b|(?:echo|printf).*>)")
# These can carry text from one statement to a file that another one names.
_ENTANGLED = re.compile(r"\s*(?:\w+=|(?:do|done|then|else|fi|for|exec|export|mv|cp|install)\b)")


def clean_output(output: str, excluded: Excluded, directory: str) -> str:
    """An output without its diffs of excluded files and its search hits in them."""
    kept = "".join(
        section
        for section in _DIFF_START.split(output)
        if not _DIFF_START.match(section)
        or not any(excluded(name, directory) for name in _DIFF_NAME.findall(section.split("@@")[0]))
    )
    return _SEARCH_HIT.sub(lambda hit: "" if excluded(hit[1], directory) else hit[0], kept)


def clean_patch(patch: str, excluded: Excluded, directory: str) -> tuple[str, bool]:
    """A patch with only the headers of excluded files, and whether it names any."""
    named = False

    def clean(section: re.Match[str]) -> str:
        nonlocal named
        if not any(name and excluded(name.strip(), directory) for name in section.group(2, 3)):
            return section[0]
        named = True
        return section[1]

    return _PATCH_SECTION.sub(clean, patch), named


def clean_script(script: str, excluded: Excluded, directory: str) -> tuple[str, bool]:
    """A program cannot be cut safely, so one that names an excluded file goes whole."""
    text = script.replace("\\n", "\n")
    folders = [directory, *re.findall(r"""workdir["']?: *["']([^"']+)""", text)]
    if script == MARK or any(_names(text, excluded, _folders(text, f)) for f in folders):
        return MARK, True
    return script, False


def clean_command(command: str, excluded: Excluded, directory: str) -> tuple[str, bool]:
    """A shell command without what concerns excluded files, and whether anything does.

    Commits and plain writes to other files stay.
    """
    folders = _folders(command, directory)
    named = command.startswith(_REMOVED) or f"\n{_REMOVED}" in command
    for folder in folders if "*** Begin Patch" in command else ():
        command, in_patch = clean_patch(command, excluded, folder)
        named |= in_patch
    statements = split_statements(command)
    if statements is None:
        return (_REMOVED, True) if _names(command, excluded, folders) else (command, named)
    naming = [_names(_operands(statement), excluded, folders) for statement in statements]
    if not any(naming):
        return command, named
    entangled = any(map(_ENTANGLED.match, statements))
    kept = [
        statement.strip()
        for statement, names in zip(statements, naming, strict=True)
        if not names and (_COMMIT if entangled else _INDEPENDENT).match(statement)
    ]
    return "\n".join([_REMOVED, *kept]), True


def _folders(command: str, directory: str) -> list[str]:
    """Every folder that a relative path in the command may start from."""
    folders = [directory]
    for target in _CHANGE_DIRECTORY.findall(command)[:8]:
        target = target.strip("\"'")
        folders.append(target if target.startswith("/") else f"{folders[-1]}/{target}")
    return folders


def _operands(statement: str) -> str:
    """A commit message, or text on its way into another file, may mention any name."""
    if _COMMIT.match(statement):
        return ""
    head = _COPIES_INPUT.match(statement)
    return head[0] if head and "<<" in head[0] else statement


def _names(text: str, excluded: Excluded, folders: list[str]) -> bool:
    words = set(_WORD.findall(text))
    words.update("".join(found).replace("\\ ", " ") for found in _QUOTED.findall(text))
    return any(
        excluded(word, folder) or excluded(word + "/", folder)
        for word in words
        for folder in folders
    )
