"""The edits of a call to any file tool in `tools`."""

import re
from contextlib import suppress
from dataclasses import dataclass

import orjson

from lore_parsers import tools
from lore_parsers.agent import Record
from lore_parsers.events import Edit, Hunk
from lore_parsers.paths import resolve
from lore_parsers.records import string
from lore_parsers.syntax import diffs
from lore_parsers.syntax.blocks import blocks
from lore_parsers.syntax.notebooks import cell_hunks
from lore_parsers.syntax.patch import patch_edits
from lore_parsers.tools import first_text

_Step = tuple[str, str, int]  # the old text, the new, and how often
# Some servers report a failure as an ordinary result.
_SERVER_ERROR = re.compile(r'\s*(?:\{"result": ?")?Error\b')
_SERENA_GROUP = re.compile(r"(?:\$!|\\)(?P<group>\d)|(?P<escaped>(?!))")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(slots=True, frozen=True)
class Recorded:
    """What an agent noted of an edit, beside the call."""

    output: str = ""
    hunks: list[Hunk] | None = None
    before: str | None = None  # the file's whole text, which is empty for a new one
    reworked: bool = False  # the user changed the proposal before accepting it


_NOTHING = Recorded()


def edits_of(tool: str, arguments: object, directory: str) -> list[Edit]:
    """Of a call taken by itself. A REWRITE or CELL tool's `overwrite` is of a part of the file."""
    return KnownFiles().edits(tool, arguments, directory)


def proposed_lines(edits: list[Edit]) -> list[str]:
    return [line for edit in edits for hunk in edit.hunks for line in hunk.added]


class KnownFiles:
    """Reads successful calls, and follows the text of the files that a transcript shows whole."""

    def __init__(self) -> None:
        self.project = ""  # where the session began, and its MCP servers with it
        self._written: dict[str, str] = {}
        self._read: dict[str, str] = {}

    def forget(self, path: str) -> None:
        self._written.pop(path, None)
        self._read.pop(path, None)

    def saw(self, path: str, text: str) -> None:
        """A tool's listing of a whole file, which need not be its bare text."""
        self._read[path] = text

    def path(self, arguments: object, directory: str) -> str:
        if (name := first_text(arguments, tools.FROM_PROJECT)) is not None:
            return resolve(name or ".", self.project or directory)
        return resolve(name, directory) if (name := first_text(arguments, tools.PATHS)) else ""

    def edits(
        self, tool: str, arguments: object, directory: str, recorded: Recorded = _NOTHING
    ) -> list[Edit]:
        kind = tools.kind_of(tool)
        if kind not in tools.EDITING or _SERVER_ERROR.match(recorded.output):
            return []
        given = arguments if isinstance(arguments, dict) else {"input": arguments}
        if kind == tools.PATCH:
            edits = patch_edits(first_text(given, tools.PATCHES) or "", directory, tool)
            for edit in edits:
                self.forget(edit.path)
                if recorded.hunks and len(edits) == 1:  # it has more context than a model types
                    edit.hunks = recorded.hunks
            return edits
        if given.get("dryRun") or given.get("dry_run"):
            return []
        edits = []
        for path, steps in self._by_file(given, directory, kind).items():
            edit = Edit(path=path, tool=tool, hunks=[], substitutions=[])
            typed = self._change(edit, kind, steps, recorded)
            edit.text_after = self._written.get(path, "")
            if recorded.hunks is not None:
                edit.hunks = _own(recorded.hunks, typed) if recorded.reworked else recorded.hunks
                edit.substitutions, edit.overwrite = [], False
            edits += [edit] * bool(edit.hunks or edit.substitutions)
        return edits

    def _by_file(self, given: Record, directory: str, kind: str) -> dict[str, list[Record]]:
        steps = next(filter(None, map(given.get, tools.STEPS)), None) or [given]
        if isinstance(steps, str):
            steps = orjson.loads(steps)
        usual = self.path(given, directory)
        usual = usual or (self.project or directory) * (kind == tools.PATTERN)
        files: dict[str, list[Record]] = {}
        for step in steps if isinstance(steps, list) else [steps]:
            if path := self.path(step, directory) or usual:
                files.setdefault(path, []).append(step)
        return files

    def _change(self, edit: Edit, kind: str, steps: list[Record], recorded: Recorded) -> str:
        """Fills in the edit from its arguments, and returns the text that the model typed."""
        known, read = self._written.get(edit.path), self._read.get(edit.path)
        self.forget(edit.path)
        given = steps[0]
        if kind == tools.PATTERN:
            return _by_pattern(edit, given)
        if kind == tools.CELL:
            mode = given.get("edit_mode", "replace")
            source = "" if mode == "delete" else string(given.get("new_source"))
            edit.hunks, edit.overwrite = cell_hunks("", source), mode == "replace"
            return source
        text = first_text(given, tools.TEXTS if kind == tools.FILE else tools.FRAGMENTS)
        if kind == tools.FILE and text is not None and given.get("mode") != "append":
            self._written[edit.path] = text
            before = known if recorded.before is None else recorded.before
            before = read if before is None and read and _is_much_like(read, text) else before
            edit.hunks, edit.overwrite = diffs.between(before or "", text), before is None
            return text
        if text is not None or (text := first_text(given, ("code_edit",))) is not None:
            edit.hunks = diffs.whole_text(text)
            edit.overwrite = kind == tools.REWRITE or "code_edit" in given
            return text
        return self._replace(edit, _replacements(kind, steps), known)

    def _replace(self, edit: Edit, steps: list[_Step], known: str | None) -> str:
        changed = _applied(steps, known)
        if known is not None and changed is not None:
            self._written[edit.path] = changed
            edit.hunks = diffs.between(known, changed)
        else:
            for old, new, _ in steps:
                hunks, substitutions = diffs.replacement(old, new)
                edit.hunks += hunks
                edit.substitutions += substitutions
        return "\n".join(new for _, new, _ in steps)


