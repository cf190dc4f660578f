"""The pages of a note, and of what an anchor names."""

from rich.text import Text

from lore_why.errors import LoreError
from lore_why.notes.anchors import glob_matches, parse
from lore_why.notes.entities import get_entity
from lore_why.notes.formats import LINK
from lore_why.notes.model import Note
from lore_why.notes.query import get_note, list_notes
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import present_name
from lore_why.notes.worktree_symbols import list_symbols, spellings, worktree_files
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time
from lore_why.tui import look
from lore_why.tui.page import Page, Target

_MOST_FILES = 500


def note_page(workspace: Workspace, note_id: str) -> Page:
    note = get_note(workspace, note_id)
    page = Page(f"Note {note.id}")
    state = note.status + ("" if note.reviewed else ", private and unreviewed")
    since = f" · since {local_time(note.valid_from)}" if note.valid_from else ""
    until = f" · until {local_time(note.valid_until)}" if note.valid_until else ""
    byline = look.text(f" · {state} · {note.source}{since}{until}", look.MUTED)
    page.add(look.title_of(note, "bold"), look.line(look.kind_of(note), byline))
    for name in note.superseded_by:
        _link_note(workspace, page, "replaced by", name)
    if note.body:
        page.add(_body(workspace, page, note))
    for relation, names in (("replaces", note.supersedes), ("linked from", note.backlinks)):
        for name in names:
            _link_note(workspace, page, relation, name)
    facts = [
        ("Anchors", _anchors(page, note.anchors)),
        ("Quote", look.prose(note.quote or "")),
        ("File", look.text(note.file or "", look.MUTED)),
    ]
    page.add(look.sheet(row for row in facts if row[1]))
    if note.commit:
        page.link_commit(note.commit, f"has it as a {note.trailer} trailer")
    if note.session_id:
        page.link("session", note.session_id, Target("turn", note.session_id))
    return page


def _link_note(workspace: Workspace, page: Page, relation: str, name: str) -> Note | None:
    try:
        other = get_note(workspace, name)
    except LoreError:
        return None
    page.link_note(other, relation)
    return other


def _body(workspace: Workspace, page: Page, note: Note) -> Text:
    body = look.prose(note.body)
    for found in LINK.finditer(body.plain):
        other = _link_note(workspace, page, "links to", found[1])
        body.stylize(page.link_note(other) if other else f"strike {look.RED}", *found.span())
    return body


def _anchors(page: Page, anchors: list[str]) -> Text:
    lines = [look.text(anchor) for anchor in anchors[:_MOST_FILES]]
    for shown, anchor in zip(lines, anchors, strict=False):
        shown.stylize(page.link("anchor", anchor, Target("anchor", anchor)))
    return Text("\n").join(lines)


def follow_anchor(workspace: Workspace, text: str) -> Page | Target:
    """A file or a symbol is a place in the code. Any other anchor is a list of them."""
    anchor = parse(text)
    if anchor.form == "entity":
        return _entity_page(workspace, text)
    path = present_name(refreshed(workspace), anchor.target)
    path = workspace.relative_path(path, workspace.root)
    if anchor.form == "symbol":
        symbols = list_symbols(workspace, path)
        exact = [x for x in symbols if x.name == anchor.detail]
        found = exact or [x for x in symbols if anchor.detail in spellings(x.name)]
        if not found:
            raise LoreError(
                f"{path} no longer defines {anchor.detail}; see `lore verify`.", "not-found"
            )
        return Target("file", path, found[0].first)
    if anchor.form == "glob":
        files = [x for x in worktree_files(workspace) if glob_matches(anchor.detail, x)]
    elif (workspace.root / path).is_dir():
        files = [x for x in worktree_files(workspace) if not path or x.startswith(f"{path}/")]
    else:
        return Target("file", path)
    page = Page(text)
    shown = f"; the first {_MOST_FILES} are listed" if files[_MOST_FILES:] else ""
    page.add(look.text(text, "bold"), look.text(count(len(files), "file") + shown, look.MUTED))
    for file in files[:_MOST_FILES]:
        page.link("file", file, Target("file", file))
    return page


def _entity_page(workspace: Workspace, name: str) -> Page:
    entity = get_entity(workspace, name)
    page = Page("Entity")
    page.add(look.text(entity.name, "bold"), look.prose(entity.description))
    if entity.anchors:
        page.add(look.sheet([("Code", _anchors(page, entity.anchors))]))
    for note in list_notes(workspace, entity=entity.name):
        page.link_note(note)
    return page
