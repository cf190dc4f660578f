"""Lines that were removed and then put back, by commits or by edits between two commits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from sqlite3 import Connection

from lore_matcher.keys import is_distinctive, line_keys
from lore_matcher.model import ADDED, REMOVED, RESTORED, FileDiff
from lore_why.git.diffs import bare_patches
from lore_why.git.history import commits_changing
from lore_why.git.objects import read_file
from lore_why.language.code import speaks_of_restoring, squeezed, telling_lines
from lore_why.queries.tracing import SourceFile, Trace
from lore_why.store.attributions import stored_runs
from lore_why.store.commits import stored_commit
from lore_why.store.line_map import RETURNS, keep, kept
from lore_why.store.purposes import LineRecord, records_of_lines
from lore_why.store.workspace import Workspace

_EARLIER_COMMITS = 30
_OPENING = 300  # characters; further on, a long message is about other parts of the commit
_TELLING_BYTES = 16
_SHARE = 0.5  # of what the commit adds to the file, or of what the other took; less is an idiom


def as_restored(db: Connection, trace: Trace) -> Trace:
    """Where the line stood after its latest revert, if tracing has looked through one."""
    spot = next((spot for spot, origin in trace.steps if origin.step == RESTORED), None)
    if not spot:
        return trace
    runs = stored_runs(db, spot.sha, spot.path)
    return Trace(trace.line, spot, next((x for x in runs if x.first <= spot.line <= x.last), None))


def put_back_by_commits(workspace: Workspace, traces: Sequence[Trace]) -> dict[int, str]:
    """By line, the commit that had removed it. Refactoring brings lines back too, but silently."""
    by_version: dict[tuple[str, str], list[Trace]] = defaultdict(list)
    for trace in traces:
        by_version[trace.spot[:2]].append(trace)
    found: dict[int, str] = {}
    for (sha, path), own in by_version.items():
        commit = stored_commit(workspace.db, sha)
        if not (
            commit
            and len(commit.parents.split()) == 1
            and speaks_of_restoring(f"{commit.subject} {commit.body[:_OPENING]}")
        ):
            continue
        if (removers := kept(workspace.db, RETURNS, (sha, path))) is None:
            removers = _removers(workspace, sha, path)
            keep(workspace.db, RETURNS, {(sha, path): removers})
        found |= {x.line: removers[key] for x in own if (key := str(x.spot.line)) in removers}
    return found


def put_back_by_edits(
    db: Connection, file: SourceFile, lines: Sequence[int], until: float
) -> dict[int, str]:
    """By line, the edit that wrote it again after one of an earlier turn had taken it out."""
    times = Counter(map(squeezed, file.lines))
    texts = {key: n for n in lines if times[key := squeezed(file.lines[n - 1])] == 1}
    wanted = telling_lines(file.path, [file.lines[n - 1] for n in texts.values()])
    writers: dict[str, LineRecord] = {}
    found: dict[int, str] = {}
    for record in records_of_lines(db, file.path, [*wanted.values()], until) if wanted else ():
        added, removed = (set(map(squeezed, side)) for side in (record.added, record.removed))
        for key in (removed - added).intersection(writers) if isinstance(record.name, str) else ():
            writer = writers.pop(key)
            if (writer.session_id, writer.turn) != (record.session_id, record.turn):
                found.setdefault(texts[key], str(writer.name))
        writers |= dict.fromkeys((added - removed).intersection(wanted), record)
    return found


def _removers(workspace: Workspace, sha: str, path: str) -> dict[str, str]:
    """By line as of the commit."""
    repo = workspace.repo
    shas = [sha, *commits_changing(repo, path, f"{sha}^", _EARLIER_COMMITS)]
    patches = bare_patches(repo, shas, [path])
    diffs = {commit: x.for_matching() for commit, own in patches for x in own if x.path == path}
    if not (own := diffs.pop(sha, None)):
        return {}
    had = set(line_keys(read_file(repo, f"{sha}^", path) or b""))
    new = _telling(own, ADDED) - had
    lines = [(n, key) for n, key in zip(own.numbers(ADDED), line_keys(own.text), strict=True) if n]
    found: dict[str, str] = {}
    for commit, diff in diffs.items():
        taken = _telling(diff, REMOVED) - _telling(diff, ADDED)
        both = new & taken
        if both and len(both) >= _SHARE * (
            min(len(new), len(taken)) if len(both) > 1 else len(new)
        ):
            found = {str(line): commit for line, key in lines if key in both} | found
    return found


def _telling(diff: FileDiff, side: int) -> set[bytes]:
    """Without lines that come more than once, which are the file's idioms."""
    times = Counter(
        key for mark, key in zip(diff.marks, line_keys(diff.text), strict=True) if mark == side
    )
    return {x for x in times if times[x] == 1 and len(x) >= _TELLING_BYTES and is_distinctive(x)}
