"""Reads the line map: what `Tracer` finds line by line, for whole files and trees at once."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from lore_matcher.model import STRONG, Attribution
from lore_matcher.origins import Origin
from lore_why.errors import LoreError
from lore_why.git.blame import Spot, blame
from lore_why.git.diffs import commit_diffs
from lore_why.git.objects import Blobs, has_content, object_ids
from lore_why.git.trees import files_at, line_counts
from lore_why.git.worktree import is_lfs_pointer
from lore_why.queries.commits import commit_info
from lore_why.queries.freshness import ensure_compared, ensure_matched
from lore_why.queries.line_map.blames import Blames
from lore_why.queries.line_map.moves import Move, moves_in
from lore_why.queries.line_map.splicing import Blamed
from lore_why.queries.tracing import (
    MAX_STEPS,
    SourceFile,
    Trace,
    Tracer,
    blamed_lines,
    is_only_carried,
    trace_lines,
)
from lore_why.store.attributions import as_row, stored_runs
from lore_why.store.commits import commit_state, stored_commit, times_unsettled
from lore_why.store.line_map import MERGES, Version, keep, kept
from lore_why.store.workspace import Workspace

if TYPE_CHECKING:
    from lore_why.scan.matching import Matcher

_Range = TypeVar("_Range", Attribution, Move)
_FIRST = attrgetter("first")


class Span(NamedTuple):
    """Neighbouring lines with one past. The fields are those of the first line's `Trace`."""

    line: int
    size: int
    spot: Spot
    run: Attribution | None = None
    steps: tuple[tuple[Spot, Origin], ...] = ()
    carriers: tuple[Attribution, ...] = ()  # the edits that moved or reformatted them since

    @property
    def writer(self) -> Attribution | None:
        return self.run if self.run and self.run.confidence >= STRONG else None

    @property
    def blamed(self) -> Spot:
        """Where git's own blame stops."""
        return self.steps[0][0] if self.steps else self.spot

    def part(self, start: int, size: int) -> "Span":
        if size == self.size:
            return self
        steps = tuple((spot.shifted(start), x.shifted(start)) for spot, x in self.steps)
        return Span(self.line + start, size, self.spot.shifted(start), None, steps, self.carriers)


class MappedFile(NamedTuple):
    lines: int
    spans: list[Span]  # none if this clone lacks its past

    @property
    def explained(self) -> int:
        return sum(span.size for span in self.spans if span.writer)


def map_tree(workspace: Workspace, revision: str, path: str = "") -> dict[str, MappedFile]:
    """Each text file of a commit, or those at `path`. Scan first."""
    paths = [path] if path else []
    sizes = line_counts(workspace.repo, revision, *paths)
    blobs = files_at(workspace.repo, revision, *paths)
    with _Reader(workspace, revision) as reader:
        spans = reader.follow(reader.first_spans({x: blobs[x] for x in sizes}, sizes))
    return {name: MappedFile(size, spans.get(name, [])) for name, size in sizes.items()}


def map_lines(workspace: Workspace, file: SourceFile, lines: range) -> list[Trace]:
    """The same as `trace_lines`, without the diffs."""
    repo, path = workspace.repo, file.path
    name = file.revision or "HEAD"
    ids = object_ids(repo, [name, f"{name}:{path}"]) if lines and "\n" not in path else {}
    if len(ids) < 2 or is_lfs_pointer(file.content):
        return trace_lines(workspace, file, lines)
    revision, blob = ids.values()
    ensure_matched(workspace, [revision])
    with _Reader(workspace, revision) as reader:
        spans = []
        if has_content(blob, file.content):
            spans = reader.first_spans({path: blob}, {}).get(path, [])
        if not spans:
            blamed = blamed_lines(repo, file, lines)
            spans = [Span(x.line, 1, x.spot) for x in blamed if x.part is None]
        spans = list(_within(spans, lines))
        if any(span.spot.sha and not stored_commit(workspace.db, span.spot.sha) for span in spans):
            return trace_lines(workspace, file, lines)
        ensure_matched(workspace, sorted({span.spot.sha for span in spans if span.spot.sha}))
        followed = reader.follow({path: [span for span in spans if span.spot.sha]})[path]
    traces = list(traces_of(followed))
    traces += trace_lines(workspace, file, sorted(set(lines) - {x.line for x in traces}))
    return sorted(traces, key=attrgetter("line"))


