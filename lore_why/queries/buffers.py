"""Answers about a file as an editor holds it, which may not be as it was saved."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from lore_matcher.alignment import aligned
from lore_why.errors import LoreError
from lore_why.git.stamps import head_stamp
from lore_why.queries.gate import require_shown
from lore_why.queries.tracing import SourceFile, Trace, blamed_lines, open_file
from lore_why.queries.why import Why, why_in
from lore_why.store.workspace import Workspace


def saved_numbers(unsaved: Sequence[str], saved: Sequence[str]) -> dict[int, int]:
    """By line in the editor, its number in the saved file. A line that was changed has none."""
    if any("\ufffd" in line for line in saved):  # only the editor knows the file's encoding
        unsaved, saved = ([re.sub(r"[^\0-\x7f]+", "?", x) for x in y] for y in (unsaved, saved))
    new, old = ([line.removeprefix("\ufeff").strip() for line in x] for x in (unsaved, saved))
    pairs = aligned(new, old)
    times_new, times_old = Counter(new), Counter(old)
    only = {text: at for at, text in enumerate(old) if times_new[text] == times_old[text] == 1}
    moved = {at: only[text] for at, text in enumerate(new) if text in only}
    return {at + 1: was + 1 for at, was in (pairs | moved).items()}


class EditedFile:
    """Lasts while the file is open. It keeps git's blame, a third of an answer's time."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._blamed: tuple[object, list[Trace]] = None, []

    def saved(self, workspace: Workspace) -> SourceFile:
        require_shown(workspace, self.path)
        return open_file(workspace, self.path)

    def read_ahead(self, workspace: Workspace) -> None:
        file = self.saved(workspace)
        if (state := _state(workspace, file)) != self._blamed[0]:
            with suppress(LoreError):  # untracked: there is nothing to keep
                traces = blamed_lines(workspace.repo, file, range(1, len(file.lines) + 1))
                self._blamed = state, traces if len(traces) == len(file.lines) else []

    def why(self, workspace: Workspace, lines: Sequence[str], line: int) -> Why | None:
        """`line` is one of the editor's `lines`. The answer numbers it as in the saved file."""
        file, (state, traces) = self.saved(workspace), self._blamed
        if state == _state(workspace, file):
            file.blamed = traces
        number = saved_numbers(lines, file.lines).get(line)
        return why_in(workspace, file, number, number) if number else None


def _state(workspace: Workspace, file: SourceFile) -> object:
    return head_stamp(workspace.repo), file.revision, file.content
