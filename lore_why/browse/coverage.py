"""How much of each file sessions wrote, estimated from its text.

Blame takes a git process and a tenth of a second for each file. This looks a file's lines up in
the edits that were strongly attributed in its history, which is quick enough for a whole tree.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from lore_why.browse.memo import remembered
from lore_why.git.names import one_per_line, path_text
from lore_why.git.objects import Blobs
from lore_why.store.commits import commits_that_may_rename, stored_commit
from lore_why.store.edits import credited_lines
from lore_why.store.workspace import Workspace

_DISTINCTIVE = 16  # characters without layout; shorter lines go with their neighbours
_LAYOUT = b" \t\r\"';,"
_COUNT = re.compile(rb"[0-9a-f]+:([^\0]*)\0(\d+)\n")

Written = list[tuple[int, bytes]]  # each edit: when it was committed, and its lines without layout


class Measure(NamedTuple):
    lines: int
    traced: int


@remembered(8)
def measure_tree(workspace: Workspace, revision: str) -> dict[str, Measure]:
    """Each text file of a commit."""
    options = ("-I", "-c", "-z", "-F", "--no-textconv", "--no-recurse-submodules")
    listing = workspace.repo.run("grep", *options, "-e", "", revision, "--", check=False)
    commit = stored_commit(workspace.db, revision)
    cutoff = commit.commit_time if commit else 2**40
    written, measures = _written(workspace), {}
    with Blobs(workspace.repo) as blobs:
        for name, lines in _COUNT.findall(listing):
            path = path_text(name)
            content = blobs.read(f"{revision}:{path}") if path in written else None
            traced = _traced(content, written[path], cutoff) if content else 0
            measures[path] = Measure(int(lines), min(traced, int(lines)))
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


@remembered(1)
def _written(workspace: Workspace) -> dict[str, Written]:
    written: dict[str, Written] = defaultdict(list)
    for path, time, lines in credited_lines(workspace.db):
        written[path].append((time, "\n".join(lines).encode().translate(None, _LAYOUT)))
    for old, new in _renames(workspace):
        if old in written:
            written[new] = list({*written[new], *written[old]})
    return dict(written)


def _renames(workspace: Workspace) -> list[tuple[str, str]]:
    """Oldest first."""
    shas = one_per_line(commits_that_may_rename(workspace.db))
    options = ("-r", "-z", "-M30%", "-l1000", "--diff-filter=R", "--name-status", "--no-commit-id")
    fields = workspace.repo.run("diff-tree", "--stdin", *options, stdin=shas, check=False)
    names = list(map(path_text, fields.split(b"\0")))
    return list(zip(names[1::3], names[2::3], strict=False))
