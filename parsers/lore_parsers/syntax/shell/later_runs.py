"""Reads a command again when it runs a patch or script that an earlier call wrote."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from lore_parsers.events import OBSERVED, Command, CommitMade, Edit, Event, Execution
from lore_parsers.syntax.shell.text import GAP, TooLargeError, amended

_RUNNABLE = re.compile(r"(?:^[^.]*|\.(?:py|[cm]?[jt]s|(?:ba|z)?sh|ps1|sed|patch|diff|txt|tmp))$")
_OPENINGS = ("--- ", "diff ", "*** Begin", "#!")
_RUNS_A_FILE = re.compile(
    r"(?<![\w.-])(?:apply|apply_patch|am|patch|python[\d.]*|py|uv|node|tsx|ts-node|deno"
    r"|bun(?! test)|(?:ba|z|da)?sh|source|pwsh|powershell|g?sed(?: -\S+| '')* -(?:\w*f|-file))\b"
    r"|(?:^|[;&|(\n]|\b(?:do|then|sudo|time|timeout \w+|\w+=\S*) ) *"
    r"""(?:\. |["']?[\w.$~:{}-]*[/\\])|\.ps1"""
)
_BETWEEN_NAMES = bytes.maketrans(b"/\\\"'`;&|<>()=,", b" " * 14)


def with_later_runs(events: Iterable[Event]) -> list[Event]:
    """A conversation's events, in order, with the edits that such runs made."""
    files = _WrittenFiles()
    result: list[Event] = []
    own: dict[int, bool] = {}  # the edits of commands, by identity, and whether each still stands
    for event in events:
        if own.get(id(event), True):
            result.append(event)
        if isinstance(event, Edit) and id(event) not in own:
            files.see(event)
        elif isinstance(event, Command) and (execution := event.execution):
            reread = files.run(event, execution)
            own |= dict.fromkeys(map(id, execution.edits), reread is None)
            result += reread or []
    return result


class _WrittenFiles:
    """Few are ever run, so a file's text is put together only when it is asked for."""

    def __init__(self) -> None:
        self._models: dict[str, str] = {}  # of each thread's latest edit
        self._texts: dict[str, str] = {}
        self._unread: defaultdict[str, list[Edit]] = defaultdict(list)
        self._names: set[bytes] = set()

    def see(self, edit: Edit) -> None:
        self._models[edit.thread] = edit.model
        first = "".join(edit.hunks[0].added[:1]) if edit.hunks else ""
        if not edit.anywhere and edit.tool != OBSERVED and self._note(edit.path, first):
            self._unread[edit.path].append(edit)

    def run(self, command: Command, execution: Execution) -> list[Event] | None:
        """The command's edits and its scripts' commits, or None if it ran none of these files."""
        edits, written, reread = execution.edits, execution.written, None
        names = _names_in(command.text) if self._names else ()
        if not self._names.isdisjoint(names) and _RUNS_A_FILE.search(command.text):
            from lore_parsers.syntax.shell.effects import effects_of  # slow to import

            effects = effects_of(command, execution, self._text)
            if effects.ran_earlier_file:
                # What a script writes whole to a place that cannot be told is mostly its scratch.
                edits = [x for x in effects.edits if not (x.anywhere and x.overwrite) or x in edits]
                written = effects.written
                commits = effects.in_git if "commit" not in command.text else []
                reread = [*edits, *(x for x in commits if isinstance(x, CommitMade) and x.sha)]
                self._stamp(reread, command, execution.started)
        for edit in edits:
            self.see(edit)
        for path, text in written.items():
            if self._note(path, text):
                self._texts[path] = text
                self._unread.pop(path, None)
        return reread

    def _stamp(self, events: list[Event], command: Command, started: float) -> None:
        for event in events:
            event.key, event.thread, event.replayed = command.key, command.thread, command.replayed
            event.time = command.time
            if isinstance(event, Edit):
                event.time = started or command.time  # it may go on to commit, and run for long
                event.model = self._models.get(command.thread, "")

    def _note(self, path: str, start: str) -> bool:
        name = posixpath.basename(path)
        known = path in self._texts or path in self._unread
        if runnable := known or start.startswith(_OPENINGS) or bool(_RUNNABLE.search(name)):
            self._names.update(_names_in(name)[-1:])
        return runnable

    def _text(self, path: str) -> str:
        for edit in self._unread.pop(path, ()):
            before, self._texts[path] = self._texts.get(path, ""), ""
            with suppress(TooLargeError):
                self._texts[path] = _after(edit, before)
        return self._texts.get(path, "")


def _names_in(text: str) -> list[bytes]:
    """Every command passes here, and this is several times quicker than a pattern."""
    return text.encode(errors="replace").translate(_BETWEEN_NAMES).split()


def _after(edit: Edit, text: str) -> str:
    """The file's text after an edit, if that can be told."""
    if edit.text_after:
        return edit.text_after
    placed = any(hunk.removed or hunk.before or hunk.after for hunk in edit.hunks)
    appends = edit.tool == "shell" and not edit.overwrite
    if edit.hunks and not (placed or appends or edit.substitutions):
        return f"{GAP}\n".join("\n".join(hunk.added) + "\n" for hunk in edit.hunks)
    return amended(text, edit.hunks, edit.substitutions) if text else ""
