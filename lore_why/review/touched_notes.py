"""The notes that a change touches.

They are read from the base, so a change cannot get past a note by editing or deleting it.
"""

from collections.abc import Iterator

from lore_why.notes.at_commit import Memory, memories_at
from lore_why.notes.model import Note, Problem
from lore_why.notes.query import list_entities, list_notes
from lore_why.review.bound_files import BoundFiles
from lore_why.review.commit_range import ChangedFile, Range
from lore_why.review.model import HeadLine, TouchedNote
from lore_why.store.workspace import Workspace

_KIND_ORDER = ("constraint", "rejected-approach", "decision")


def touched_notes(
    workspace: Workspace,
    span: Range,
    files: list[ChangedFile],
    disturbed: dict[str, dict[str, int]],
    *,
    committed_only: bool,
) -> tuple[list[TouchedNote], list[Problem]]:
    """`disturbed` names, for each file, the commits whose lines the change disturbs."""
    memories = _Memories(workspace, span, committed_only)
    bound = BoundFiles(workspace, span, files)
    found: dict[object, TouchedNote] = {}
    for note, memory, change in memories.in_force():
        hits = [(anchor, file) for anchor in memory.code_of(note) for file in bound.of(anchor)]
        near = [hit for hit in hits if note.commit in disturbed.get(hit[1].path, ())]
        names = (
            f"{file.path}::{anchor.detail}" if anchor.form == "symbol" else file.path
            for anchor, file in near or hits
        )
        if hits or change not in (None, "added"):
            distant = bool(note.commit and not near and not change)
            if note.commit:
                lines = {file.path: disturbed[file.path][note.commit] for _, file in near}
            else:
                lines = {file.path: bound.first_line(anchor, file) for anchor, file in hits}
            touched = TouchedNote(
                **vars(note),
                touched=sorted(set(names)),
                change=change,
                same_file_only=distant,
                at=[HeadLine(*x) for x in sorted(lines.items())],
            )
            # Many commits may repeat one trailer.
            key = (note.kind, note.title, note.body) if note.commit else (note.id, note.file)
            found[key] = min(found.get(key, touched), touched, key=_importance)
    problems = dict.fromkeys([*memories.base.problems, *memories.head.problems])
    return sorted(found.values(), key=_importance), list(problems)


def _importance(note: TouchedNote) -> tuple[int, bool, bool, bool]:
    untouched = note.change in (None, "added")
    return _KIND_ORDER.index(note.kind), untouched, note.same_file_only, bool(note.commit)


class _Memories:
    def __init__(self, workspace: Workspace, span: Range, committed_only: bool) -> None:
        at = memories_at(workspace, span.merge_base, span.base, span.head)
        self.fork, self.base, self.head = at[span.merge_base], at[span.base], at[span.head]
        here = ([], []) if committed_only else (list_notes(workspace), list_entities(workspace))
        self.here = Memory(*here, [])

    def in_force(self) -> Iterator[tuple[Note, Memory, str | None]]:
        """Each with the memory that it is from, and what the range does to it."""
        before, after = _by_id(self.fork), _by_id(self.head)
        for note in self.base.notes:
            if note.status == "active":
                yield note, self.base, self._change(before.get(note.id), after.get(note.id))
        seen = {x.id for x in (*self.base.notes, *self.fork.notes) if x.status == "active"}
        for memory, change in ((self.head, "added"), (self.here, None)):
            # The range's own trailers describe it, and are shown with their commits.
            for note in memory.notes:
                if note.status == "active" and not note.commit and note.id not in seen:
                    seen.add(note.id)
                    yield note, memory, change

    def _change(self, old: Note | None, new: Note | None) -> str | None:
        if old is None or old.status != "active":
            return None  # the base gained it after the range began
        if new is None:
            return "deleted"
        if new.status != "active":
            return "retired"
        return "edited" if _meaning(old, self.fork) != _meaning(new, self.head) else None


def _by_id(memory: Memory) -> dict[str, Note]:
    """Where files share an id, an active one stands for them."""
    return {
        x.id: x for x in sorted(memory.notes, key=lambda x: (x.status == "active", x.file or ""))
    }


def _meaning(note: Note, memory: Memory) -> object:
    code = None if note.commit else set(memory.code_of(note))
    return note.kind, note.title, note.body, note.valid_until, code
