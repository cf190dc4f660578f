"""Finds the notes that bind a file. Hooks use this, so it imports little."""

from __future__ import annotations

import json

from lore_why.notes.anchors import glob_matches, with_parents
from lore_why.notes.cache import storable
from lore_why.notes.moves import FormerName, exists, former_names, present_name, was_renamed
from lore_why.notes.records import Record, by_importance, is_upcoming

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Row

    from lore_why.notes.cache import Cache

Lines = tuple[int, int]  # the first and the last, as the worktree numbers them


def in_force(records: list[Record]) -> list[Record]:
    """The active ones by importance. Of a trailer that many commits repeat, the newest."""
    distinct: dict[object, Record] = {}
    for x in records:
        if x["status"] == "active" and (x["commit"] or _has_begun(x)):
            distinct.setdefault((x["file"], x["kind"], x["title"], x["body"]), x)
    return by_importance(list(distinct.values()))


def _has_begun(record: Record) -> bool:
    return not is_upcoming(record["valid_from"], record["recorded_at"])


def origins_for(
    cache: Cache, path: str, lines: Lines | None = None, commits: Iterable[str] | None = None
) -> set[str]:
    """The files and commits whose notes bind `path` or, if it is a folder, anything in it."""
    path = storable(path).strip("/")
    rows = _anchors_on(cache, path)
    if was_renamed(cache, path) and exists(cache, path):
        rows = [row for row in rows if not _left(cache, row, path)]
    for name in former_names(cache, path):
        rows += [row for row in _anchors_on(cache, name.path) if _came(cache, row, name, path)]
    if (cache.workspace.root / path).is_dir():
        inside = "SELECT * FROM notes_anchors WHERE tree = ?1 AND instr(target, ?2) = 1"
        found = cache.select(inside, f"{path}/" if path else "")
        rows += [row for row in found if row["form"] != "entity" or not path]
    if commits is not None:
        rows = [row for row in rows if row["form"] != "commit"]
    if lines and any(row["form"] == "symbol" for row in rows):
        from lore_why.notes.code import names_at

        if (names := names_at(cache, path, lines)) is not None:
            rows = [row for row in rows if row["form"] != "symbol" or row["detail"] in names]
    origins = {row["origin"] for row in rows}
    return origins | _through_entities(cache, origins) | set(commits or ())


def _anchors_on(cache: Cache, path: str) -> list[Row]:
    query = """SELECT * FROM notes_anchors INDEXED BY notes_anchors_by_target WHERE tree = ?1
               AND target IN (SELECT value FROM json_each(?2)) AND form != 'entity'"""
    return [
        row
        for row in cache.select(query, json.dumps(with_parents(path)))
        if (
            glob_matches(row["detail"], path)
            if row["form"] == "glob"
            else row["form"] == "path" or row["target"] == path
        )
    ]


def _left(cache: Cache, row: Row, path: str) -> bool:
    """A trailer goes with its file, and is not handed to another that takes the name."""
    return row["form"] == "commit" and present_name(cache, path, row["time"]) != path


def _came(cache: Cache, row: Row, name: FormerName, path: str) -> bool:
    """Whether an anchor on a former name holds for the file under its present one."""
    if row["form"] == "glob" or row["target"] != name.path:
        return not exists(cache, row["target"])  # a file that leaves a folder leaves its rules
    if name.inferred and not (cache.workspace.root / path).is_dir():
        return False
    return present_name(cache, name.path, row["time"]) == path


def _through_entities(cache: Cache, origins: set[str]) -> set[str]:
    query = """SELECT origin FROM notes_anchors INDEXED BY notes_anchors_by_target
               WHERE tree = ?1 AND form = 'entity' AND target IN (
                   SELECT key FROM notes_entities
                   WHERE tree = ?1 AND origin IN (SELECT value FROM json_each(?2)))"""
    return {row[0] for row in cache.select(query, json.dumps(list(origins)))}
