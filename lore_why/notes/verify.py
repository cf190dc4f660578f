"""Finds anchors and links that lead nowhere, and where they should lead."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath

from rapidfuzz import fuzz, process

from lore_why.git.worktree import files_containing, sparse_files
from lore_why.notes import note_files
from lore_why.notes.anchors import ENTITY_PREFIX, Anchor, entity_key, glob_matches, parse
from lore_why.notes.edit import apply_rewrites, leads_back, writing
from lore_why.notes.model import Entity, Note, Rewrite
from lore_why.notes.query import get_note, list_entities, list_notes, problems
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import exists, present_name
from lore_why.notes.worktree_symbols import spellings, symbols_of, worktree_files
from lore_why.store.workspace import Workspace

_LEAST_LIKENESS = 70
_MOST_FILES_SEARCHED = 200


@dataclass(frozen=True)
class Finding:
    type: str  # anchor, link or file
    file: str
    line: int
    id: str | None  # of the note
    target: str | None  # the anchor or the link, as written
    message: str
    suggestion: str | None = None
    renamed: bool = False  # git recorded the move, so the suggestion is no guess


@dataclass(frozen=True)
class Verification:
    notes: int  # how many were checked
    entities: int
    findings: list[Finding]


@dataclass(frozen=True)
class _Fault:
    message: str
    suggestion: str | None = None
    renamed: bool = False


def verify(workspace: Workspace, note_id: str | None = None) -> Verification:
    """Check one note, or all that hold. Old notes and trailers may well speak of code long gone."""
    checker = _Checker(workspace)
    if note_id:
        return Verification(1, 0, list(checker.note(get_note(workspace, note_id))))
    unreadable = problems(workspace)
    findings = [Finding("file", x.file, x.line, None, None, x.message) for x in unreadable]
    notes = [x for x in checker.notes if x.file and x.status in ("active", "draft")]
    findings += [finding for note in notes for finding in checker.note(note)]
    findings += [finding for entity in checker.entities for finding in checker.entity(entity)]
    findings += checker.circles()
    return Verification(len(notes), len(checker.entities), findings)


def follow_renames(workspace: Workspace, note_id: str | None = None) -> list[Rewrite]:
    """Write down the renames that git recorded. A guess is never applied."""
    with writing(workspace):
        rewrites = [
            Rewrite(x.file, x.target, x.suggestion)
            for x in verify(workspace, note_id).findings
            if x.renamed and x.target and x.suggestion
        ]
        apply_rewrites(workspace, rewrites)
    return rewrites


class _Checker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.tables = refreshed(workspace)
        self._defined_elsewhere = cache(self._find_definition)

    @cached_property
    def notes(self) -> list[Note]:
        return list_notes(self.workspace, statuses=None)

    @cached_property
    def notes_by_id(self) -> dict[str, Note]:
        return {note.id: note for note in self.notes}

    @cached_property
    def entities(self) -> list[Entity]:
        return list_entities(self.workspace)

    @cached_property
    def files(self) -> list[str]:
        """With those that a sparse checkout leaves out, which are absent but not gone."""
        return worktree_files(self.workspace) + sparse_files(self.workspace.repo)

    def note(self, note: Note) -> Iterator[Finding]:
        if not note.file:
            return
        for text in note.anchors:
            if fault := self._anchor(text, note.updated_at or note.recorded_at or ""):
                yield self._finding("anchor", note.file, note.id, text, fault)
        for target in note.links:
            if fault := self._link(note, target):
                yield self._finding("link", note.file, note.id, target, fault)
        for target in note.supersedes:
            if fault := self._predecessor(note, target):
                yield self._finding("link", note.file, note.id, target, fault)

    def entity(self, entity: Entity) -> Iterator[Finding]:
        for text in entity.anchors:
            if fault := self._anchor(text, ""):
                yield self._finding("anchor", entity.file, None, text, fault)

    def circles(self) -> Iterator[Finding]:
        """Two branches can each supersede the other's note, and then neither holds."""
        earlier = {note.id: note.supersedes for note in self.notes}
        for note in self.notes:
            if note.file and leads_back(note.id, earlier):
                fault = _Fault("it supersedes this note in turn, so that neither holds")
                yield self._finding("link", note.file, note.id, note.supersedes[0], fault)

    def _finding(
        self, type_: str, file: str, note_id: str | None, target: str, fault: _Fault
    ) -> Finding:
        key = "anchors" if type_ == "anchor" else "supersedes"
        line = note_files.read(self.workspace, file).line_with(target, key)
        return Finding(type_, file, line, note_id, target, **vars(fault))

    def _link(self, note: Note, target: str) -> _Fault | None:
        if other := self.notes_by_id.get(target):
            hidden = other.private and not note.private
            return _Fault("that note is private; accept it, or drop the link") if hidden else None
        return _Fault("no such note", _meant(target, self.notes))

    def _predecessor(self, note: Note, target: str) -> _Fault | None:
        """One that was deleted does no harm. One that is misspelled still holds."""
        if target in self.notes_by_id:
            return None
        meant = _meant(target, [x for x in self.notes if x.status == "active" and x.id != note.id])
        return _Fault("no note has this id, so none is superseded", meant) if meant else None

    def _anchor(self, text: str, since: str) -> _Fault | None:
        anchor = parse(text)
        if anchor.form == "entity":
            names = {entity_key(x.name): ENTITY_PREFIX + x.name for x in self.entities}
            if anchor.target in names:
                return None
            return _Fault("no such entity", names.get(_closest(anchor.target, [*names]) or ""))
        if anchor.target.split("/")[0] == "..":
            return _Fault("outside the repository")
        place = present_name(self.tables, anchor.target, since)
        if place != anchor.target and self._exists(place):
            return self._moved(anchor, place, text)
        if anchor.form == "glob":
            files = (file for file in self.files if file.startswith(anchor.target))
            matches = any(glob_matches(anchor.detail, file) for file in files)
            return None if matches else _Fault("matches no file")
        if anchor.form == "symbol":
            return self._symbol(anchor.target, anchor.detail)
        if self._exists(anchor.target):
            return None
        return _Fault("no such file or folder", self._namesake(anchor.target))

    def _exists(self, path: str) -> bool:
        return exists(self.tables, path) or any(f"{x}/".startswith(f"{path}/") for x in self.files)

    def _moved(self, anchor: Anchor, place: str, text: str) -> _Fault:
        if anchor.form == "symbol":
            moved = _Fault("its file was renamed", f"{place}::{anchor.detail}", True)
            return self._symbol(place, anchor.detail) or moved
        rest = anchor.detail[len(anchor.target) :] or ("/" if text.endswith("/") else "")
        return _Fault("renamed", place + rest, True)

    def _symbol(self, path: str, name: str) -> _Fault | None:
        if not self._exists(path):
            return _Fault("no such file", self._defined_elsewhere(name))
        symbols = symbols_of(self.tables, path)
        if symbols is None or any(name in spellings(symbol.name) for symbol in symbols):
            return None
        names = [symbol.name for symbol in symbols]
        # The same method of a class that has been renamed, or else a name much like it.
        same = [other for other in names if spellings(other)[-1] == spellings(name)[-1]]
        near = same[0] if len(same) == 1 else _closest(name, names)
        return _Fault(
            "no such symbol", self._defined_elsewhere(name) or (near and f"{path}::{near}")
        )

    def _find_definition(self, name: str) -> str | None:
        mentions = files_containing(self.workspace.repo, spellings(name)[-1])
        places = {
            f"{path}::{symbol.name}"
            for path in mentions[:_MOST_FILES_SEARCHED]
            for symbol in symbols_of(self.tables, path) or ()
            if name in spellings(symbol.name)
        }
        return places.pop() if len(places) == 1 else None

    def _namesake(self, path: str) -> str | None:
        """For a move that git has not been told of, or a slip of the keyboard."""
        name = PurePosixPath(path).name
        same = [file for file in self.files if file.rpartition("/")[2] == name]
        return same[0] if len(same) == 1 else _closest(path, same or self.files, 90)


def _meant(target: str, notes: list[Note]) -> str | None:
    named = (x.id for x in notes if x.id.startswith(target) or target in (x.file or ""))
    return next(named, None) or _closest(target, [x.id for x in notes])


def _closest(text: str, choices: list[str], least: int = _LEAST_LIKENESS) -> str | None:
    found = process.extractOne(text, choices, scorer=fuzz.ratio, score_cutoff=least)
    return found[0] if found else None
