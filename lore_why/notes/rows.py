"""What is read from the notes' files and from commits, as the tables hold it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, dataclass_transform

    @dataclass_transform(kw_only_default=True)
    class _Fields: ...

else:  # hooks cannot afford to import dataclasses
    from types import SimpleNamespace as _Fields

Record = dict[str, "Any"]  # the fields of a `model.Note`


class TableRow(_Fields):
    table: ClassVar[str]
    origin: str  # the file or the commit that it was read from


class FileRow(TableRow):
    table = "notes_files"
    stamp: str


class ProblemRow(TableRow):
    table = "notes_problems"
    line: int
    message: str


class NoteRow(TableRow):
    table = "notes_records"
    id: str
    data: str  # its `Record` as JSON


class EntityRow(TableRow):
    table = "notes_entities"
    key: str
    data: str


class AnchorRow(TableRow):
    table = "notes_anchors"
    form: str  # as in `Anchor`, or "commit" for a file of a commit with trailers
    target: str
    detail: str
    time: str  # when the path was known to be right


class LinkRow(TableRow):
    table = "notes_links"
    relation: str  # links, supersedes or reverts
    id: str
    target: str
    valid_from: str | None
    recorded_at: str | None


class RenameRow(TableRow):
    table = "notes_renames"
    old: str
    new: str
    time: str
    folder: bool


class SymbolsRow(TableRow):
    table = "notes_symbols"
    stamp: str
    data: str
