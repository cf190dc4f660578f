"""Sessions, commits, files and notes as a graph that stays small.

The largest sessions and files keep a node of their own. The other sessions are grouped by
period, the other files by folder, and many commits by session. Any node can be the focus, which
narrows the graph to it and so opens the groups. A group is what was left over in the graph that
showed it, so it is opened with the focuses that led there.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from lore_why.browse.contributions import (
    Contributions,
    all_contributions,
    contributions_as_of,
    seconds,
)
from lore_why.browse.decisions import notes_at
from lore_why.browse.tracked import revision_at
from lore_why.errors import LoreError
from lore_why.notes.anchors import parse
from lore_why.notes.model import Note
from lore_why.queries.freshness import ensure_complete
from lore_why.store.attributions import Contribution
from lore_why.store.workspace import Workspace
from lore_why.text import is_within, iso_time

_SESSIONS, _PERIODS, _COMMITS, _FILES, _FOLDERS, _NOTES = 20, 5, 40, 22, 8, 16
_FILES_OF_A_FOLDER = 60
_MAIN_LINKS = 2


@dataclass(slots=True)
class GraphNode:
    id: str  # "kind:key"
    kind: str  # session, commit, file or note; or a group: period, commits or folder
    label: str
    lines: int = 0
    members: int = 1
    date: str | None = None
    status: str | None = None  # of a note


@dataclass(slots=True)
class GraphLink:
    source: str
    target: str
    lines: int
    main: bool  # among the heaviest of one of its ends; the rest are for a closer look


@dataclass(slots=True)
class Graph:
    focus: GraphNode | None
    nodes: list[GraphNode]
    links: list[GraphLink]
    sessions: int
    commits: int
    files: int
    notes: int


def graph(
    workspace: Workspace, focus: str | None, until: int | None, via: Sequence[str] = ()
) -> Graph:
    """`via` has the earlier focuses, with "" for none."""
    ensure_complete(workspace, workspace.repo.commit_id())
    revision, notes = revision_at(workspace, until), notes_at(workspace, until)
    written = contributions_as_of(workspace, revision) if revision else all_contributions(workspace)
    shares = [s for s in written.shares if until is None or written.commits[s.sha].time <= until]
    centre, drawing = None, None
    for step in (*via, focus):
        if step:
            centre, belongs = _focus(written, notes, step)
            if drawing and step in drawing.nodes and centre.kind in ("folder", "period"):
                belongs = partial(drawing.puts_in, step)
            shares = list(filter(belongs, shares))
            centre.lines = sum(share.lines for share in shares)
        drawing = _Drawing(written, shares, centre)
    assert drawing
    linked = [note for note in notes if not focus or drawing.ties(note) or _id(note) == focus]
    linked.sort(key=lambda note: (_id(note) != focus, note.status != "active"))
    drawing.add_notes(linked[:_NOTES])
    return Graph(
        focus=centre,
        nodes=list(drawing.nodes.values()),
        links=drawing.links(),
        sessions=len({share.session_id for share in shares}),
        commits=len({share.sha for share in shares}),
        files=len({share.path for share in shares}),
        notes=len(linked),
    )


def _focus(
    written: Contributions, notes: list[Note], focus: str
) -> tuple[GraphNode, Callable[[Contribution], bool]]:
    kind, _, key = focus.partition(":")
    if kind == "session" and key in written.sessions:
        return GraphNode(focus, kind, written.sessions[key].title), lambda s: s.session_id == key
    if kind == "commit" and key in written.commits:
        return GraphNode(focus, kind, written.commits[key].subject), lambda s: s.sha == key
    if kind == "file":
        return GraphNode(focus, kind, key), lambda s: s.path == key
    if kind == "folder":
        return GraphNode(focus, kind, key), lambda s: is_within(s.path, key)
    first, _, last = key.partition("-")
    if kind == "period" and all(x.isdecimal() and len(x) < 12 for x in (first, last)):
        span = range(int(first), int(last) + 1)
        inside = {x for x, session in written.sessions.items() if seconds(session.started) in span}
        return GraphNode(focus, kind, key), lambda s: s.session_id in inside
    if note := next((note for note in notes if _id(note) == focus), None):
        places = _places(note)
        return GraphNode(focus, kind, note.title), lambda s: any(
            is_within(s.path, x) for x in places
        )
    raise LoreError(f"Nothing in the graph is called {focus}; leave the focus out.", "not-found")


class _Drawing:
    def __init__(
        self, written: Contributions, shares: list[Contribution], centre: GraphNode | None
    ) -> None:
        self.nodes: dict[str, GraphNode] = {}
        self._weights = Counter[tuple[str, str]]()
        self._fixed: set[tuple[str, str]] = set()
        self._sessions = self._group_sessions(written, _ranked((s.session_id, s) for s in shares))
        most = _FILES_OF_A_FOLDER if centre and centre.kind == "folder" else _FILES
        self._files = self._group_files(_ranked((s.path, s) for s in shares), most)
        # A session's group of commits opens to that session, where they must stand alone.
        crowded = len({share.sha for share in shares}) > _COMMITS and len(self._sessions) > 1
        members = defaultdict(set)
        for share in shares:
            members[self._sessions[share.session_id]].add(share.sha)
        for share in shares:
            session, file = self._sessions[share.session_id], self._files[share.path]
            grouped = crowded and len(members[session]) > 1
            commit = f"commits:{session}" if grouped else f"commit:{share.sha}"
            if commit not in self.nodes:
                entry = written.commits[share.sha]
                self.nodes[commit] = (
                    GraphNode(commit, "commits", "", members=len(members[session]))
                    if grouped
                    else GraphNode(commit, "commit", entry.subject, date=iso_time(entry.time))
                )
            self._fixed.add((session, commit))
            self._weights[session, commit] += share.lines
            self._weights[commit, file] += share.lines
            for name in (session, commit, file):
                self.nodes[name].lines += share.lines
        if centre and centre.kind in ("session", "commit", "file"):
            self.nodes.setdefault(centre.id, centre)

    def puts_in(self, group: str, share: Contribution) -> bool:
        return group in (self._files[share.path], self._sessions[share.session_id])

    def ties(self, note: Note) -> set[str]:
        found = {self._sessions.get(note.session_id or ""), f"commit:{note.commit}"}
        for place in _places(note):
            found.add(f"file:{place}")
            inside = (node for path, node in self._files.items() if is_within(path, place))
            found.add(self._files.get(place) or next(inside, None))
        return {name for name in found if name and name in self.nodes}

    def add_notes(self, notes: list[Note]) -> None:
        for note in notes:
            name, date = _id(note), note.valid_from
            self.nodes[name] = GraphNode(name, "note", note.title, date=date, status=note.status)
        for note in notes:
            others = {f"note:{other}" for other in (*note.superseded_by, *note.links)}
            for name in sorted(self.ties(note) | others & self.nodes.keys()):
                self._weights[_id(note), name] = 0
                self._fixed.add((_id(note), name))

    def links(self) -> list[GraphLink]:
        links, seen = [], Counter[str]()
        for (source, target), lines in self._weights.most_common():
            main = (source, target) in self._fixed
            if not main:
                main = seen[source] < _MAIN_LINKS or not seen[target]
                seen.update((source, target))
            links.append(GraphLink(source, target, lines, main))
        return links

    def _group_sessions(self, written: Contributions, ranked: list[str]) -> dict[str, str]:
        alone = ranked if len(ranked) <= _SESSIONS + _PERIODS else ranked[:_SESSIONS]
        names = {session_id: f"session:{session_id}" for session_id in alone}
        for session_id, name in names.items():
            session = written.sessions[session_id]
            self.nodes[name] = GraphNode(name, "session", session.title, date=session.started)
        rest = sorted((seconds(written.sessions[x].started), x) for x in ranked[len(alone) :])
        size = -(-len(rest) // _PERIODS) or 1
        for start in range(0, len(rest), size):
            period = rest[start : start + size]
            key = f"{period[0][0]}-{period[-1][0]}"
            name = f"period:{key}"
            self.nodes[name] = GraphNode(name, "period", key, members=len(period))
            names.update((session_id, name) for _, session_id in period)
        return names

    def _group_files(self, ranked: list[str], most: int) -> dict[str, str]:
        alone = ranked if len(ranked) <= most + _FOLDERS else ranked[:most]
        names = {path: f"file:{path}" for path in alone}
        self.nodes.update((name, GraphNode(name, "file", path)) for path, name in names.items())
        homes = {path: _parent(path) for path in ranked[len(alone) :]}
        while len(sizes := Counter(homes.values())) > _FOLDERS:
            # The deepest of the smaller folders join their parents.
            small = [folder for folder, _ in sizes.most_common()[_FOLDERS - 1 :] if folder]
            depth = max(folder.count("/") for folder in small)
            merged = {folder for folder in small if folder.count("/") == depth}
            homes = {path: _parent(x) if x in merged else x for path, x in homes.items()}
        for folder, size in sizes.items():
            name = f"folder:{folder}"
            self.nodes[name] = GraphNode(name, "folder", folder, members=size)
        return names | {path: f"folder:{folder}" for path, folder in homes.items()}


def _ranked(shares: Iterable[tuple[str, Contribution]]) -> list[str]:
    lines = Counter[str]()
    for key, share in shares:
        lines[key] += share.lines
    return [key for key, _ in lines.most_common()]


def _id(note: Note) -> str:
    return f"note:{note.id}"


def _places(note: Note) -> list[str]:
    return [anchor.target for anchor in map(parse, note.anchors) if anchor.form != "entity"]


def _parent(path: str) -> str:
    return path.rpartition("/")[0]
