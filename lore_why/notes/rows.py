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


class Row(_Fields):
    table: ClassVar[str]
    origin: str  # the file or the commit that it was read from


class FileRow(Row):
    table = "notes_files"
    stamp: str


class ProblemRow(Row):
    table = "notes_problems"
    line: int
    message: str


class NoteRow(Row):
    table = "notes_records"
    id: str
    data: str  # its `Record` as JSON


class EntityRow(Row):
    table = "notes_entities"
    key: str
    data: str


class AnchorRow(Row):
    table = "notes_anchors"
    form: str  # as in `Anchor`, or "commit" for a file of a commit with trailers
    target: str
    detail: str
    time: str  # when the path was known to be right


class LinkRow(Row):
    table = "notes_links"
    relation: str  # links, supersedes or reverts
    id: str
    target: str
    valid_from: str | None
    recorded_at: str | None


class RenameRow(Row):
    table = "notes_renames"
    old: str
    new: str
    time: str
    folder: bool


class SymbolsRow(Row):
    table = "notes_symbols"
    stamp: str
    data: str
