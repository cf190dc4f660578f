"""What the first screen lists: the notes and the files, or the results of a search."""

from rich.table import Table
from rich.text import Text

from lore_why.browse.tracked import Listed, list_files
from lore_why.notes.model import KINDS, STATUSES, Note
from lore_why.notes.query import list_notes, problems
from lore_why.queries.freshness import ensure_current
from lore_why.queries.places import read_place
from lore_why.search.ask import Result, ask
from lore_why.store.workspace import Workspace
from lore_why.text import local_time, shorten
from lore_why.tui import look
from lore_why.tui.page import Target

_NOTES, _RESULTS = 15, 30
_FILES, _FILES_IN_A_SEARCH = 100, 5
_ORDER = ("constraint", *KINDS)

Item = tuple[Table | Text, Target | None]  # a heading or a hint leads nowhere


def overview(workspace: Workspace) -> list[Item]:
    ensure_current(workspace)
    notes = list_notes(workspace, statuses=None)
    ranks = {status: rank for rank, status in enumerate(("active", *STATUSES))}
    notes.sort(key=lambda x: (x.status != "active" and ranks[x.status], _ORDER.index(x.kind)))
    items = [_heading(f"Notes · {len(notes):,}"), *map(_note, notes)]
    if not notes:
        items.append(_hint("None yet. `lore note create` records one."))
    items += [_hint(str(problem)) for problem in problems(workspace)]
    files = list_files(workspace, None, "", None, 0, _FILES).items
    if files:
        items += [_heading("Files · by lines that agents wrote", gap=True), *map(_file, files)]
    return items


def search(workspace: Workspace, words: str) -> list[Item]:
    place = read_place(words)
    found = list_files(workspace, None, place.file if place else words, None, 0, _FILES).items
    found.sort(key=lambda file: not f"/{file.path}".endswith(f"/{place.file if place else words}"))
    files = [_file(file, place.first if place else 0) for file in found[:_FILES_IN_A_SEARCH]]
    notes = ask(
        workspace, words, types=["note"], drafts=True, include_superseded=True, limit=_NOTES
    )
    past = ask(workspace, words, types=["conversation", "commit"], limit=_RESULTS)
    sections = [
        ("Notes", [*map(_result, notes.results)]),
        ("Conversations and commits", [*map(_result, past.results)]),
    ]
    names_a_file = place or any(mark in words for mark in "./")
    sections.insert(0 if names_a_file else 1, ("Files", files))
    items: list[Item] = []
    for title, section in sections:
        items += [_heading(title, gap=bool(items)), *section] if section else []
    return items or [_hint("Nothing found. Try other words, or part of a file's name.")]


def _heading(words: str, *, gap: bool = False) -> Item:
    return look.text("\n" * gap + words, f"bold {look.BLUE}"), None


def _hint(words: str) -> Item:
    return look.text(words, look.PLAIN), None


def _row(label: Text, *lines: Text) -> Table:
    for line in lines:
        line.no_wrap, line.overflow = True, "ellipsis"
    return look.sheet((label if line is lines[0] else "", line) for line in lines)


def _note(note: Note) -> Item:
    state = [note.status] * (note.status != "active") + ["unreviewed"] * (not note.reviewed)
    facts = look.text(" · ".join([*state, *note.anchors[:3]]) or "no anchor", look.MUTED)
    return _row(look.kind_of(note), look.title_of(note), facts), Target("note", note.id)


def _file(file: Listed, line: int = 0) -> Item:
    size = look.text(f"{file.written:>10,}" if file.written else "", look.MUTED)
    name = look.text(f"{file.path}:{line}" if line else file.path)
    return _row(size, name), Target("file", file.path, line)


def _result(result: Result) -> Item:
    if result.note:
        return _note(result.note)
    facts = (result.date and local_time(result.date), result.gone and "code gone", result.excerpt)
    detail = look.text(shorten(" · ".join(x for x in facts if x), 200), look.MUTED)
    if result.type == "commit":
        label, target = look.text("commit", look.ORANGE), Target("commit", result.id)
    else:
        label, target = (
            look.text("session", look.PURPLE),
            Target("turn", result.id, result.turn or 0),
        )
    return _row(label, look.text(result.title), detail), target