def _replacements(kind: str, steps: list[Record]) -> list[_Step]:
    if kind == tools.BLOCKS:
        texts = (first_text(step, tools.PATCHES) or "" for step in steps)
        return [(x.old, x.new, 1) for text in texts for x in blocks(text.replace("\r\n", "\n"))]
    return [
        (step.get(old) or "", step[new], -1 if any(map(step.get, tools.EVERYWHERE)) else 1)
        for step in steps
        for old, new in tools.PAIRS
        if isinstance(step.get(new), str)
    ]


def _by_pattern(edit: Edit, given: Record) -> str:
    from lore_parsers.syntax.shell import regexes, text

    old, new = first_text(given, ("needle", "regex")) or "", text.Text(given["repl"])
    with suppress(text.TooLargeError):
        if given.get("mode") == "literal":
            changed = text.EXISTING.replace(old, new)
        else:
            changed = regexes.substitute(text.EXISTING, old, new, _SERENA_GROUP)
        edit.hunks, edit.substitutions = changed.differences()
    edit.anywhere = edit.tool.endswith("in_files") and "." not in edit.path.rpartition("/")[2][1:]
    return new.body


def _applied(steps: list[_Step], text: str | None) -> str | None:
    """None if the text is unknown, or shows itself to be out of date."""
    for old, new, count in steps:
        if text is None or not old or old not in text:
            return None
        text = text.replace(old, new, count)
    return text


def _is_much_like(listing: str, text: str) -> bool:
    """A listing with numbers or other marks on its lines is not."""
    lines, kept = diffs.split_lines(listing), set(diffs.split_lines(text))
    return 2 * sum(line in kept for line in lines) > len(lines)


def _own(hunks: list[Hunk], typed: str) -> list[Hunk]:
    own = {_plain(line) for line in diffs.split_lines(typed)}
    for hunk in hunks:
        hunk.added = [line for line in hunk.added if _plain(line) in own]
    return hunks


def _plain(line: str) -> str:
    return line.strip().translate(_STRAIGHT_QUOTES)
