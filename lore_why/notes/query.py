"""Reads notes. Paths are spelled from the root, and dates in any way that `dates` reads."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from lore_why.errors import LoreError
from lore_why.notes.anchors import ENTITY_PREFIX, parse
from lore_why.notes.binding import Lines, in_force, origins_for
from lore_why.notes.model import KINDS, SOURCES, STATUSES, Entity, Note, Problem, Stats
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import present_name
from lore_why.notes.rows import Record
from lore_why.notes.standing import read_records
from lore_why.notes.tables import NoteTables
from lore_why.store.workspace import Workspace

_SHORTEST_PREFIX = 4


def list_notes(
    workspace: Workspace,
    *,
    statuses: Collection[str] | None = ("active",),
    kind: str | None = None,
    source: str | None = None,
    path: str | None = None,
    anchor: str | None = None,
    entity: str | None = None,
    session_id: str | None = None,
    private: bool | None = None,
    as_of: str | None = None,
    known_at: str | None = None,
    origins: Collection[str] | None = None,
) -> list[Note]:
    """Newest first; `statuses=None` gives all. With a date, each has the status that it had then.

    `as_of` asks what held on a day, and `known_at` leaves out what was recorded after one.
    `origins` keeps to the notes of these files and commits.
    """
    tables = refreshed(workspace)
    for found in _selections(tables, path, anchor, entity):
        origins = found if origins is None else found.intersection(origins)
    records = read_records(tables, origins, as_of=_end_of(as_of), known_at=_end_of(known_at))
    wanted = {"kind": kind, "source": source, "session_id": session_id, "private": private}
    for key, value in wanted.items():
        if value is not None:
            records = [record for record in records if record[key] == value]
    return as_notes(tables, [x for x in records if statuses is None or x["status"] in statuses])


def notes_for(
    workspace: Workspace,
    path: str,
    lines: Lines | None = None,
    commit: str | Iterable[str] | None = None,
) -> list[Note]:
    """The active notes that bind a file, or `lines=(first, last)` of it; constraints first.

    With `commit`, one full sha or several, the trailers are those of these commits alone.
    """
    tables = refreshed(workspace)
    commits = [commit] if isinstance(commit, str) else commit
    return as_notes(tables, in_force(tables, path, lines, commits))


def get_note(workspace: Workspace, note_id: str) -> Note:
    """By its id, the start of its id, or the name of its file."""
    tables = refreshed(workspace)
    name = note_id.strip().removeprefix("[[").removesuffix("]]").lower()
    known = tables.ids_and_origins()
    found = [(its_id, origin) for its_id, origin in known if its_id == name] or [
        (its_id, origin)
        for its_id, origin in known
        if _names_file(name, origin) or (len(name) >= _SHORTEST_PREFIX and its_id.startswith(name))
    ]
    ids, origins = {its_id for its_id, _ in found}, {origin for _, origin in found}
    records = [record for record in read_records(tables, origins) if record["id"] in ids]
    notes = as_notes(tables, records)
    if len(notes) == 1:
        return notes[0]
    if notes:
        choices = ", ".join(note.file or note.id for note in notes[:4])
        raise LoreError(f"{note_id} fits several notes ({choices}); name one of them.", "ambiguous")
    broken = broken_file(workspace, name)
    raise LoreError(
        str(broken or f"No note has the id {note_id}; see `lore note list --all`."), "not-found"
    )


def list_entities(workspace: Workspace) -> list[Entity]:
    return [Entity(**fields) for fields in refreshed(workspace, renames=False).entities()]


def broken_file(workspace: Workspace, name: str) -> Problem | None:
    """The unreadable file that a note's id or file name refers to."""
    name = name.lower()
    for problem in unreadable(refreshed(workspace, renames=False)):
        if _names_file(name, problem.file) or problem.file.lower().endswith(f"-{name}.md"):
            return problem
    return None


def _names_file(name: str, file: str) -> bool:
    name = name.replace("\\", "/").removesuffix(".md").lstrip("/")
    return f"/{file.lower()}".endswith(f"/{name}.md")


def problems(workspace: Workspace) -> list[Problem]:
    """The files that cannot be read, and those that share an id or a name."""
    tables = refreshed(workspace, renames=False)
    return unreadable(tables) + [
        Problem(file, 1, f"{other} has the same {what}; change one of them.")
        for file, other, what in tables.clashes()
    ]


def stats(workspace: Workspace) -> Stats:
    notes = list_notes(workspace, statuses=None)
    forms = Counter(parse(text).form for note in notes if note.file for text in note.anchors)
    return Stats(
        notes=len(notes),
        by_kind={kind: sum(x.kind == kind for x in notes) for kind in KINDS},
        by_status={status: sum(x.status == status for x in notes) for status in STATUSES},
        by_source={source: sum(x.source == source for x in notes) for source in SOURCES},
        unreviewed=sum(not note.reviewed for note in notes),
        anchors={form: forms[form] for form in ("path", "glob", "symbol", "entity")},
        links=sum(len(note.links) for note in notes),
        entities=len(list_entities(workspace)),
        problems=len(problems(workspace)),
    )


def reindex_notes(workspace: Workspace) -> Stats:
    """Read every file, trailer and rename anew."""
    NoteTables(workspace).clear()
    return stats(workspace)


def fingerprint(workspace: Workspace) -> str:
    """Changes whenever a note or an entity does, or HEAD moves."""
    tables = refreshed(workspace, renames=False)
    return f"{tables.state('files')} {tables.state('trailers_head')}"


def unreadable(tables: NoteTables) -> list[Problem]:
    return [Problem(row.origin, row.line, row.message) for row in tables.problems()]


def _end_of(day: str | None) -> str | None:
    if not day:
        return None
    from lore_why.notes.dates import read_moment

    return read_moment(day, end_of_day=True)


def _selections(
    tables: NoteTables, path: str | None, anchor: str | None, entity: str | None
) -> Iterable[set[str]]:
    if path is not None:
        yield origins_for(tables, path)
    for text in filter(None, (anchor, entity and ENTITY_PREFIX + entity)):
        wanted = parse(text)
        if wanted.form == "path":
            yield origins_for(tables, wanted.target)
        else:
            yield tables.origins_anchored_to(wanted)


def as_notes(tables: NoteTables, records: list[Record]) -> list[Note]:
    if not records:
        return []
    backlinks = defaultdict(list)
    for link in tables.links("links"):
        backlinks[link.target].append(link.id)
    files = _files_of(tables, {record["commit"] for record in records} - {None})
    notes: dict[object, Note] = {}
    for record in records:
        record["backlinks"] = backlinks.get(record["id"], [])
        record["anchors"] = files.get(record["commit"], record["anchors"])
        # A cherry-picked commit repeats its trailers under the same ids, also after a revert.
        key = (record["id"], record["file"])
        if key not in notes or (record["status"] == "active" and notes[key].status != "active"):
            notes[key] = Note(**record)
    return list(notes.values())


def _files_of(tables: NoteTables, commits: set[str]) -> dict[str, list[str]]:
    anchors = tables.anchors_of(list(commits))
    renamed = tables.renamed_among([anchor.target for anchor in anchors])
    files = defaultdict(list)
    for x in anchors:
        path = present_name(tables, x.target, x.time) if x.target in renamed else x.target
        files[x.origin].append(path)
    return files
