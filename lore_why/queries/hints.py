"""Where in a file a reader should be told of a constraint, or of lines there on purpose."""

from collections.abc import Iterator
from dataclasses import dataclass

from lore_why import files
from lore_why.config import user_config_file
from lore_why.git.stamps import head_stamp
from lore_why.notes import folders
from lore_why.notes.binding import origins_for
from lore_why.notes.model import Note
from lore_why.notes.query import notes_for
from lore_why.notes.refresh import refreshed
from lore_why.notes.renamed_paths import former_names
from lore_why.notes.worktree_symbols import spellings, symbols_of
from lore_why.queries.deliberate.marks import unmuted_marks
from lore_why.queries.line_map.spans import map_lines
from lore_why.queries.tracing import SourceFile, Trace
from lore_why.store.policy import REPO_CONFIG
from lore_why.store.purposes import MUTES_FILE
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges, shorten

_QUOTE = 200


@dataclass(slots=True)
class Hint:
    line: int
    kind: str  # "constraint" or "deliberate"
    text: str


def hints_in(workspace: Workspace, file: SourceFile) -> list[Hint]:
    """One for each stretch of deliberate lines, and one where each constraint begins to hold."""
    traces = map_lines(workspace, file, range(1, len(file.lines) + 1))
    hints = [
        Hint(line, "constraint", f"Constraint: {note.title}")
        for note, line in _constraints(workspace, file.path, traces)
    ]
    for mark in unmuted_marks(workspace, file, traces):
        text = f"On purpose: {mark.cause}. “{shorten(mark.quotes[0].text, _QUOTE)}”"
        stretches = line_ranges([(line, line) for line in mark.lines])
        hints += [Hint(first, "deliberate", text) for first, _ in stretches]
    return sorted(hints, key=lambda hint: hint.line)


def hints_stamp(workspace: Workspace) -> object:
    """Changes with all that hints rest on, but for the file itself and what scans find."""
    settings = user_config_file(), workspace.root / REPO_CONFIG
    rules = [files.stamp(x) for x in (*settings, workspace.private_folder / MUTES_FILE)]
    return head_stamp(workspace.repo), folders.listing(workspace), rules


def _constraints(
    workspace: Workspace, path: str, traces: list[Trace]
) -> Iterator[tuple[Note, int]]:
    """A trailer holds for its commit's lines, as in `why`. A note holds for a symbol or a file."""
    first_lines = {x.spot.sha: x.line for x in reversed(traces) if x.spot.sha}
    notes = [x for x in notes_for(workspace, path, None, first_lines) if x.kind == "constraint"]
    yield from ((note, first_lines[note.commit]) for note in notes if note.commit)
    if not (written := [note for note in notes if not note.commit]):
        return

    tables = refreshed(workspace)
    everywhere = origins_for(tables, path, (0, 0), [])
    yield from ((note, 1) for note in written if note.file in everywhere)
    if not (of_symbols := [note for note in written if note.file not in everywhere]):
        return
    names = [path, *(old.path for old in former_names(tables, path))]
    named = {anchor.detail for anchor in tables.anchors_on(names)}
    told: dict[str, int] = {}  # up to which line, so that a class's is not repeated at its methods
    for symbol in sorted(symbols_of(tables, path) or [], key=lambda x: x.first):
        if named.isdisjoint(spellings(symbol.name)):
            continue
        here = origins_for(tables, path, (symbol.first, symbol.first), [])
        for note in (x for x in of_symbols if x.file in here and told.get(x.id, 0) < symbol.first):
            told[note.id] = symbol.last
            yield note, symbol.first
