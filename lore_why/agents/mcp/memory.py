"""The tools that read and write notes and entities."""

import os
from typing import Annotated, Literal

from pydantic import AliasChoices, Field

from lore_why.agents.mcp import markdown
from lore_why.agents.mcp.answer import Quoted, Reply
from lore_why.agents.mcp.tool import Day, Kind, Names, Tool, anchor_inside, anchors_inside, inside
from lore_why.errors import LoreError
from lore_why.notes import edit, entities, note_files, query
from lore_why.notes.model import Saved
from lore_why.notes.verify import verify
from lore_why.queries.freshness import can_scan
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

Status = Literal["draft", "active", "superseded", "archived"]
Anchors = Annotated[
    Names | None,
    Field(
        validation_alias=AliasChoices("files", "anchors"),
        description="Its anchors: files, folders, globs, FILE::Class.method or entity:Name.",
    ),
]


def _saved(workspace: Workspace, saved: Saved, verb: str) -> Reply:
    note, warnings = saved.note, list(saved.warnings)
    if note.status in ("active", "draft") and not saved.duplicate:
        for finding in verify(workspace, note.file).findings:
            hint = f"; did you mean {finding.suggestion}?" if finding.suggestion else ""
            warnings.append(f"{finding.target or finding.file}: {finding.message}{hint}")
    summary = f"{verb} {note.kind} `{note.id}` ({note.status}) in {note.file}."
    return Reply({**vars(note), "duplicate": saved.duplicate}, summary, warnings=warnings)


class AddNote(Tool):
    """Record a decision, a constraint or a rejected approach that later work must know of and
    that the code does not show. It becomes a Markdown file to commit. Not for progress reports."""

    tool_name = "lore_note"
    writes = True

    kind: Kind
    title: str = Field(description="The point, in one line.")
    body: str = Field("", description="The reasons, in Markdown; [[ID]] links a note.")
    files: Anchors = None
    supersedes: Names | None = Field(None, description="Ids of the notes that this replaces.")
    status: Literal["active", "draft"] = "active"
    source: Literal["agent", "human"] = Field("agent", description="human if the user dictated it.")
    session: str | None = Field(None, description="The id of the session that it came from.")
    valid_from: Day = None
    private: bool = Field(False, description="Keep it out of git until the user accepts it.")
    force: bool = Field(False, description="Add it even if another note says the same.")

    def answer(self, workspace: Workspace) -> Reply:
        if self.private and not can_scan(workspace):
            raise LoreError(
                "Private notes lie in the archive, which is read-only for this server.", "refused"
            )
        saved = edit.add_note(
            workspace,
            anchors=anchors_inside(workspace, self.files),
            supersedes=self.supersedes or (),
            session_id=self.session,
            **self.model_dump(
                include={"kind", "title", "body", "status", "source", "valid_from", "private"}
            ),
            force=self.force,
        )
        return _saved(workspace, saved, "Already recorded:" if saved.duplicate else "Recorded")


class UpdateNote(Tool):
    """Correct parts of a note, or retire it with status archived. When a decision itself has
    changed, call lore_note with supersedes instead, which keeps the history."""

    tool_name = "lore_update_note"
    writes = overwrites = True

    id: str
    kind: Kind | None = None
    title: str | None = None
    body: str | None = None
    status: Status | None = None
    files: Anchors = None
    add_anchors: Names | None = None
    remove_anchors: Names | None = None
    supersedes: Names | None = None
    valid_from: Day = None
    valid_until: Day = None

    def answer(self, workspace: Workspace) -> Reply:
        changes = self.model_dump(exclude_none=True, exclude={"id", *Tool.model_fields})
        if not changes:
            raise LoreError(
                "Name something to change, such as title, body, status or files.", "invalid"
            )
        for name in changes.keys() & {"files", "add_anchors", "remove_anchors"}:
            changes[name.replace("files", "anchors")] = anchors_inside(workspace, changes.pop(name))
        return _saved(workspace, edit.update_note(workspace, self.id, **changes), "Updated")


