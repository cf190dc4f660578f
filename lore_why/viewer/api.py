"""The routes under /api/v1. Each turns parameters into one query; docs/viewer.md lists them."""

from collections.abc import Callable

from lore_why.browse import (
    decisions,
    diff,
    graph,
    overview,
    source,
    story,
    tracked,
    treemap,
)
from lore_why.errors import LoreError
from lore_why.queries.status import status
from lore_why.store.workspace import Workspace
from lore_why.text import iso_time
from lore_why.viewer.parameters import Parameters

_MOST_STEPS = 100
Handler = Callable[[Workspace, Parameters], object]


class ChangedError(LoreError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has changed on the disk; ask for its lines again.", "invalid")


def _unless_changed(handler: Handler) -> Handler:
    """A line's number means something only in the version that the page has listed."""

    def checked(workspace: Workspace, given: Parameters) -> object:
        stamp, path = given.optional("stamp"), given.text("file")
        if stamp and source.has_changed(workspace, path, stamp):
            raise ChangedError(path)
        return handler(workspace, given)

    return checked


def _files(workspace: Workspace, given: Parameters) -> object:
    words, page = given.optional("q") or "", given.page(200, 2000)
    return tracked.list_files(workspace, given.folder(), words, given.until(), *page)


def _file(workspace: Workspace, given: Parameters) -> object:
    path, rev, page = given.text("file"), given.optional("rev"), given.page(500, 5000)
    if given.flag("last") and not rev:
        return source.last_page(workspace, path, given.until(), *page)
    return source.file_page(workspace, path, rev, given.until(), *page)


def _blame(workspace: Workspace, given: Parameters) -> object:
    first = given.number("first", 1, 1)
    last = given.number("last", None, first) if given.optional("last") else None
    return source.gutter(workspace, given.text("file"), given.optional("rev"), first, last)


def _graph(workspace: Workspace, given: Parameters) -> object:
    via = given.optional("via")
    path = [] if via is None else via.split("\n")[-_MOST_STEPS:]
    return graph.graph(workspace, given.optional("focus"), given.until(), path)


def _map(workspace: Workspace, given: Parameters) -> object:
    folder, limit = given.folder() or "", given.limit(600, 5000)
    return treemap.treemap(workspace, folder, given.until(), limit)


def _why(workspace: Workspace, given: Parameters) -> object:
    path, line, rev = given.text("file"), given.number("line", None, 1), given.optional("rev")
    return source.line_why(
        workspace, path, line, rev, weak=given.flag("include_weak"), rows=given.flag("rows")
    )


def _notes(workspace: Workspace, given: Parameters) -> object:
    kind = given.optional("kind") or None
    return decisions.decisions(workspace, kind, given.until(), *given.page(50, 500))


def _search(workspace: Workspace, given: Parameters) -> object:
    from lore_why.search.ask import ask
    from lore_why.search.presenting import with_successors

    until = given.until()
    as_of = None if until is None else iso_time(until)
    question, limit = given.text("q"), given.limit(12, 50)
    if not given.flag("all_notes"):
        return ask(workspace, question, as_of=as_of, limit=limit)
    found = ask(
        workspace,
        question,
        as_of=as_of,
        limit=limit,
        drafts=True,
        archived=True,
        include_superseded=True,
    )
    if any(result.note and result.note.superseded_by for result in found.results):
        found.results = with_successors(found.results, decisions.notes_at(workspace, until))
    return found


ROUTES: dict[str, Handler] = {
    "overview": lambda w, _: overview.overview(w),
    "status": lambda w, _: status(w),
    "story": lambda w, p: story.story(w, p.until(), *p.page(20, 200)),
    "session": lambda w, p: story.session_chapter(w, p.text("id")),
    "turns": lambda w, p: story.session_turns(w, p.text("id"), *p.page(10, 100)),
    "writing": lambda w, p: story.turns_writing(w, p.text("id"), p.text("file")),
    "commit": lambda w, p: story.commit_detail(w, p.text("sha")),
    "diff": lambda w, p: diff.commit_diff(w, p.text("sha"), *p.page(400, 5000)),
    "files": _files,
    "file": _unless_changed(_file),
    "blame": _blame,
    "deliberate": lambda w, p: source.deliberate_lines(w, p.text("file"), p.optional("rev")),
    "why": _unless_changed(_why),
    "graph": _graph,
    "map": _map,
    "notes": _notes,
    "note": lambda w, p: decisions.note_detail(w, p.text("id"), p.until()),
    "search": _search,
}
