"""How much of each file sessions wrote, estimated from its text.

Blame takes a git process and a tenth of a second for each file. This looks a file's lines up in
the edits that were strongly attributed in its history, which is quick enough for a whole tree.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from lore_why.browse.caching import cached_per_scan
from lore_why.git.changes import renames_by
from lore_why.git.objects import Blobs
from lore_why.git.trees import line_counts
from lore_why.store.commits import commits_that_may_rename, stored_commit
from lore_why.store.edits import credited_lines
from lore_why.store.workspace import Workspace

_DISTINCTIVE = 16  # characters without layout; shorter lines go with their neighbours
_LAYOUT = b" \t\r\"';,"

Written = list[tuple[int, bytes]]  # each edit: when it was committed, and its lines without layout


class Measure(NamedTuple):
    lines: int
    traced: int


@cached_per_scan(8)
def measure_tree(workspace: Workspace, revision: str) -> dict[str, Measure]:
    """Each text file of a commit."""
    commit = stored_commit(workspace.db, revision)
    cutoff = commit.commit_time if commit else 2**40
    written, measures = _written(workspace), {}
    with Blobs(workspace.repo) as blobs:
        for path, lines in line_counts(workspace.repo, revision).items():
            content = blobs.read(f"{revision}:{path}") if path in written else None
            traced = _traced(content, written[path], cutoff) if content else 0
            measures[path] = Measure(lines, min(traced, lines))
    return measures


def _traced(content: bytes, written: Written, cutoff: int) -> int:
    """A line of an edit explains one line of the file."""
    unused = Counter(b"\n".join(lines for time, lines in written if time <= cutoff).split(b"\n"))
    traced = waiting = 0
    above = None
    for key in content.removesuffix(b"\n").translate(None, _LAYOUT).split(b"\n"):
        found = unused.get(key, 0) > 0
        if len(key) < _DISTINCTIVE:
            waiting += found
            continue
        if found:
            unused[key] -= 1
            traced += 1 + (waiting // 2 if above is False else waiting)
        elif above:
            traced += waiting // 2
        waiting, above = 0, found
    return traced + (0 if above is False else waiting)


@cached_per_scan(1)
def _written(workspace: Workspace) -> dict[str, Written]:
    written: dict[str, Written] = defaultdict(list)
    for path, time, lines in credited_lines(workspace.db):
        written[path].append((time, "\n".join(lines).encode().translate(None, _LAYOUT)))
    oldest_first = commits_that_may_rename(workspace.db)
    for rename in renames_by(workspace.repo, oldest_first, likeness=30):
        if rename.old in written:
            written[rename.new] = list({*written[rename.new], *written[rename.old]})
    return dict(written)