class _Reader(ExitStack):
    def __init__(self, workspace: Workspace, revision: str) -> None:
        super().__init__()
        self._workspace, self._revision = workspace, revision
        self._blames = Blames(workspace, revision)
        self._moves: dict[Version, list[Move]] = {}
        self._runs: dict[Version, list[Attribution]] = {}
        self._states: dict[str, str] = {}
        self._matched_now: dict[str, list[Attribution]] = {}

    def first_spans(self, blobs: dict[str, str], sizes: dict[str, int]) -> dict[str, list[Span]]:
        """Where git's blame leaves each file. It is itself asked about those of `sizes` that fail.

        A partial clone may lack only versions of which no line is left.
        """
        derived = {}
        if stored_commit(self._workspace.db, self._revision):
            derived = self._blames.of({(self._revision, x): blob for x, blob in blobs.items()})
        found = {path: runs for (_, path), runs in derived.items()}
        for path in sizes.keys() - found.keys():
            with suppress(LoreError):
                found[path] = _by_git(self._workspace, path, self._revision, sizes[path])
        return {path: _spans(runs, 1) for path, runs in found.items()}

    def follow(self, files: Mapping[str, list[Span]]) -> dict[str, list[Span]]:
        settled: dict[str, list[Span]] = {path: [] for path in files}
        unsettled = [(path, span) for path, spans in files.items() for span in spans]
        in_cells: list[tuple[str, Span]] = []
        for _ in range(MAX_STEPS):
            self._prepare({span.spot[:2] for _, span in unsettled} - self._moves.keys())
            stepped = [(path, *x) for path, span in unsettled for x in self._step_back(span)]
            unsettled = []
            for path, span, moved in stepped:
                if not moved:
                    settled[path].append(span)
                else:
                    is_whole = span.steps[-1][1].part is None
                    (unsettled if is_whole else in_cells).append((path, span))
        for path, span in [*unsettled, *self._traced(in_cells)]:
            settled[path].append(span)
        return {path: sorted(spans, key=attrgetter("line")) for path, spans in settled.items()}

    def _traced(self, in_cells: list[tuple[str, Span]]) -> Iterator[tuple[str, Span]]:
        """The map knows whole lines, and these come from parts of a notebook's lines."""
        lines = [(path, span.part(n, 1)) for path, span in in_cells for n in range(span.size)]
        traces = [
            Trace(x.line, x.spot, steps=list(x.steps), part=x.steps[-1][1].part) for _, x in lines
        ]
        Tracer(self._workspace).follow(traces)
        for (path, span), trace in zip(lines, traces, strict=True):
            yield path, span._replace(spot=trace.spot, run=trace.run, steps=tuple(trace.steps))

    def _step_back(self, span: Span) -> Iterator[tuple[Span, bool]]:
        """Its parts, each attributed where it stands or else moved on."""
        version, start = span.spot[:2], span.spot.line
        line, end = start, start + span.size
        while line < end:
            run, run_end = _covering(self._runs[version], line, end)
            move, move_end = _covering(self._moves[version], line, end)
            part = span.part(line - start, min(run_end, move_end) - line)
            if move and is_only_carried(move.origin, run):
                shift = line - move.first
                steps = (*part.steps, (part.spot, move.origin.shifted(shift)))
                carriers = (*part.carriers, run) if run else part.carriers
                yield Span(*part[:2], move.spot.shifted(shift), None, steps, carriers), True
            else:
                yield Span(*part[:3], run, *part[4:]), False
            line += part.size

    def _prepare(self, versions: set[Version]) -> None:
        shas = {sha for sha, _ in versions} - self._states.keys()
        ensure_compared(self._workspace, shas)
        self._states |= {sha: commit_state(self._workspace.db, sha) for sha in shas}
        self._moves |= moves_in(self._workspace, self._blames, sorted(versions))
        resolved: dict[Version, object] = {}
        for sha, path in sorted(versions):
            if self._states[sha] == "merge":
                runs = self._resolution(sha, path, resolved)
            elif self._states[sha] in ("pending", "incomplete"):
                runs = [run for run in self._match_now(sha) if run.path == path]
            else:
                runs = stored_runs(self._workspace.db, sha, path)
            self._runs[sha, path] = sorted(runs, key=_FIRST)
        keep(self._workspace.db, MERGES, resolved)

    def _resolution(self, sha: str, path: str, new: dict[Version, object]) -> list[Attribution]:
        db = self._workspace.db
        stamp, known = times_unsettled(db, sha), kept(db, MERGES, (sha, path))
        if known and known[0] == stamp:
            return [Attribution(*row) for row in known[1]]
        runs = self._matcher.match_resolution(commit_info(self._workspace, sha), path)
        new[sha, path] = stamp, list(map(as_row, runs))
        return runs

    def _match_now(self, sha: str) -> list[Attribution]:
        if sha not in self._matched_now:
            [diff] = commit_diffs(self._workspace.repo, [sha])
            info = commit_info(self._workspace, sha)
            self._matched_now[sha] = self._matcher.match(info, diff.files)
        return self._matched_now[sha]

    @cached_property
    def _matcher(self) -> "Matcher":
        from lore_why.scan.matching import Matcher

        return Matcher(self._workspace, self.enter_context(Blobs(self._workspace.repo)))


def _covering(ranges: Sequence[_Range], line: int, end: int) -> tuple[_Range | None, int]:
    """The one that holds `line`, and the line before `end` at which that stops being so."""
    at = bisect_right(ranges, line, key=_FIRST)
    if at and line <= ranges[at - 1].last:
        return ranges[at - 1], min(ranges[at - 1].last + 1, end)
    return None, min(ranges[at].first, end) if at < len(ranges) else end


def _by_git(workspace: Workspace, path: str, revision: str, size: int) -> Blamed:
    spots = blame(workspace.repo, path, revision, range(1, size + 1))
    return [(1, spot) for spot in spots.values()]


def _spans(runs: Blamed, line: int) -> list[Span]:
    spans = []
    for size, spot in runs:
        spans.append(Span(line, size, spot))
        line += size
    return spans


def _within(spans: Iterable[Span], lines: range) -> Iterator[Span]:
    for span in spans:
        start, stop = max(span.line, lines.start), min(span.line + span.size, lines.stop)
        if start < stop:
            yield span.part(start - span.line, stop - start)


def traces_of(spans: Iterable[Span]) -> Iterator[Trace]:
    for span in spans:
        for line in (span.part(n, 1) for n in range(span.size)):
            yield Trace(line.line, line.spot, span.run, list(line.steps))
