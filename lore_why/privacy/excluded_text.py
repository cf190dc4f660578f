"""Removes excluded files from patches, shell commands and tool output."""

import re
from collections.abc import Callable

from lore_parsers.syntax.shell import grammar, powershell
from lore_parsers.syntax.shell.powershell import grammar as powershell_grammar

Excluded = Callable[[str, str], bool]  # a path, and the folder that it is relative to

MARK = "[EXCLUDED]"
# Still a shell command, and the sign that this call's result must go too.
REMOVED = f": {MARK}"

PATCH_SECTION = re.compile(
    r"^(\*\*\* (?:Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?)"
    r"(?:\n(?!\*\*\* (?:\w+ File: |End Patch)).*)*",
    re.M,
)
_DIFF_START = re.compile(r"^(?=diff --git |Index: |--- .*\n\+\+\+ )", re.M)
_DIFF_NAME = re.compile(r'^(?:Index: |--- |\+\+\+ |diff --git .* )"?(?:[ab]/)?([^\t\n"]+)', re.M)
_PATCH_START = re.compile(r"\s*(?:diff |Index: |--- |From [0-9a-f]{7}|\*\*\* Begin Patch)")
_PATCHED_NAME = re.compile(
    r'^(?:(?:\+\+\+|---) "?(?:[ab]/)?|\*\*\* (?:\w+ File|Move to): )([^\t\r\n"]+)', re.M
)
_DIFF_SECTION = re.compile(
    r"^(--- .*\n\+\+\+ .*)(?:\n(?!--- .*\n\+\+\+ )(?:[-+ @\\].*|\r?(?=\n)))*", re.M
)
_SEARCH_HIT = re.compile(r"^([^\s:]{1,300}?)(?::|-\d+-).*\n?(?:  Line \d+: .*\n?)*", re.M)