class GetNotes(Tool):
    """The active constraints, decisions and rejected approaches: those that bind a file or
    folder, an anchor or an entity, or all. Call it before you edit a file. With id, one in full."""

    tool_name = "lore_get_notes"

    file: str | None = Field(None, description="A file or folder.")
    anchor: str | None = Field(None, description="Such as FILE::Class.method.")
    entity: str | None = None
    id: str | None = None
    kind: Kind | None = None
    status: Literal[Status, "all"] = "active"
    source: Literal["human", "agent", "distilled", "trailer"] | None = None
    as_of: Day = None
    known_at: Day = None
    limit: int | None = Field(None, ge=1)

    def answer(self, workspace: Workspace) -> Reply:
        if self.id:
            note = query.get_note(workspace, self.id)
            block = Quoted(note.file or f"commit {note.commit}", markdown.whole_note(note))
            return Reply({"notes": [note]}, f"Note `{note.id}`.", [block])
        path = inside(workspace, self.file) if self.file else None
        notes = query.list_notes(
            workspace,
            statuses=None if self.status == "all" else (self.status,),
            path=path,
            anchor=self.anchor and anchor_inside(workspace, self.anchor),
            **self.model_dump(include={"kind", "source", "entity", "as_of", "known_at"}),
        )
        notes.sort(key=lambda note: note.kind != "constraint")  # the last to be left out
        which = "note" if self.status == "all" else f"{self.status} note"
        summary = f"{count(len(notes), which)}." if notes else f"No {which}s found."
        if path and not os.path.lexists(workspace.root / path):
            summary += f" {path} does not exist; check the path, unless the file is new."
        notes, problems = notes[: self.limit], [str(x) for x in query.problems(workspace)]
        return Reply({"notes": notes}, summary, [markdown.notes_block(notes, "notes")], problems)


class RenameAnchor(Tool):
    """After moving or renaming a file, folder, class or function, point its notes at the new
    name. Anchors inside it follow."""

    tool_name = "lore_rename_anchor"
    writes = overwrites = True

    old: str
    new: str
    dry_run: bool = Field(False, description="Only show what would change.")

    def answer(self, workspace: Workspace) -> Reply:
        old, new = anchors_inside(workspace, [self.old, self.new])
        changes = edit.rename_anchor(workspace, old, new, dry_run=self.dry_run)
        verb = "Would rewrite" if self.dry_run else "Rewrote"
        summary = f"{verb} {count(len(changes), 'anchor')}."
        return Reply(
            {"changes": changes, "dry_run": self.dry_run},
            summary if changes else f"Nothing is anchored to {old}.",
            [Quoted("notes and entities", [f"- {x.file}: {x.old} -> {x.new}" for x in changes])],
        )


class CreateEntity(Tool):
    """Name a concept of the domain, such as Invoice. Notes anchored to entity:NAME then bind all
    of its code. Look at lore_list_entities first."""

    tool_name = "lore_create_entity"
    writes = True

    name: str
    description: str = Field("", description="What the name means here.")
    files: Anchors = None

    def answer(self, workspace: Workspace) -> Reply:
        code = anchors_inside(workspace, self.files)
        entity = entities.create_entity(workspace, self.name, self.description, code)
        summary = f"Created {entity.file}; anchor notes to it as `entity:{entity.name}`."
        return Reply(entity, summary, warnings=note_files.show_to_git(workspace, entity.file))


class ListEntities(Tool):
    """The named concepts of the domain, with their meaning and their code."""

    tool_name = "lore_list_entities"

    def answer(self, workspace: Workspace) -> Reply:
        found = query.list_entities(workspace)
        entries = [
            f"- **{x.name}** {shorten(x.description, 300)}"
            + (f" (on {markdown.some(x.anchors, 5)})" if x.anchors else "")
            for x in found
        ]
        summary = "" if found else "No entities yet; lore_create_entity adds one."
        problems = [str(problem) for problem in query.problems(workspace)]
        return Reply({"entities": found}, summary, [Quoted("entities", entries)], problems)
