"""Writes notes. Anchors are spelled from the root, or absolute, and all text is redacted."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from lore_why.errors import LoreError
from lore_why.notes import folders, formats, note_files
from lore_why.notes.anchors import parse, renamed
from lore_why.notes.cleaning import clean_anchors, clean_line, clean_text
from lore_why.notes.dates import now, read_moment
from lore_why.notes.duplicates import is_duplicate, is_similar
from lore_why.notes.frontmatter import Document, Value
from lore_why.notes.model import KINDS, STATUSES, Note, Rewrite, Saved
from lore_why.notes.query import get_note, list_notes
from lore_why.notes.refresh import refreshed
from lore_why.notes.tables import NoteTables
from lore_why.store.sessions import whole_id
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace


@contextmanager
def writing(workspace: Workspace) -> Iterator[NoteTables]:
    """One writer at a time. The index is the lock, since it may be all that is writable."""
    tables = refreshed(workspace)
    with transaction(tables.db):
        yield tables


def add_note(
    workspace: Workspace,
    *,
    kind: str,
    title: str,
    body: str = "",
    anchors: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    status: str = "active",
    source: str = "human",
    session_id: str | None = None,
    message: str | None = None,
    quote: str | None = None,
    valid_from: str | None = None,
    private: bool = False,
    force: bool = False,
) -> Saved:
    """Record a note, unless one says it already and `force` is off.

    A distilled note is always private. One that supersedes others, and has no anchors of its own,
    takes theirs.
    """
    with writing(workspace):
        replaced = [get_note(workspace, name) for name in supersedes]
        inherited = list(dict.fromkeys(anchor for old in replaced for anchor in old.anchors))
        recorded = now()
        note = Note(
            id=os.urandom(4).hex(),
            kind=formats.choose("kind", kind, KINDS),
            title=clean_line(workspace, title, "title"),
            body=clean_text(workspace, body).strip("\n").rstrip(),
            status=formats.choose("status", status, STATUSES),
            anchors=clean_anchors(workspace, anchors) or inherited,
            source=formats.choose("source", source, formats.WRITTEN_SOURCES),
            session_id=session_id and whole_id(workspace.db, clean_text(workspace, session_id)),
            message=message and clean_text(workspace, message),
            quote=quote and clean_text(workspace, quote),
            valid_from=read_moment(valid_from) if valid_from else recorded,
            recorded_at=recorded,
            supersedes=list(dict.fromkeys(old.id for old in replaced)),
        )
        note = replace(note, private=private or note.source == "distilled")
        rivals = _rivals(workspace, note)
        twin = next((old for old in rivals if _makes_needless(old, note)), None)
        if twin and not force:
            return Saved(twin, True, [f"Note {twin.id} says this already, so none was added."])
        folder = folders.private_notes(workspace).as_posix() if note.private else folders.NOTES
        file = f"{folder}/{formats.file_stem(note.title) or 'note'}-{note.id}.md"
        saved = _save(workspace, file, formats.note_document(note), new=True)
        similar = [old for old in rivals if is_similar(note, old)][:3]
        hints = [f"Note {old.id} is similar: {old.title}" for old in similar]
        return replace(saved, warnings=saved.warnings + hints)


def _rivals(workspace: Workspace, note: Note) -> list[Note]:
    current = list_notes(workspace, statuses=("active", "draft"), kind=note.kind)
    return [old for old in current if old.file and old.id not in note.supersedes]


def _makes_needless(old: Note, new: Note) -> bool:
    """A draft or a private note cannot stand in for one that binds the whole team."""
    reaches_as_far = (new.private or not old.private) and old.status in ("active", new.status)
    return reaches_as_far and set(new.supersedes) <= set(old.supersedes) and is_duplicate(new, old)


def update_note(
    workspace: Workspace,
    note_id: str,
    *,
    kind: str | None = None,
    title: str | None = None,
    body: str | None = None,
    status: str | None = None,
    anchors: Sequence[str] | None = None,
    add_anchors: Sequence[str] = (),
    remove_anchors: Sequence[str] = (),
    supersedes: Sequence[str] | None = None,
    valid_from: str | None = None,
    valid_until: str | None = None,
) -> Saved:
    """Change what is given, and leave the rest of the file as it was typed."""
    with writing(workspace):
        note, file = writable_note(workspace, note_id)
        document = note_files.read(workspace, file)
        before = document.to_bytes()
        values: dict[str, Value] = {}
        if kind is not None:
            values["kind"] = formats.choose("kind", kind, KINDS)
        if title is not None:
            values["title"] = clean_line(workspace, title, "title")
        if status is not None:
            values |= _status_values(note, formats.choose("status", status, STATUSES))
        if anchors is not None or add_anchors or remove_anchors:
            values["anchors"] = changed_anchors(
                workspace, note.anchors, anchors, add_anchors, remove_anchors
            )
        if supersedes is not None:
            values["supersedes"] = _predecessors(workspace, note, supersedes)
        moments = {"valid_from": valid_from, "valid_until": valid_until}
        values |= {key: day and read_moment(day) for key, day in moments.items() if day is not None}
        for key, value in values.items():
            document.set(key, value)
        if body is not None:
            document.set_body(clean_text(workspace, body))
        if document.to_bytes() == before:
            return Saved(note)
        document.set("updated_at", now())
        return _save(workspace, file, document)


def _status_values(note: Note, status: str) -> dict[str, Value]:
    if status in ("superseded", "archived"):
        return {"status": status, "valid_until": min(note.valid_until or now(), now())}
    if note.status == "superseded" and note.superseded_by:
        raise LoreError(
            f"Note {note.id} is superseded by {note.superseded_by[0]}; run "
            f"`lore note update {note.superseded_by[0]} --supersedes ''` to bring it back.",
            "refused",
        )
    ended = note.status in ("superseded", "archived")
    return {"status": status, "valid_until": None} if ended else {"status": status}


def changed_anchors(
    workspace: Workspace,
    present: list[str],
    anchors: Sequence[str] | None,
    add: Sequence[str],
    remove: Sequence[str],
) -> list[str]:
    wanted = present if anchors is None else clean_anchors(workspace, anchors)
    kept = {parse(text): text for text in [*clean_anchors(workspace, add), *wanted]}
    order = dict.fromkeys([*map(parse, wanted), *kept])
    for text in clean_anchors(workspace, remove):
        if kept.pop(parse(text), None) is None:
            raise LoreError(
                f"{text} is not among its anchors ({', '.join(wanted) or 'none'}).", "not-found"
            )
    return [kept[anchor] for anchor in order if anchor in kept]


def _predecessors(workspace: Workspace, note: Note, names: Iterable[str]) -> list[str]:
    ids = list(dict.fromkeys(get_note(workspace, name).id for name in names))
    earlier = {x.id: x.supersedes for x in list_notes(workspace, statuses=None)}
    if leads_back(note.id, {**earlier, note.id: ids}):
        raise LoreError(
            f"Note {note.id} would come to supersede itself; name an older note.", "invalid"
        )
    return ids


def leads_back(start: str, supersedes: dict[str, list[str]]) -> bool:
    reached = list(supersedes[start])
    for name in reached:  # grows as it is read
        reached += [older for older in supersedes.get(name, ()) if older not in reached]
    return start in reached


def replace_file(workspace: Workspace, file: str, before: bytes, after: bytes) -> Saved:
    """Save what came back from an editor, unless the file has changed meanwhile."""
    with writing(workspace):
        if note_files.read_bytes(workspace, file) != before:
            raise LoreError(f"{file} was changed while you edited it.", "refused")
        return _save(workspace, file, Document(after))


def accept_note(workspace: Workspace, note_id: str) -> Saved:
    """Make a note active and, if it is private, move it to where git will commit it."""
    with writing(workspace):
        note, file = writable_note(workspace, note_id)
        if note.status == "draft":
            note = update_note(workspace, file, status="active").note
        if not note.private:
            return Saved(note)
        target = f"{folders.NOTES}/{PurePath(file).name}"
        if os.path.lexists(workspace.root / target):
            raise LoreError(f"{target} exists already; rename or delete it first.", "refused")
        saved = _save(workspace, target, note_files.read(workspace, file), new=True)
        note_files.remove(workspace, file)
        return saved


def accept_notes(workspace: Workspace, names: Sequence[str] | None) -> list[Saved]:
    """None stands for every private note but the drafts. One wrong name stops them all."""
    if names is None:
        settled = ("active", "superseded", "archived")
        names = [note.id for note in list_notes(workspace, statuses=settled, private=True)]
    ids = dict.fromkeys(writable_note(workspace, name)[0].id for name in names)
    return [accept_note(workspace, note_id) for note_id in ids]


def delete_note(workspace: Workspace, note_id: str) -> Saved:
    with writing(workspace):
        note, file = writable_note(workspace, note_id)
        note_files.remove(workspace, file)
        active = {x.id for x in list_notes(workspace)}
    warnings = [f"Note {name} holds again." for name in note.supersedes if name in active]
    referring = dict.fromkeys([*note.backlinks, *note.superseded_by])
    warnings += [f"Note {name} still refers to {note.id}." for name in referring]
    return Saved(note, warnings=warnings)


def forget_session(workspace: Workspace, session_id: str) -> list[Note]:
    """Remove the private notes made from a session, and return them. Accepted ones stay."""
    with writing(workspace) as tables:
        notes = list_notes(workspace, statuses=None, private=True)
        notes = [x for x in notes if whole_id(workspace.db, x.session_id or "") == session_id]
        for file in filter(None, (note.file for note in notes)):
            note_files.remove(workspace, file)
        if notes:
            tables.clear()  # every worktree has a copy
    return notes


def rename_anchor(
    workspace: Workspace, old: str, new: str, *, dry_run: bool = False
) -> list[Rewrite]:
    """Rewrite an anchor, and those inside it, in every note and entity."""
    if not (old.strip() and new.strip()):
        raise LoreError("An anchor cannot be empty; name the old one and the new one.", "invalid")
    [old], [new] = clean_anchors(workspace, [old]), clean_anchors(workspace, [new])
    with writing(workspace) as tables:
        written = [x for x in (*tables.entities(), *tables.records()) if x["file"]]
        rewrites = [
            Rewrite(fields["file"], text, result)
            for fields in sorted(written, key=lambda fields: fields["file"])
            for text in fields["anchors"]
            if (result := renamed(text, old, new)) != text
        ]
        if not dry_run:
            apply_rewrites(workspace, rewrites)
    return rewrites


def apply_rewrites(workspace: Workspace, rewrites: list[Rewrite]) -> None:
    for file in dict.fromkeys(rewrite.file for rewrite in rewrites):
        new = {rewrite.old: rewrite.new for rewrite in rewrites if rewrite.file == file}
        document = note_files.read(workspace, file)
        anchors = (new.get(text, text) for text in formats.anchors_of(document))
        document.set("anchors", list(dict.fromkeys(anchors)))
        if not file.startswith(folders.ENTITIES):
            document.set("updated_at", now())  # earlier renames of the new path are not its own
        note_files.write(workspace, file, document)


def writable_note(workspace: Workspace, note_id: str) -> tuple[Note, str]:
    note = get_note(workspace, note_id)
    if note.file is None:
        raise LoreError(
            f"Note {note.id} is a trailer of a commit and cannot change; replace it with "
            f"`lore note --supersedes {note.id}`.",
            "refused",
        )
    return note, note.file


def _save(workspace: Workspace, file: str, document: Document, *, new: bool = False) -> Saved:
    # Also what was typed by hand. In a private note, an unconfirmed rule must only hide.
    rules = workspace.policy.erasing if note_files.is_private(file) else workspace.policy
    document.redact(rules.redactor.text)
    note = formats.read_note(Document(document.to_bytes()), file)
    if note.valid_until and note.valid_until < (note.valid_from or "") <= now():
        raise LoreError(
            "The note would end before it began; correct valid_from or valid_until.", "invalid"
        )
    note_files.write(workspace, file, document)
    warnings = note_files.show_to_git(workspace, file) if new else []
    return Saved(get_note(workspace, file), warnings=warnings)