_WORD = re.compile(r"""[^\s"'`<>|&;(){},=:*$\\]+""")
_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+)""")
# A name that is put behind a variable or another name.
_JOINED_PATH = re.compile(
    r"""(?:\$[\w:{}()]{1,60}[/\\]|(?i:Join-Path) +["']?([^\s"']+)["']? +["']?)([^\s"');|]+)"""
)
_CHANGE_DIRECTORY = re.compile(
    r"""\b(?:cd|pushd|git -C|(?i:(?:set|push)-location|sl)(?: +-\w*[pP]ath)?)"""
    r""" +("[^"\n]+"|'[^'\n]+'|[^\s;&|)]+)"""
)
_COMMIT = re.compile(r"\s*git(?: -[Cc] \S+)* commit\b")
_APPLIES_PATCH = re.compile(
    r"\s*(?:cat [^|\n]+\| *)?(?:git(?: -C \S+)? apply|(?:apply_)?patch) .*\Z"
)
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\r?\n.*?\n\1@""", re.DOTALL)
# In a statement without its here-strings.
_SAVES_TEXT = re.compile(r"(?i)\s*\|?\s*(?:(?:set|add)-content|out-file|new-item|>)[^|($]*\Z")
_COPIES_INPUT = re.compile(r"\s*(?:cat|tee|apply_patch)\b[^|\n]*\n")
_INDEPENDENT = re.compile(r"\s*(?:(?:cd|cat|tee|apply_patch|git|sed|mkdir)\b|(?:echo|printf).*>)")
_INDEPENDENT_POWERSHELL = re.compile(
    r"(?i)\s*(?:cd|git(?: -C \S+)? (?:add|commit)|(?:set|push|pop)-location)\b"
)
# These can carry text from one statement to a file that another one names.
_ENTANGLED = re.compile(r"\s*(?:\w+=|(?:do|done|then|else|fi|for|exec|export|mv|cp|install)\b)")
_ENTANGLED_POWERSHELL = re.compile(r"(?i)^\s*(?:(?:move|copy|rename)-item|mv|cp|move|copy)\b")
_NOTE = re.compile(rf"\s*{re.escape(REMOVED)} '")  # of a carrier that was left out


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

    return PATCH_SECTION.sub(clean, patch), named


def patches_excluded(text: str, excluded: Excluded, directory: str) -> bool:
    """Whether the text is a patch, or a part of one, that changes an excluded file."""
    if not (_PATCH_START.match(text) or re.match(r"\s*(?:[-+]|@@|\*\*\* )", text)):
        return False
    return any(excluded(name.strip(), directory) for name in _PATCHED_NAME.findall(text))


def cut_patch(text: str, excluded: Excluded, directory: str) -> str:
    """A whole patch in either syntax, with only the headers of excluded files. Else nothing."""
    if not (_PATCH_START.match(text) and patches_excluded(text, excluded, directory)):
        return ""
    return _DIFF_SECTION.sub(
        lambda part: part[patches_excluded(part[1], excluded, directory)],
        clean_patch(text, excluded, directory)[0],
    )


def mentions(text: str, excluded: Excluded, directory: str) -> bool:
    return _names(text, excluded, _folders(text, directory))


def clean_script(script: str, excluded: Excluded, directory: str) -> tuple[str, bool]:
    """A program cannot be cut safely, so one that names an excluded file goes whole."""
    text = script.replace("\\n", "\n")
    folders = [directory, *re.findall(r"""workdir["']?: *["']([^"']+)""", text)]
    if script == MARK or any(_names(text, excluded, _folders(text, f)) for f in folders):
        return MARK, True
    return script, False


def clean_command(
    command: str, excluded: Excluded, directory: str, carrier: Excluded
) -> tuple[str, bool]:
    """A shell command without what concerns excluded files, and whether anything does.

    Commits and plain writes to other files stay. A `carrier` is a patch or script with an excluded
    file's content, and goes the same way, but for the rest of a patch and the step that applies it.
    """

    def either(path: str, folder: str) -> bool:
        return carrier(path, folder) or excluded(path, folder)

    folders = _folders(command, directory)
    named = command.startswith(REMOVED) or f"\n{REMOVED}" in command
    for folder in folders if "*** Begin Patch" in command else ():
        command, in_patch = clean_patch(command, either, folder)
        named |= in_patch
    is_powershell = powershell.is_powershell(command)
    statements = (powershell_grammar if is_powershell else grammar).split_statements(command)
    if statements is None:
        return (REMOVED, True) if _names(command, either, folders) else (command, named)
    others = []
    for statement in statements:
        operands = _operands(statement)
        if statement.lstrip().startswith(REMOVED) or not _names(operands, either, folders):
            others.append(statement)
        elif not _names(operands, excluded, folders) and (
            cut := _with_patch_cut(statement, excluded, folders)
        ):
            others.append(cut)
            command, named = command.replace(statement, cut), True
    if len(others) == len(statements):
        return command, named
    return "\n".join([REMOVED, *_unentangled(others, statements, is_powershell)]), True


def _with_patch_cut(statement: str, excluded: Excluded, folders: list[str]) -> str:
    """What stays of a statement that names a carrier."""
    head = _COPIES_INPUT.match(statement)
    if not (head and "<<" in head[0]):
        return statement if _APPLIES_PATCH.match(statement) else ""
    body = statement[head.end() :]
    cuts = [folder for folder in folders if cut_patch(body, excluded, folder)]
    for folder in cuts:
        body = cut_patch(body, excluded, folder)
    return head[0] + body if cuts else ""


def _unentangled(others: list[str], statements: list[str], is_powershell: bool) -> list[str]:
    """Those that cannot have passed text to the statements that are left out."""
    if not is_powershell:
        stays = _COMMIT if any(map(_ENTANGLED.match, statements)) else _INDEPENDENT
        return [x.strip() for x in others if stays.match(x) or _NOTE.match(x)]
    saving = not any(map(_ENTANGLED_POWERSHELL.search, statements))
    return [
        x.strip()
        for x in others
        if _INDEPENDENT_POWERSHELL.match(x) or _NOTE.match(x) or (saving and _saves_text(x))
    ]


def _folders(command: str, directory: str) -> list[str]:
    """Every folder that a relative path in the command may start from."""
    folders = [directory]
    for target in _CHANGE_DIRECTORY.findall(command)[:8]:
        target = target.strip("\"'").replace("\\", "/")
        folders.append(target if re.match(r"/|\w:", target) else f"{folders[-1]}/{target}")
    return folders


def _operands(statement: str) -> str:
    """A commit message, or text on its way into another file, may mention any name."""
    if _COMMIT.match(statement):
        return ""
    if _saves_text(statement):
        return _HERE_STRING.sub("", statement)
    head = _COPIES_INPUT.match(statement)
    return head[0] if head and "<<" in head[0] else statement


def _saves_text(statement: str) -> bool:
    return bool(_SAVES_TEXT.match(_HERE_STRING.sub("", statement)))


def _names(text: str, excluded: Excluded, folders: list[str]) -> bool:
    words = set(_WORD.findall(text))
    words.update("".join(found).replace("\\ ", " ") for found in _QUOTED.findall(text))
    for found in _JOINED_PATH.finditer(text):
        words.update((found[2], f"{found[1] or '.'}/{found[2]}"))
    words.update([word.replace("\\", "/") for word in words if "\\" in word])
    words.update([word[2:] for word in words if word.startswith(("a/", "b/"))])  # in a patch
    return any(
        excluded(word, folder) or excluded(word + "/", folder)
        for word in words
        for folder in folders
    )
