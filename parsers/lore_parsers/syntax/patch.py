"""Edits from a patch: the `*** Begin Patch` language, or a unified diff of several files."""

import codecs
import re
from collections.abc import Iterator

from lore_parsers import paths
from lore_parsers.events import Edit, Hunk
from lore_parsers.syntax import diffs

# An indented header counts only after `Begin Patch`: further down it could be a context line.
_SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: *(\S.*)\n?", re.MULTILINE)
_BEGIN = re.compile(r"^[ \t]*\*\*\* Begin Patch\s+", re.MULTILINE)
_END = re.compile(r"^(?:\*\*\* End Patch|[ \t]+\*\*\* End Patch\s*\Z)", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: *(\S.*)\n?")
_FILE_HEADER = re.compile(r"^--- (.+)\n\+\+\+ (.+)\n(?=@@)", re.MULTILINE)
_NOT_HUNK_LINE = re.compile(r"^(?:[^-+ @\\\n]|-- \n\d+\.\d)", re.MULTILINE)
_NO_FILE = "/dev/null"


def patch_edits(text: str, directory: str, tool: str) -> list[Edit]:
    """One edit for each file that the patch names. Text that is no patch gives none."""
    return [
        Edit(
            path=paths.resolve(name, directory),
            tool=tool,
            hunks=hunks,
            substitutions=[],
            overwrite=overwrite,
        )
        for name, hunks, overwrite in patched_files(text)
    ]


def patched_files(text: str, strip: int | None = None) -> Iterator[tuple[str, list[Hunk], bool]]:
    """Each file's name as written, its hunks, and whether it may replace an unknown file.

    `strip` is the `-p` of patch(1). Without it, git's `a/` and `b/` are recognised.
    """
    text = text.replace("\r\n", "\n")
    sections = _BEGIN.sub("", text)
    return _sections(sections) if _SECTION.search(sections) else _unified_files(text, strip)


def _sections(text: str) -> Iterator[tuple[str, list[Hunk], bool]]:
    parts = _SECTION.split(text)[1:]
    for action, written_name, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name, body = written_name.strip(), _END.split(rest, maxsplit=1)[0]
        if action == "Add":
            yield name, diffs.whole_text(re.sub(r"(?m)^\+", "", body.rstrip("\n") + "\n")), True
        elif action == "Delete":
            yield name, [], False
        elif move := _MOVE.match(body):
            yield move[1].strip(), _update_hunks(body[move.end() :]), False
        else:
            yield name, _update_hunks(body), False


def _update_hunks(body: str) -> list[Hunk]:
    """The first `@@` is optional, and so is the space that marks a context line."""
    lines = [
        line if line.startswith(("+", "-", " ", "@@")) else " " + line
        for line in diffs.split_lines(body.rstrip("\n"))
        if line.rstrip() != "*** End of File"
    ]
    return diffs.from_unified("\n".join(["@@", *lines]))


def _unified_files(text: str, strip: int | None) -> Iterator[tuple[str, list[Hunk], bool]]:
    parts = _FILE_HEADER.split(text)[1:]
    for old_header, new_header, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        old, new = _header_name(old_header), _header_name(new_header)
        prefixed = old.startswith(("a/", _NO_FILE)) and new.startswith(("b/", _NO_FILE))
        name = old if new == _NO_FILE else new
        name = name.split("/", int(prefixed) if strip is None else strip)[-1]
        yield name, diffs.from_unified(_NOT_HUNK_LINE.split(rest, maxsplit=1)[0]), False


def _header_name(header: str) -> str:
    """Drop diff's timestamp and undo git's quoting of unusual names."""
    name = header.partition("\t")[0].strip()
    if not (name.startswith('"') and name.endswith('"')):
        return name
    try:
        raw = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
    except UnicodeError:
        return name[1:-1]
    return raw.decode(errors="replace")
