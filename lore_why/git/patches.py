"""One file's part of a diff, and the two ways to read it.

Git's headers are read here, since unidiff mistakes odd names and leaves quoted ones as they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from lore_matcher.model import FileDiff
from lore_why.git.paths import path_text, unquoted

if TYPE_CHECKING:
    from unidiff.patch import Line

_HEADER = re.compile(rb"\nindex (\w+)\.\..*\n--- (.*)\n\+\+\+ (.*)\n")
_LONGEST_HEADER = 20_000
_HUNK = re.compile(rb"\n@@ -(\d+)\S* \+(\d+)")
_EXTENTS = rb"\n@@ -(\d+),?(\d*) \+(\d+),?(\d*)"
_BEFORE_HUNK = re.compile(rb"(?=\n@@ )")
_NO_NEWLINE = re.compile(rb"\n\\.*")
_MARK = re.compile(rb"\n.")


class ShownHunk(NamedTuple):
    headed: bool  # false if it began before the rows that were asked for
    lines: list[Line]


class Patch(NamedTuple):
    path: str
    old_path: str
    old_blob: str = ""  # empty for a new file
    body: bytes = b""  # the hunks, with a newline before each row

    @property
    def rows(self) -> int:
        """Its lines, and the heading of each hunk."""
        return self.body.count(b"\n")

    @property
    def added(self) -> int:
        return self.body.count(b"\n+")

    @property
    def removed(self) -> int:
        return self.body.count(b"\n-")

    def hunks(self, rows: range) -> Iterator[ShownHunk]:
        """For showing: what each hunk has of these rows."""
        heading = 0
        for hunk in _BEFORE_HUNK.split(self.body)[1:]:
            end = heading + hunk.count(b"\n")
            if heading < rows.stop and rows.start < end:
                first, stop = max(rows.start - heading - 1, 0), rows.stop - heading - 1
                yield ShownHunk(heading in rows, _numbered(hunk, first, stop))
            heading = end

    def extents(self) -> Iterator[tuple[range, range]]:
        """Each hunk's lines in the old file and in the new, counted from zero."""
        for old, removed, new, added in re.findall(_EXTENTS, self.body):
            yield _extent(old, removed), _extent(new, added)

    def for_matching(self) -> FileDiff:
        """Makes no object for each line, since a scan reads millions."""
        return FileDiff(
            path=self.path,
            old_path=self.old_path,
            marks=bytes(map(itemgetter(0), self.body[1:].split(b"\n"))),
            text=_MARK.sub(b"\n", self.body)[1:],
            starts=[(int(old), int(new)) for old, new in _HUNK.findall(self.body)],
            old_blob=self.old_blob,
        )


def read_patch(section: bytes) -> Patch | None:
    """None for a binary file, or a change of name or mode alone."""
    header = _HEADER.search(section, 0, _LONGEST_HEADER)
    if not header:
        return None
    old, new = _path(header[2]), _path(header[3])
    body = section[header.end() - 1 :].removesuffix(b"\n")
    if b"\n\\" in body:
        body = _NO_NEWLINE.sub(b"", body)
    return Patch(new or old, old or new, header[1].decode() if old else "", body)


def _extent(first: bytes, count: bytes) -> range:
    size = int(count or 1)
    start = int(first) - bool(size)  # an empty side names the line before it
    return range(start, start + size)


def _numbered(hunk: bytes, first: int, stop: int) -> list[Line]:
    """Only these lines, under a heading of their own: a page may be a sliver of one hunk."""
    from unidiff.patch import PatchSet

    lines = hunk.split(b"\n")[2:]
    skipped, kept = lines[:first], lines[first:stop]
    old, new = map(int, _HUNK.findall(hunk)[0])
    old_side = f"-{old + _count_without(skipped, b'+')},{_count_without(kept, b'+')}"
    new_side = f"+{new + _count_without(skipped, b'-')},{_count_without(kept, b'-')}"
    text = b"\n".join(kept).decode("utf-8", "replace")
    return PatchSet(f"--- a\n+++ b\n@@ {old_side} {new_side} @@\n{text}")[0][0]


def _count_without(lines: list[bytes], mark: bytes) -> int:
    return sum(not line.startswith(mark) for line in lines)


def _path(name: bytes) -> str:
    return "" if name == b"/dev/null" else path_text(unquoted(name)[len("a/") :])
