"""Patches and scripts that hold an excluded file's content, on their way to being run."""

import posixpath
import re
import shlex
import textwrap

from lore_parsers import paths, tools
from lore_parsers.agent import Record
from lore_parsers.events import Edit, Event
from lore_parsers.syntax.diffs import whole_text
from lore_parsers.syntax.shell import shell_events
from lore_parsers.syntax.shell.later_runs import with_later_runs
from lore_why.privacy import excluded_text
from lore_why.privacy.excluded_text import MARK, REMOVED, Excluded

_TEXTS = (*tools.TEXTS, *(new for _, new in tools.PAIRS), "after")
_DIFFS = ("diff", "patch", "unified_diff")
_RUNNERS = {".py": "python", ".ps1": "pwsh", ".sh": "sh", ".bash": "sh", ".zsh": "sh"}
_RUNNERS |= dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts"), "tsx")
_DIFF_MARKS = re.compile(r"^(?:@@.*|--- .*\n\+\+\+ .*|Index: .*|=+$|[-+ ])", re.MULTILINE)
_NOTED = re.compile(rf"^{re.escape(REMOVED)} '(.+)'$", re.MULTILINE)


class Carriers:
    """Such a file counts as excluded for the rest of its transcript, under its bare name.

    What is left of it shows that too, since an archive is cleaned again whenever it grows.
    """

    def __init__(self, excluded: Excluded) -> None:
        self._excluded = excluded
        self._names: set[str] = set()

    def excluded(self, path: str, directory: str) -> bool:
        return self._is_carrier(path, directory) or self._excluded(path, directory)

    def _is_carrier(self, path: str, _directory: str) -> bool:
        return bool(self._names) and _name(path) in self._names

    def see_change(self, path: str, change: Record, directory: str) -> Record:
        """Takes a write or an edit. If it is a carrier's, returns the whole texts as they stay."""
        if self._excluded(path, directory):
            return {}
        steps = change.get("edits")
        for step in (change, *steps) if isinstance(steps, list) else (change,):
            for key, text in step.items() if isinstance(step, dict) else ():
                if isinstance(text, str) and key in (*_TEXTS, *_DIFFS):
                    self._see(path, _DIFF_MARKS.sub("", text) if key in _DIFFS else text, directory)
        if not self._is_carrier(path, directory):
            return {}
        return {
            key: excluded_text.cut_patch(text, self._excluded, directory) or MARK
            for key in _TEXTS
            if isinstance(text := change.get(key), str)
        }

    def clean_patch(self, patch: str, directory: str) -> tuple[str, bool]:
        for section in excluded_text.PATCH_SECTION.finditer(patch):
            body = re.sub(r"(?m)^(?:@@.*|[-+ ])", "", section[0][len(section[1]) :])
            self._see(section[2].strip(), body, directory)
        return excluded_text.clean_patch(patch, self.excluded, directory)

    def clean_command(self, command: str, directory: str) -> tuple[str, bool]:
        self._names.update(_NOTED.findall(command))
        if "*** Begin Patch" in command:
            self.clean_patch(command, directory)
        mentions = excluded_text.mentions(command, self._excluded, directory)
        written = _written_by(command, directory) if mentions else {}
        found = [_name(path) for path, text in written.items() if self._see(path, text, directory)]
        clean, named = excluded_text.clean_command(
            command, self._excluded, directory, self._is_carrier
        )
        if self._writes_excluded(shell_events(clean, directory, "", False), directory):
            clean, named = REMOVED, True  # by way of a variable or a nameless file
        notes = [f"{REMOVED} '{name}'" for name in found if name not in clean and "\n" not in name]
        return "\n".join([*notes, clean]), named

    def _see(self, path: str, text: str, directory: str) -> bool:
        carries = text == MARK or (
            not self._excluded(path, directory)
            and (
                excluded_text.patches_excluded(text, self._excluded, directory)
                or self._is_writing_script(path, text, directory)
            )
        )
        if carries:
            self._names.add(_name(path))
        return carries

    def _is_writing_script(self, path: str, text: str, directory: str) -> bool:
        runner = _RUNNERS.get(posixpath.splitext(path)[1], "")
        if not (runner or text.lstrip().startswith("#!")):
            return False
        if not excluded_text.mentions(text, self._excluded, directory):
            return False
        path = paths.resolve(path, directory)
        script = Edit(
            path=path, tool="", hunks=whole_text(textwrap.dedent(text).lstrip()), substitutions=[]
        )
        run = shell_events(f"{runner} {shlex.quote(path)}", directory, "", False)
        return self._writes_excluded(with_later_runs([script, *run]), directory)

    def _writes_excluded(self, events: list[Event], directory: str) -> bool:
        return any(
            self._excluded(edit.path + "/" * edit.anywhere, directory)
            for edit in events
            if isinstance(edit, Edit)
            and (edit.substitutions or any(any(x.added) for x in edit.hunks))
        )


def _written_by(command: str, directory: str) -> dict[str, str]:
    """The text that a command puts into each file, be it the whole or a part."""
    edits = (x for x in shell_events(command, directory, "", False) if isinstance(x, Edit))
    return {edit.path: "\n".join(x for hunk in edit.hunks for x in hunk.added) for edit in edits}


def _name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/"))
