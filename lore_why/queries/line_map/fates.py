"""What became of the lines that each edit wrote."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from lore_why.git.history import reachable
from lore_why.queries.line_map.spans import MappedFile
from lore_why.store.attributions import lines_by_edit
from lore_why.store.workspace import Workspace


@dataclass(slots=True)
class Fate:
    commits: Counter[str] = field(default_factory=Counter)  # its lines in each
    alive: int = 0  # lines that are traced to it
    carried: int = 0  # others' lines that it moved or reformatted, and that are still there

    @property
    def committed(self) -> int:
        return self.commits.total()


def edit_fates(workspace: Workspace, revision: str, files: Iterable[MappedFile]) -> dict[str, Fate]:
    """By id, for the edits that were ever committed.

    A rebase or a squash commits the same lines again. So only the commits that lead to `revision`
    count, or failing those the one that has the most.
    """
    history = set(reachable(workspace.repo, [revision]))
    fates: dict[str, Fate] = defaultdict(Fate)
    elsewhere: dict[str, tuple[int, str]] = {}
    for edit_id, sha, lines in lines_by_edit(workspace.db):
        if sha in history:
            fates[edit_id].commits[sha] = lines
        else:
            elsewhere[edit_id] = max(elsewhere.get(edit_id, (0, "")), (lines, sha))
    for span in (span for file in files for span in file.spans):
        if writer := span.writer:
            fate = fates[writer.edit_id]
            fate.alive += span.size
            if not fate.commits.get(span.spot.sha) or fate.alive > fate.committed:
                fate.commits[span.spot.sha] += span.size  # a merge, which no scan matches
        for run in span.carriers:
            fates[run.edit_id].carried += span.size
    for edit_id, (lines, sha) in elsewhere.items():
        if not fates[edit_id].commits:
            fates[edit_id].commits[sha] = lines
    return {edit_id: fate for edit_id, fate in fates.items() if fate.commits}
