"""Works out which notes hold at a moment, and which were superseded, reverted or have ended.

A superseded note's file is never touched, so two branches can both supersede it and still merge.
Its status is worked out here, from the notes that name it.
"""

from __future__ import annotations

import time
from collections import defaultdict

from lore_why.text import iso_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from lore_why.notes.rows import LinkRow, Record
    from lore_why.notes.tables import NoteTables

_KIND_ORDER = {"constraint": 0, "rejected-approach": 1, "decision": 2}
_SHORTEST_SHA = 7


def read_records(
    tables: NoteTables,
    origins: Collection[str] | None = None,
    *,
    as_of: str | None = None,
    known_at: str | None = None,
) -> list[Record]:
    """Newest first. `as_of` is the time of the facts, and `known_at` that of the knowledge."""
    records = tables.records(origins)
    if known_at:
        records = [x for x in records if (x["recorded_at"] or "") <= known_at]
    if then := as_of or known_at:
        records = [x for x in records if (x["valid_from"] or "") <= then]
    if not records:
        return []
    moment = then or iso_time(time.time())
    reverted = _reverted(_links(tables, "reverts", known_at), then)
    successions = {
        name: [row for row in rows if row.origin not in reverted]
        for name, rows in _links(tables, "supersedes", known_at).items()
    }
    for record in records:
        if record["commit"] in reverted:
            record.update(status="archived", valid_until=reverted[record["commit"]])
        _settle(record, _successors(record, successions), moment, past=bool(then))
    return sorted(records, key=lambda x: x["valid_from"] or "", reverse=True)


def by_importance(records: list[Record]) -> list[Record]:
    """Constraints first; then notes before trailers, and reviewed ones before the rest."""
    return sorted(
        records, key=lambda x: (_KIND_ORDER[x["kind"]], bool(x["commit"]), not x["reviewed"])
    )


def is_upcoming(valid_from: str | None, recorded_at: str | None) -> bool:
    """Whether a note was written ahead of its day. One from a fast clock is not."""
    start = valid_from or ""
    return start > (recorded_at or "") and start > iso_time(time.time())


def _links(tables: NoteTables, relation: str, known_at: str | None) -> dict[str, list[LinkRow]]:
    """By their target."""
    links = defaultdict(list)
    for row in tables.links(relation):
        if not known_at or (row.recorded_at or "") <= known_at:
            links[row.target].append(row)
    return links


def _reverted(reverts: dict[str, list[LinkRow]], then: str | None) -> dict[str, str]:
    """When each commit was undone, by a revert that has not been undone in turn."""
    ends: dict[str, str] = {}

    def end_of(commit: str) -> str:
        if commit not in ends:
            ends[commit] = ""
            standing = (x.valid_from or "" for x in reverts.get(commit, ()) if not end_of(x.origin))
            ends[commit] = min((x for x in standing if not then or x <= then), default="")
        return ends[commit]

    return {commit: end for commit in reverts if (end := end_of(commit))}


def _successors(record: Record, successions: dict[str, list[LinkRow]]) -> list[LinkRow]:
    names = [record["id"], *record["lore_ids"]]
    if successions and (sha := record["commit"]):
        names += [sha[:length] for length in range(_SHORTEST_SHA, len(sha) + 1)]
    origin = record["commit"] or record["file"]
    return [row for name in names for row in successions.get(name, ()) if row.origin != origin]


def _settle(record: Record, successors: list[LinkRow], moment: str, *, past: bool) -> None:
    ends = [(row.valid_from or "", "superseded") for row in successors]
    closed = record["status"] in ("superseded", "archived")
    if record["valid_until"]:
        ends.append((record["valid_until"], record["status"] if closed else "archived"))
    if not ends:
        return
    end, status = min(ends, key=lambda pair: pair[0])
    record["superseded_by"] = sorted({row.id for row in successors})
    record["valid_until"] = end or None
    if end <= moment:
        record["status"] = record["status"] if closed else status
    elif past and closed:
        record["status"] = "active"
