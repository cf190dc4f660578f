"""Records a note on the lines that are selected."""

import textwrap
from dataclasses import dataclass

from lore_why.lsp.documents import Document
from lore_why.notes.edit import add_note
from lore_why.notes.model import Saved
from lore_why.notes.refresh import refreshed
from lore_why.notes.worktree_symbols import anchor_around
from lore_why.queries.buffers import saved_numbers
from lore_why.queries.deliberate.listing import keeping
from lore_why.queries.gate import shown_lines
from lore_why.store.workspace import Workspace

_QUOTED_LINES = 12


@dataclass
class NoteRequest:
    uri: str
    first: int  # counted from 0, as the protocol does
    last: int
    kind: str = "constraint"
    title: str = ""


def record(workspace: Workspace, document: Document, request: NoteRequest) -> Saved:
    """The protocol cannot ask for a title. Without one the note is a draft, to finish by hand."""
    lines, file = document.lines, document.file.saved(workspace)
    saved = saved_numbers(lines, file.lines)
    selected = range(max(request.first, 0) + 1, min(request.last + 1, len(lines)) + 1)
    numbers = sorted(saved[n] for n in selected if n in saved and lines[n - 1].strip())
    # An anchor has no line numbers, so the body says which lines are meant.
    texts = shown_lines(workspace, file)
    code = textwrap.dedent("\n".join(texts[n - 1] for n in numbers[:_QUOTED_LINES]))
    first, last = (numbers[0], numbers[-1]) if numbers else (0, 0)
    return add_note(
        workspace,
        kind=request.kind,
        title=request.title or keeping(code.partition("\n")[0] or file.path),
        body=f"About:\n\n{textwrap.indent(code, '    ')}" if code else "",
        anchors=[anchor_around(refreshed(workspace), file.path, first, last)],
        status="active" if request.title else "draft",
    )
