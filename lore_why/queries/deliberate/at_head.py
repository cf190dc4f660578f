"""The deliberate lines of HEAD, kept ready for hooks. As a program, it takes a repository."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path
from typing import Any

from lore_why.errors import LoreError
from lore_why.git.objects import Blobs
from lore_why.programs import start_unattended
from lore_why.queries.deliberate.marks import Marker
from lore_why.queries.deliberate.places import fingerprints, marks_stamp
from lore_why.queries.line_map.filling import note_filled, unless_under_way
from lore_why.queries.line_map.spans import MappedFile, map_tree, traces_of
from lore_why.queries.tracing import SourceFile, Trace, source_file
from lore_why.store.mutes import load_mutes
from lore_why.store.purposes import marked_file, put_marked_files
from lore_why.store.sessions import session_row
from lore_why.store.tables import keep_unless_changed, outside_changes
from lore_why.store.workspace import Workspace

LOCK = "deliberate.lock"
_WANTED_SECONDS, SPARE_SECONDS = 2.0, 0.05


def files_of(
    workspace: Workspace, revision: str, path: str = ""
) -> Iterator[tuple[SourceFile, MappedFile]]:
    with Blobs(workspace.repo) as blobs:
        for name, mapped in map_tree(workspace, revision, path).items():
            with suppress(LoreError):  # binary after all
                content = blobs.read(f"{revision}:{name}") or b""
                if len((file := source_file(name, revision, content)).lines) == mapped.lines:
                    yield file, mapped


def marks_for_hook(
    workspace: Workspace, path: str, is_wanted: Callable[[str], bool], now: float
) -> tuple[list[dict[str, Any]], bool]:
    """A file's marks, at least for the lines that are wanted, and whether that is all of them."""
    stamp, before = marks_stamp(workspace), outside_changes(workspace.db)
    head, marker = workspace.repo.commit_id(), Marker(workspace, now)
    marks: list[dict[str, Any]] = []
    for file, mapped in files_of(workspace, head, path) if head else ():
        traces = list(traces_of(mapped.spans))
        wanted = [x for x in traces if is_wanted(file.lines[x.line - 1])]
        marker.marks(file, wanted, time.monotonic() + _WANTED_SECONDS)
        marks = _with_places(marker, file, traces, time.monotonic() + SPARE_SECONDS)
    if marker.is_complete:
        _keep(workspace, stamp, before, {path: ("", marks)})
    return marks, marker.is_complete


def mark_head(workspace: Workspace) -> None:
    """A file is looked at again only if its lines or their sessions have changed."""
    db, tree, head = workspace.db, workspace.repo.worktree_name, workspace.repo.commit_id()
    stamp, marker, mutes = (
        marks_stamp(workspace),
        Marker(workspace),
        load_mutes(workspace.private_folder),
    )
    if not head:
        return
    for file, mapped in files_of(workspace, head):
        before = outside_changes(db)
        sessions = sorted({span.writer.session_id for span in mapped.spans if span.writer})
        parts = mapped.spans, [session_row(db, x) for x in sessions], sorted(mutes)
        basis = blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
        _, earlier, marks = marked_file(db, tree, file.path)
        if earlier != basis:
            marks = _with_places(marker, file, traces_of(mapped.spans), math.inf)
        _keep(workspace, stamp, before, {file.path: (basis, marks)})
    note_filled(workspace, head)


def start_marking(root: Path) -> None:
    start_unattended("lore_why.queries.deliberate.at_head", str(root))


def mark_unless_under_way(root: str) -> None:
    unless_under_way(root, LOCK, mark_head)


def _with_places(
    marker: Marker, file: SourceFile, traces: Iterable[Trace], deadline: float
) -> list[dict[str, Any]]:
    marks, prints = marker.marks(file, traces, deadline, exact=True), fingerprints(file.lines)
    places = ([[n, *prints[n - 1 : n + 2]] for n in mark.lines] for mark in marks)
    return [
        asdict(mark) | {"places": x}
        for mark, x in zip(marks, places, strict=True)
        if not mark.muted
    ]


def _keep(
    workspace: Workspace, stamp: str, before: int, files: dict[str, tuple[str, object]]
) -> None:
    db, tree = workspace.db, workspace.repo.worktree_name
    keep_unless_changed(db, before, lambda: put_marked_files(db, tree, stamp, files))


if __name__ == "__main__":
    mark_unless_under_way(sys.argv[1])
