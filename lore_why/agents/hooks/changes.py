"""Which lines of a file a tool call would read, and which it would change."""

from __future__ import annotations

import os
import re
from collections import Counter
from itertools import pairwise

from lore_parsers import tools
from lore_why.language.code import squeezed
from lore_why.queries.deliberate.places import Finder, fingerprints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from lore_parsers.events import Edit
    from lore_why.agents.hooks.touched import Touched

_MAY_WRITE = (
    "*** ",
    "> ",
    ">>",
    "sed ",
    "perl ",
    "patch",
    "apply",
    "write",
    "tee ",
    "rm ",
    "-Content",
    "Out-File",
)
_READS = r"(?:^|[\s;&|(])(?:cat|bat|nl|less|more|head|sed|Get-Content)\s"
_SED_DELETES = r"(?:(\d+)(?:,(\d+))?|/((?:\\.|[^/\\\n])+)/) ?[dc]\b"
_MOST_PLACES = 200


class Change:
    """What a call does to one file."""

    def __init__(self, touched: Touched, path: str, lines: list[str]) -> None:
        self.gone: set[int] = set()  # the lines that it changes or removes
        self.added: list[str] = []  # those that the file lacks
        self._lines, self.finder = lines, Finder(lines)
        steps = touched.steps() if touched.is_editor else []
        steps = [x for x in steps if os.path.realpath(x[0]) == os.path.realpath(path)]
        if touched.kind in (tools.FILE, tools.INSERTION, tools.REWRITE):
            for _, step in steps:
                self._by_file_tool(touched.kind, step, path)
        elif steps and touched.kind in (tools.PATTERN, tools.BLOCKS):
            for edit in touched.edits():
                self._by_edit(edit)
        if any(sign in touched.script for sign in _MAY_WRITE):
            for edit in touched.edits():
                if os.path.realpath(edit.path) == os.path.realpath(path):
                    self._by_edit(edit)
            for command in commands_naming(touched.script, path):
                self._by_command(command)

    def _by_file_tool(self, kind: str, step: dict[str, object], path: str) -> None:
        text = tools.first_text(step, tools.TEXTS if kind == tools.FILE else tools.FRAGMENTS)
        if text is not None:
            is_whole = kind == tools.FILE and step.get("mode") != "append"
            first, last = (1, len(self._lines)) if is_whole else (1, 0)
            if kind == tools.REWRITE:
                first, last = _rewritten(step, path, self._lines)
            self._replace(self._lines[first - 1 : last], text.splitlines(), first)
        for names in tools.PAIRS:
            old, new = map(step.get, names)
            if isinstance(old, str) and isinstance(new, str):
                everywhere = any(map(step.get, tools.EVERYWHERE))
                self._substitute(old.replace("\r\n", "\n"), new, everywhere)

    def _substitute(self, old: str, new: str, everywhere: bool) -> None:
        """The old text may begin and end inside a line."""
        text = "\n".join(self._lines) + "\n"
        at = text.find(old) if old else -1
        if at < 0:
            self._replace(old.splitlines(), new.splitlines())
        for _ in range(_MOST_PLACES if everywhere else 1):
            if at < 0:
                return
            start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at + len(old) - 1) + 1
            now = text[start:at] + new + text[at + len(old) : end]
            self._replace(
                text[start:end].split("\n")[:-1], now.splitlines(), text.count("\n", 0, at) + 1
            )
            at = text.find(old, at + len(old))

    def _by_edit(self, edit: Edit) -> None:
        added = [line for hunk in edit.hunks for line in hunk.added]
        if edit.overwrite:
            self._replace(self._lines, added, first=1)
            return
        for hunk in edit.hunks:
            self._replace(
                [*hunk.before, *hunk.removed, *hunk.after], [*hunk.before, *added, *hunk.after]
            )
        for substitution in edit.substitutions:
            self._drop_holding(substitution.old)

    def _by_command(self, command: str) -> None:
        """What leaves no text in an Edit."""
        if (
            re.match(r"\s*(?:(?:git )?rm |\*\*\* Delete File)", command)
            and "--cached" not in command
        ):
            self.gone.update(range(1, len(self._lines) + 1))
        elif re.match(r"\s*g?sed .*(?:-[Enrsz]*i|--in-place)", command):
            for first, last, pattern in re.findall(_SED_DELETES, command):
                if first:
                    self.gone.update(
                        range(int(first), min(int(last or first), len(self._lines)) + 1)
                    )
                else:
                    pieces = re.split(
                        r"\.[*+]?|\\[sbwd][*+]?|\[.*?\][*+]*|[$^]", pattern.replace("\\.", "\0")
                    )
                    self._drop_holding([x.replace("\\", "").replace("\0", ".") for x in pieces])

    def _drop_holding(self, pieces: Sequence[str]) -> None:
        if wanted := [piece for piece in pieces if piece.strip()]:
            self.gone.update(n for n, x in enumerate(self._lines, 1) if all(y in x for y in wanted))

    def _replace(self, old: Sequence[str], new: Sequence[str], first: int | None = None) -> None:
        """Lines that are only moved or indented stay. `first` is where `old` starts, if known."""
        lost = Counter(map(squeezed, old)) - Counter(map(squeezed, new))
        prints, pairs = fingerprints(old), set(pairwise(fingerprints(new)))
        # Of equal lines, those go that have lost their neighbours.
        order = sorted(
            range(len(old)), key=lambda at: sum(x in pairs for x in pairwise(prints[at : at + 3]))
        )
        for at in order:
            if lost[key := squeezed(old[at])] > 0:
                lost[key] -= 1
                if line := first + at if first else self.finder.find(0, *prints[at : at + 3]):
                    self.gone.add(line)
        self.added += [line for line in new if not self.finder.has(line)]


