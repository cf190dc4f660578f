"""Reads notes. Paths are spelled from the root, and dates in any way that `dates` reads."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable

from lore_why.errors import LoreError
from lore_why.notes.anchors import ENTITY_PREFIX, parse
from lore_why.notes.binding import Lines, in_force, origins_for
from lore_why.notes.cache import Cache, refreshed
from lore_why.notes.model import Note, Problem
from lore_why.notes.moves import present_name
from lore_why.notes.records import Record, read_records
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
    cache = refreshed(workspace)
    for found in _selections(cache, path, anchor, entity):
        origins = found if origins is None else found.intersection(origins)
    records = read_records(cache, origins, as_of=_end_of(as_of), known_at=_end_of(known_at))
    wanted = {"kind": kind, "source": source, "session_id": session_id, "private": private}
    for key, value in wanted.items():
        if value is not None:
            records = [record for record in records if record[key] == value]
    return as_notes(cache, [x for x in records if statuses is None or x["status"] in statuses])


def notes_for(
    workspace: Workspace,
    path: str,
    lines: Lines | None = None,
    commit: str | Iterable[str] | None = None,
) -> list[Note]:
    """The active notes that bind a file, or `lines=(first, last)` of it; constraints first.

    With `commit`, one full sha or several, the trailers are those of these commits alone.
    """
    cache = refreshed(workspace)
    origins = origins_for(cache, path, lines, [commit] if isinstance(commit, str) else commit)
    return as_notes(cache, in_force(read_records(cache, origins)))


def get_note(workspace: Workspace, note_id: str) -> Note:
    """By its id, the start of its id, or the name of its file."""
    cache = refreshed(workspace)
    name = note_id.strip().removeprefix("[[").removesuffix("]]").lower()
    rows = cache.select("SELECT id, origin FROM notes_records WHERE tree = ?1").fetchall()
    found = [row for row in rows if row["id"] == name] or [
        row
        for row in rows
        if names_file(name, row["origin"])
        or (len(name) >= _SHORTEST_PREFIX and row["id"].startswith(name))
    ]
    ids = {row["id"] for row in found}
    records = [x for x in read_records(cache, [row["origin"] for row in found]) if x["id"] in ids]
    notes = as_notes(cache, records)
    if len(notes) == 1:
        return notes[0]
    if notes:
        choices = ", ".join(note.file or note.id for note in notes[:4])
        raise LoreError(f"{note_id} fits several notes ({choices}); name one of them.", "ambiguous")
    broken = broken_file(workspace, name)
    raise LoreError(
        str(broken or f"No note has the id {note_id}; see `lore note list --all`."), "not-found"
    )


def broken_file(workspace: Workspace, name: str) -> Problem | None:
    """The unreadable file that a note's id or file name refers to."""
    name = name.lower()
    for problem in _unreadable(refreshed(workspace, renames=False)):
        if names_file(name, problem.file) or problem.file.lower().endswith(f"-{name}.md"):
            return problem
    return None


def names_file(name: str, file: str) -> bool:
    name = name.replace("\\", "/").removesuffix(".md").lstrip("/")
    return f"/{file.lower()}".endswith(f"/{name}.md")


def problems(workspace: Workspace) -> list[Problem]:
    """The files that cannot be read, and those that share an id or a name."""
    cache = refreshed(workspace, renames=False)
    found = _unreadable(cache)
    for table, column, what in (("records", "id", "id"), ("entities", "key", "name")):
        query = f"""SELECT max(origin), min(origin) FROM notes_{table} WHERE tree = ?1
                    AND instr(origin, '/') GROUP BY {column} HAVING count(*) > 1"""
        for file, other in cache.select(query):
            found.append(Problem(file, 1, f"{other} has the same {what}; change one of them."))
    return found


def fingerprint(workspace: Workspace) -> str:
    """Changes whenever a note or an entity does, or HEAD moves."""
    from hashlib import sha256

    cache = refreshed(workspace, renames=False)
    return sha256((cache.state("files") + cache.state("trailers:head")).encode()).hexdigest()[:32]


def _unreadable(cache: Cache) -> list[Problem]:
    query = "SELECT origin, line, message FROM notes_problems WHERE tree = ?1 ORDER BY 1, 2"
    return [Problem(*row) for row in cache.select(query)]


def _end_of(day: str | None) -> str | None:
    if not day:
        return None
    from lore_why.notes.dates import read_moment

    return read_moment(day, end_of_day=True)


def _selections(
    cache: Cache, path: str | None, anchor: str | None, entity: str | None
) -> Iterable[set[str]]:
    if path is not None:
        yield origins_for(cache, path)
    for text in filter(None, (anchor, entity and ENTITY_PREFIX + entity)):
        form, target, detail = parse(text)
        if form == "path":
            yield origins_for(cache, target)
        else:  # a class stands for its methods too
            query = """SELECT origin FROM notes_anchors WHERE tree = ?1 AND form = ?2
                       AND target = ?3 AND instr(detail || '.', ?4 || '.') = 1"""
            yield {row[0] for row in cache.select(query, form, target, detail)}


def as_notes(cache: Cache, records: list[Record]) -> list[Note]:
    if not records:
        return []
    backlinks = defaultdict(list)
    query = "SELECT id, target FROM notes_links WHERE tree = ?1 AND relation = 'links' ORDER BY id"
    for source, target in cache.select(query):
        backlinks[target].append(source)
    files = _files_of(cache, {record["commit"] for record in records} - {None})
    notes: dict[object, Note] = {}
    for record in records:
        record["backlinks"] = backlinks.get(record["id"], [])
        record["anchors"] = files.get(record["commit"], record["anchors"])
        # A cherry-picked commit repeats its trailers under the same ids, also after a revert.
        key = (record["id"], record["file"])
        if key not in notes or record["status"] == "active" != notes[key].status:
            notes[key] = Note(**record)
    return list(notes.values())


def _files_of(cache: Cache, commits: set[str]) -> dict[str, list[str]]:
    query = """SELECT origin, target, time,
                      EXISTS (SELECT 1 FROM notes_moves WHERE tree = ?1 AND old = target)
               FROM notes_anchors WHERE tree = ?1 AND origin IN (SELECT value FROM json_each(?2))"""
    files = defaultdict(list)
    for commit, path, time, moved in cache.select(query, json.dumps(list(commits))):
        files[commit].append(present_name(cache, path, time) if moved else path)
    return files
