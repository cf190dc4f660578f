"""The deliberate lines of a file or folder, and what a user can do about one."""

from dataclasses import dataclass

from lore_why.errors import LoreError
from lore_why.git.trees import list_tree
from lore_why.notes.edit import add_note
from lore_why.notes.model import Saved
from lore_why.queries.deliberate.at_head import files_of
from lore_why.queries.deliberate.marks import Deliberate, Marker, mute_of
from lore_why.queries.freshness import ensure_complete
from lore_why.queries.gate import shown_lines
from lore_why.queries.line_map.spans import map_lines, traces_of
from lore_why.queries.tracing import SourceFile, Trace, open_file
from lore_why.scan.run import scan_lock
from lore_why.store.mutes import load_mutes, save_mutes
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_TITLE_CODE = 70


@dataclass(slots=True)
class Listed:
    mark: Deliberate
    text: str  # of its first line


def deliberate_in(workspace: Workspace, path: str) -> list[Listed]:
    """A file is numbered as it is on the disk, and a folder's files as in HEAD."""
    if not (workspace.root / path).is_dir():
        file, traces = _traced(workspace, path)
        return _listed(workspace, file, traces)
    ensure_complete(workspace, head := workspace.repo.commit_id())
    if not head or (path and not list_tree(workspace.repo, head, path, recursive=False)):
        return []
    files, found = list(files_of(workspace, head, path)), []
    for done, (file, mapped) in enumerate(files, 1):
        found += _listed(workspace, file, list(traces_of(mapped.spans)))
        workspace.progress("Weighing lines", done, len(files))
    return found


def mute(workspace: Workspace, path: str, line: int, *, undo: bool = False) -> Listed:
    """With the other lines that have the same reason."""
    file, traces = _traced(workspace, path)
    found = _holding(workspace, file, traces, line)
    names = {mute_of(file, trace) for trace in traces if trace.line in found.mark.lines}
    with scan_lock(workspace):
        mutes = load_mutes(workspace.private_folder)
        save_mutes(workspace.private_folder, mutes - names if undo else mutes | names)
    found.mark.muted = not undo
    return found


def as_note(workspace: Workspace, path: str, line: int, title: str | None) -> Saved:
    """A private constraint, since it quotes a conversation. The warning gives way to it."""
    from lore_why.notes.refresh import refreshed
    from lore_why.notes.worktree_symbols import anchor_around

    found = _holding(workspace, *_traced(workspace, path), line)
    mark = found.mark
    quotes = "\n\n".join(f"> {shorten(quote.text, 1000)}" for quote in mark.quotes)
    saved = add_note(
        workspace,
        kind="constraint",
        title=title or keeping(found.text),
        body=f"{quotes}\n\nIt is there on purpose: {mark.cause}.",
        anchors=[anchor_around(refreshed(workspace), path, line, line)],
        session_id=mark.session_id,
        private=True,
    )
    mute(workspace, path, line)
    return saved


def keeping(code: str) -> str:
    """A constraint's title, for want of a better."""
    return f"Keep `{shorten(code, _TITLE_CODE)}`"


def _traced(workspace: Workspace, path: str) -> tuple[SourceFile, list[Trace]]:
    file = open_file(workspace, path)
    return file, map_lines(workspace, file, range(1, len(file.lines) + 1))


def _listed(workspace: Workspace, file: SourceFile, traces: list[Trace]) -> list[Listed]:
    marks = Marker(workspace).marks(file, traces)
    texts = shown_lines(workspace, file) if marks else []
    return [Listed(mark, texts[mark.lines[0] - 1].strip()) for mark in marks]


def _holding(workspace: Workspace, file: SourceFile, traces: list[Trace], line: int) -> Listed:
    if line > len(file.lines):
        size = count(len(file.lines), "line")
        raise LoreError(f"{file.path} has {size}, so no line {line}.", "not-found")
    for found in _listed(workspace, file, traces):
        if line in found.mark.lines:
            return Listed(found.mark, shown_lines(workspace, file)[line - 1].strip())
    raise LoreError(
        f"{file.path}:{line} is not a deliberate line; `lore deliberate {file.path}` lists them.",
        "not-found",
    )