def _rewritten(step: dict[str, object], path: str, lines: list[str]) -> tuple[int, int]:
    """The lines that Serena is to replace. It counts from 0, and joins names with `/`."""
    start, end, symbol = (step.get(name) for name in ("start_line", "end_line", "name_path"))
    if isinstance(start, int) and isinstance(end, int):
        return max(start, 0) + 1, end + 1
    if not isinstance(symbol, str):
        return 1, 0
    from lore_why.notes.symbols import symbols_in

    name = symbol.strip("/").replace("/", ".")
    symbols = symbols_in(path, "\n".join(lines).encode("utf-8", "replace"))
    found = [x for x in symbols if x.name == name]
    found = found or [x for x in symbols if x.name.endswith(f".{name}")]
    return (found[0].first, found[0].last) if len(found) == 1 else (1, 0)


def _span_read(fields: dict[str, object], size: int) -> range:
    offset, limit, span = (fields.get(name) for name in ("offset", "limit", "view_range"))
    first = fields.get("start_line", fields.get("startLine", offset))
    last = fields.get("end_line", fields.get("endLine"))
    if isinstance(span, list) and len(span) == 2:
        first, last = span
    first = max(first, 1) if isinstance(first, int) else 1
    if isinstance(limit, int):
        last = first + limit - 1
    return range(first, (min(last, size) if isinstance(last, int) and last >= 0 else size) + 1)


def lines_read(touched: Touched, path: str, size: int) -> set[int]:
    """None of them for a search, a test run and the like."""
    if not touched.script:
        return set(_span_read(touched.fields, size)) if touched.is_reader else set()
    read: set[int] = set()
    for command in commands_naming(touched.script, path):
        if re.search(_READS, command) and not re.search(
            r"\| *(?:[ef]?grep|rg|wc|tail)\b|[^2]>", command
        ):
            spans = re.findall(r"(\d{1,7})(?:,(\d{1,7}))?p", command) if "sed " in command else []
            if head := re.search(r"\bhead\b(?: -n? ?(\d{1,7}))?", command):
                spans.append(("1", head[1] or "10"))
            for first, last in spans or [("1", size)] * ("sed " not in command):
                read.update(range(int(first), min(int(last or first), size) + 1))
    return read


def commands_naming(script: str, path: str) -> Iterator[str]:
    name = os.path.basename(path)
    return (x for x in re.split(r"&&|\|\||;\s|\n", script[:100_000]) if name in x)
