"""The files that a tool call is about to read or change."""

from __future__ import annotations

import os

from lore_parsers import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from lore_parsers.events import Edit

_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_BETWEEN_WORDS = str.maketrans(dict.fromkeys("\"'`;|&<>(),=", " "))
_SCRIPTS = ("command", "cmd", "patchText", "patch", "input")
_BEFORE_NEW_FILE = (">", "tee", "Set-Content", "Add-Content", "Out-File", "-Path", "-FilePath")
_MOST_FILES = 40
_MOST_WORDS = 2000


class Touched:
    """Paths are absolute. `edited` is certain; a shell command may also change what it `named`."""

    def __init__(self, tool: str, arguments: object, directory: str) -> None:
        self.fields = fields = arguments if isinstance(arguments, dict) else {"input": arguments}
        self.tool, self.kind = tool, tools.kind_of(tool)
        self.directory = os.path.join(directory, _first(fields, tools.FOLDERS))
        if name := _first(fields, tools.FROM_PROJECT):
            self.directory = _project_with(name, directory)
        self.script = _first(fields, _SCRIPTS)
        self.path = _first(fields, tools.PATHS)
        is_trial = fields.get("dryRun") or fields.get("dry_run")
        self.is_editor = self.kind in tools.EDITING and not is_trial
        self.is_reader = self.kind == tools.READ or tool.endswith(tools.MCP_READERS)
        self._edits: list[Edit] | None = None
        folders = [self.directory]
        self.edited = _patched(self.script)
        self.named: list[str] = []
        if self.is_editor:
            # A search and replace may be given a folder.
            self.edited += [path for path, _ in self.steps() if not os.path.isdir(path)]
        elif self.script:
            self.named = _named(self.script, folders)
        elif self.path and not os.path.isdir(path := _absolute(self.path, self.directory)):
            self.named = [path]
        self.edited = [_absolute(path, folders[-1]) for path in self.edited]

    @property
    def paths(self) -> list[str]:
        found = dict.fromkeys(self.edited + self.named)
        return [path for path in found if "\0" not in path and len(path) < 4096][:_MOST_FILES]

    def steps(self) -> list[tuple[str, dict[str, object]]]:
        """Each change that a file tool is to make, after its file."""
        given = next(filter(None, map(self.fields.get, tools.STEPS)), None)
        steps = [x for x in given if isinstance(x, dict)] if isinstance(given, list) else []
        named = ((_first(step, tools.PATHS) or self.path, step) for step in steps or [self.fields])
        return [(_absolute(name, self.directory), step) for name, step in named if name]

    def edits(self) -> list[Edit]:
        """Those of its patch, shell command or less common tool, which take a while to work out."""
        if self._edits is None:
            from lore_parsers.events import Edit
            from lore_parsers.file_edits import edits_of
            from lore_parsers.syntax.patch import patch_edits
            from lore_parsers.syntax.shell import shell_events

            if self.is_editor and not self.script:
                self._edits = edits_of(self.tool, self.fields, self.directory)
            elif self.is_editor or self.script.lstrip().startswith("*** "):
                self._edits = patch_edits(self.script, self.directory, "")
            else:
                windows = self.tool.lower() == "powershell"
                events = shell_events(self.script, self.directory, "", False, powershell=windows)
                self._edits = [event for event in events if isinstance(event, Edit)]
        return self._edits

    def changed(self) -> set[str]:
        if self.is_editor or not self.script:
            return set(self.edited)
        unsure = self.named if any(edit.anywhere for edit in self.edits()) else []
        return {*self.edited, *unsure, *(os.path.abspath(edit.path) for edit in self.edits())}


def _first(fields: dict[str, object], names: Iterable[str]) -> str:
    for name in names:
        value = fields.get(name)
        if isinstance(value, list):  # the shell's arguments
            value = "\n".join(map(str, value))
        if value and isinstance(value, str):
            return value
    return ""


def _absolute(path: str, folder: str) -> str:
    if path.startswith(("~/", "~\\")):
        path = os.path.expanduser("~") + path[1:]
    return os.path.abspath(os.path.join(folder, path))


def _project_with(name: str, directory: str) -> str:
    """An MCP server's root is no argument of its tools, and the agent may have left it."""
    folder = directory
    while not any(os.path.exists(os.path.join(folder, x)) for x in (name, ".git")):
        if folder == os.path.dirname(folder):
            return directory
        folder = os.path.dirname(folder)
    return folder


def _patched(script: str) -> list[str]:
    lines = map(str.strip, script.split("\n") if "*** " in script else ())
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADINGS)]


def _named(script: str, folders: list[str]) -> list[str]:
    """Any word that is a file, whatever the program. `folders` gains each `cd`."""
    found = []
    before = ""
    for word in _words(script[:100_000])[:_MOST_WORDS]:
        path = _absolute(word, folders[-1])
        if before in ("cd", "pushd", "-C", "Set-Location") and os.path.isdir(path):
            folders.append(path)
        elif os.path.isfile(path) or (before in _BEFORE_NEW_FILE and _could_create(word, path)):
            found.append(path)
        elif "*" in word and word.strip("*") and word.count("*") < 3 and "\0" not in word:
            from glob import iglob
            from itertools import islice

            found += filter(os.path.isfile, islice(iglob(path), _MOST_FILES))
        elif ":" in word:  # HEAD:cart.py, cart.py:42, test_cart.py::test_total
            found += filter(os.path.isfile, (_absolute(x, folders[-1]) for x in word.split(":")))
        before = word
    return found


def _could_create(word: str, path: str) -> bool:
    return ("." in word or "/" in word) and word[0] not in "$-" and not os.path.exists(path)


def _words(script: str) -> list[str]:
    """Shell words, roughly. A quoted one counts whole as well as in pieces, as in `python -c`."""
    words: list[str] = []
    for mark in "\"'":
        quoted = script.split(mark)[1:-1:2]
        for text in {x for x in quoted[:200] if len(x) < 300 and "\n" not in x}:
            script = script.replace(f"{mark}{text}{mark}", f" \3{len(words)} {text} ")
            words.append(text)
    script = script.replace("\\ ", "\1").replace(">", " \2 ").translate(_BETWEEN_WORDS)
    whole = {f"\3{number}": text for number, text in enumerate(words)} | {"\2": ">"}
    return [whole.get(word, word).replace("\1", " ") for word in script.split()]
