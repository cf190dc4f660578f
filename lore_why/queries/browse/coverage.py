"""How much of each file sessions wrote, estimated from its text.

Blame takes a git process and a tenth of a second for each file. This looks a file's lines up in
the edits that were strongly attributed in its history, which is quick enough for a whole tree.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import orjson

from lore_matcher.model import STRONG
from lore_why.git.names import path_text
from lore_why.git.objects import Blobs
from lore_why.queries.browse.memo import remembered
from lore_why.workspace import Workspace

_DISTINCTIVE = 16  # characters without layout; shorter lines go with their neighbours
_LAYOUT = b" \t\r\"';,"
_COUNT = re.compile(rb"[0-9a-f]+:([^\0]*)\0(\d+)\n")

Written = dict[bytes, int]  # a line without its layout -> when it was first committed


class Measure(NamedTuple):
    lines: int
    traced: int


@remembered(8)
def measure_tree(workspace: Workspace, revision: str) -> dict[str, Measure]:
    """Each text file of a commit."""
    options = ("-I", "-c", "-z", "-F", "--no-textconv", "--no-recurse-submodules")
    listing = workspace.repo.run("grep", *options, "-e", "", revision, "--", check=False)
    row = workspace.db.execute("SELECT commit_time FROM commits WHERE sha = ?", (revision,))
    cutoff = max((time for (time,) in row), default=2**40)
    written, measures = _written(workspace), {}
    with Blobs(workspace.repo) as blobs:
        for name, lines in _COUNT.findall(listing):
            path = path_text(name)
            content = blobs.read(f"{revision}:{path}") if path in written else None
            traced = _traced(content, written[path], cutoff) if content else 0
            measures[path] = Measure(int(lines), min(traced, int(lines)))
    return measures


def _traced(content: bytes, written: Written, cutoff: int) -> int:
    traced = waiting = 0
    above = None
    for key in content.removesuffix(b"\n").translate(None, _LAYOUT).split(b"\n"):
        found = written.get(key, cutoff + 1) <= cutoff
        if len(key) < _DISTINCTIVE:
            waiting += found
            continue
        if found and above is not False:
            traced += waiting
        elif found or above:
            traced += waiting // 2
        traced, waiting, above = traced + found, 0, found
    return traced + (0 if above is False else waiting)


@remembered(1)
def _written(workspace: Workspace) -> dict[str, Written]:
    query = f"""
        SELECT credited.path, time_committed, body FROM (
            SELECT path, edit_id, min(commit_time) AS time_committed
            FROM attributions JOIN commits USING (sha) WHERE confidence >= {STRONG} GROUP BY 1, 2
        ) AS credited JOIN edits ON id = edit_id ORDER BY time_committed DESC"""
    written: dict[str, Written] = defaultdict(dict)
    for path, time, body in workspace.db.execute(query):
        hunks, _ = orjson.loads(body)  # see store.edits; its full decoding is the slower part here
        added = "\n".join(line for hunk in hunks for line in hunk[0]).encode()
        written[path].update(dict.fromkeys(added.translate(None, _LAYOUT).split(b"\n"), time))
    for old, new in _renames(workspace):
        if old in written:
            written[new] = written[new] | written[old]
    return dict(written)


def _renames(workspace: Workspace) -> list[tuple[str, str]]:
    """Oldest first: a file that went as another came with the same content or the same name."""
    query = """SELECT sha, path, old_blob, new_blob FROM changes JOIN commits USING (sha)
               WHERE (old_blob = '' OR new_blob = '') AND state != 'merge'
               AND sha IN (SELECT sha FROM changes WHERE new_blob = '')
               ORDER BY commit_time, sha, new_blob"""
    gone, pairs = {}, []
    for sha, path, old_blob, new_blob in workspace.db.execute(query):
        name = path.rpartition("/")[2]
        if not new_blob:
            gone[sha, old_blob] = gone[sha, name] = path
        elif old := gone.get((sha, new_blob)) or gone.get((sha, name)):
            pairs.append((old, path))
    return pairs
