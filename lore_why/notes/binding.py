"""Finds the notes that bind a file. Hooks use this, so it imports little."""

from __future__ import annotations

from lore_why.notes.anchors import glob_matches, with_parents
from lore_why.notes.renamed_paths import FormerName, exists, former_names, present_name
from lore_why.notes.standing import by_importance, is_upcoming, read_records
from lore_why.notes.tables import NoteTables, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from lore_why.notes.rows import AnchorRow, Record

Lines = tuple[int, int]  # the first and the last, as the worktree numbers them


def in_force(
    tables: NoteTables,
    path: str | None = None,
    lines: Lines | None = None,
    commits: Iterable[str] | None = None,
) -> list[Record]:
    """The active notes by importance. Of a trailer that many commits repeat, the newest."""
    origins = None if path is None else origins_for(tables, path, lines, commits)
    distinct: dict[object, Record] = {}
    for x in read_records(tables, origins):
        has_begun = x["commit"] or not is_upcoming(x["valid_from"], x["recorded_at"])
        if x["status"] == "active" and has_begun:
            distinct.setdefault((x["file"], x["kind"], x["title"], x["body"]), x)
    return by_importance(list(distinct.values()))


def origins_for(
    tables: NoteTables, path: str, lines: Lines | None = None, commits: Iterable[str] | None = None
) -> set[str]:
    """The files and commits whose notes bind `path` or, if it is a folder, anything in it."""
    path = storable(path).strip("/")
    anchors = _anchors_on(tables, path)
    if tables.renamed_among([path]) and exists(tables, path):
        anchors = [x for x in anchors if not _left_with_its_file(tables, x, path)]
    for name in former_names(tables, path):
        anchors += [x for x in _anchors_on(tables, name.path) if _came_along(tables, x, name, path)]
    if (tables.workspace.root / path).is_dir():
        anchors += tables.anchors_inside(path)
    if commits is not None:
        anchors = [x for x in anchors if x.form != "commit"]
    if lines and any(x.form == "symbol" for x in anchors):
        from lore_why.notes.worktree_symbols import names_at

        if (names := names_at(tables, path, lines)) is not None:
            anchors = [x for x in anchors if x.form != "symbol" or x.detail in names]
    origins = {x.origin for x in anchors}
    return origins | tables.origins_anchored_to_entities(origins) | set(commits or ())


def _anchors_on(tables: NoteTables, path: str) -> list[AnchorRow]:
    return [anchor for anchor in tables.anchors_on(with_parents(path)) if _covers(anchor, path)]


def _covers(anchor: AnchorRow, path: str) -> bool:
    """`anchor` is on `path`, or on a folder around it."""
    if anchor.form == "glob":
        return glob_matches(anchor.detail, path)
    return anchor.form == "path" or anchor.target == path


def _left_with_its_file(tables: NoteTables, anchor: AnchorRow, path: str) -> bool:
    """A trailer goes with its file, and is not handed to another that takes the name."""
    return anchor.form == "commit" and present_name(tables, path, anchor.time) != path


def _came_along(tables: NoteTables, anchor: AnchorRow, name: FormerName, path: str) -> bool:
    """Whether an anchor on a former name holds for the file under its present one."""
    if anchor.form == "glob" or anchor.target != name.path:
        return not exists(tables, anchor.target)  # a file that leaves a folder leaves its rules
    if name.inferred and not (tables.workspace.root / path).is_dir():
        return False
    return present_name(tables, name.path, anchor.time) == path
