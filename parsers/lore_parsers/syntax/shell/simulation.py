"""The files as a command left them, as far as its text and its output tell."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from lore_parsers import paths
from lore_parsers.events import Edit
from lore_parsers.syntax.shell.text import EXISTING, GAP, KEPT, Text, TooLargeError, amended

NOWHERE = "/" + GAP  # a folder that cannot be told, such as a temporary one
_MAX_STEPS = 50_000
_MAX_CHARS_HANDLED = 50_000_000
_MAX_PATH_CHARS = 4096
_UNKNOWN_PART = re.compile(f"[{GAP}{KEPT}*?]|\\{{[^{{}}/]*,")
_FILE_ERROR = re.compile(
    r"no such file|permission denied|read-only file|not permitted|(?:is|not) a directory"
    r"|cannot overwrite|file exists|no space left|directory nonexistent|not found",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"(?:\S*/)?([\w.()-]+):")
_SHELLS = ("bash", "sh", "zsh", "dash", "(eval)")
_REHEARSING = frozenset({"--check", "--dry-run", "--dryrun", "--help", "-WhatIf"})


class FailedError(Exception):
    """The output shows that this step failed, so whatever follows its `&&` never ran."""


class Simulation:
    """One command's run on paper: the files that it wrote, and what following it has cost."""

    def __init__(self, output: str, failed: bool, earlier: Callable[[str], str]) -> None:
        """`earlier` gives the text that earlier calls left at a path, or nothing."""
        self.output = output
        self.failed = failed
        self.edits: list[Edit] = []
        self.calls: list[Call] = []
        self.writes = 0
        self.recalls = 0  # how often a patch or script from an earlier call was run
        self.calls_until_recall = 0  # how many calls had been made when the last such run ended
        self._earlier = earlier
        self._pending: dict[str, Text] = {}
        self._settled: dict[str, Text] = {}
        self._temporaries = 0
        self._steps = 0
        self._chars = 0

    def spend(self, chars: int = 0) -> None:
        """Count a step, so that loops and recursion in a command cannot stall a scan."""
        self._steps += 1
        self._chars += chars
        if self._steps > _MAX_STEPS or self._chars > _MAX_CHARS_HANDLED:
            raise TooLargeError

    def temporary_path(self) -> str:
        self._temporaries += 1
        return f"{NOWHERE}{self._temporaries}"

    def read(self, path: str) -> Text:
        text = self._pending.get(path) or self._settled.get(path)
        if (text and KEPT not in text.body) or not (earlier := self._earlier(path)):
            return text or EXISTING
        self.spend(len(earlier))
        if text is None:
            return Text(KEPT, (), earlier)
        return replace(text, recalled=amended(earlier, *text.differences()))

    def source(self, text: Text) -> str:
        """The text of a patch or script that is about to be run."""
        self.recalls += bool(text.recalled)
        return text.recalled or text.body

    @contextmanager
    def step(self, recalls_before: int) -> Iterator[None]:
        """Around each command of a script, to tell what came after the last that was recalled."""
        try:
            yield
        finally:
            if self.recalls > recalls_before:
                self.calls_until_recall = len(self.calls)

    @property
    def files(self) -> dict[str, Text]:
        """All that was written, by its path, which may have gaps and wildcards."""
        return self._settled | self._pending

    def unreported(self, path: str) -> Text:
        """The text to change in place: what an earlier edit reported now counts as existing."""
        return self._pending.get(path, EXISTING)

    def write(self, path: str, text: Text) -> None:
        self.spend(len(text.body) + 100 * len(text.changes))
        if not path.startswith("/dev/"):
            self._pending[path] = text
            self.writes += 1

    def discard(self, path: str) -> None:
        self._pending.pop(path, None)

    def settle(self) -> None:
        """Turn what has been written into edits, which nothing later can take back."""
        for path, text in self._pending.items():
            hunks, substitutions = text.differences()
            if (hunks or substitutions) and not path.startswith(NOWHERE):
                if unknown := _UNKNOWN_PART.search(path):  # some file below the known folder
                    path = path[: unknown.start()].rpartition("/")[0] or "/"
                self.edits.append(
                    Edit(
                        path=path,
                        tool="shell",
                        hunks=hunks,
                        substitutions=substitutions,
                        overwrite=KEPT not in text.body,
                        anywhere=bool(unknown),
                    )
                )
        self._settled |= self._pending
        self._pending.clear()

    def complains(self, program: str, name: str) -> bool:
        """Whether `program` (or `sh`, for any shell) reported trouble with this file or command."""
        mentioned = name in self.output
        return mentioned and (program, name) in self._complaints

    @cached_property
    def _complaints(self) -> set[tuple[str, str]]:
        found = set()
        for line in self.output.split("\n"):
            if (speaker := _SPEAKER.match(line[:200])) and _FILE_ERROR.search(line):
                program = "sh" if speaker[1] in _SHELLS else speaker[1]
                for clause in line.split(": ")[1:]:
                    names = (clause, clause.rpartition(" ")[2])
                    found |= {(program, name.strip("'‘’\r")) for name in names}
        return found


@dataclass(slots=True)
class Scope:
    """What a subshell gets a copy of."""

    directory: str
    variables: dict[str, str]
    pushed: list[str] = field(default_factory=list)
    shown: bool = True

    def copy(self) -> "Scope":
        return Scope(self.directory, dict(self.variables), list(self.pushed), self.shown)


@dataclass(slots=True)
class Call:
    """One run of a program, with its words expanded."""

    name: str
    arguments: list[str]
    stdin: Text
    directory: str
    simulation: Simulation
    shown: bool = True  # whether what it prints can reach the recorded output
    was_read: bool = False  # it ran a script whose text is known, or one that was told not to write
    # The script that it ran, as named, if what that wrote cannot be told from its text.
    unread_script: str = ""

    def path(self, name: str) -> str:
        if len(name) > _MAX_PATH_CHARS:
            return NOWHERE
        return paths.resolve(name.replace(KEPT, GAP), self.directory)

    def read(self, name: str) -> Text:
        return self.stdin if name in ("-", "/dev/stdin") else self.simulation.read(self.path(name))

    def source(self, name: str) -> str:
        return self.simulation.source(self.read(name))

    def run_script(self, name: str, arguments: list[str]) -> str:
        """The text of a script that it runs. Empty if that is unknown, or is told not to write."""
        self.was_read = True
        if not _REHEARSING.isdisjoint(arguments):
            return ""
        source = self.source(name)
        if not source.strip(GAP + KEPT + "\n"):
            self.was_read, self.unread_script = False, name
            return ""
        return source

    def write(self, name: str, text: Text, *, append: bool = False) -> None:
        path = self.path(name)
        self.simulation.write(path, self.simulation.unreported(path) + text if append else text)

    def options(
        self, valued: str = "", *long_valued: str
    ) -> tuple[dict[str, list[str]], list[str]]:
        """Options by name, and operands. `valued` lists the letters that take a value."""
        options: dict[str, list[str]] = {}
        operands: list[str] = []
        remaining = iter(self.arguments)
        for argument in remaining:
            if argument == "--":
                operands += remaining
            elif argument.startswith("--"):
                name, equals, value = argument[2:].partition("=")
                value = next(remaining, "") if name in long_valued and not equals else value
                options.setdefault(name, []).append(value)
            elif argument.startswith("-") and argument != "-":
                for end, letter in enumerate(argument[1:], start=2):
                    value = argument[end:] or next(remaining, "") if letter in valued else ""
                    options.setdefault(letter, []).append(value)
                    if letter in valued:
                        break
            else:
                operands.append(argument)
        return options, operands
