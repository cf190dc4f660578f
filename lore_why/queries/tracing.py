"""Follows lines back to the commit, and the edit, that wrote them."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from lore_matcher.model import ADDED, REMOVED, STRONG, Attribution, FileDiff, is_notebook
from lore_matcher.origins import Origin, Origins
from lore_why.errors import LoreError
from lore_why.git.blame import BlamedRow, Spot, blame, blamed_rows
from lore_why.git.diffs import commit_diffs, uncommitted_diff, whole_file
from lore_why.git.objects import read_file
from lore_why.git.paths import path_text
from lore_why.git.repository import GitError, Repository, side_by_side
from lore_why.git.worktree import attribute, is_lfs_pointer, may_be_filtered
from lore_why.queries.commits import commit_info, perhaps_undone
from lore_why.queries.freshness import ensure_compared, ensure_matched
from lore_why.store.attributions import stored_runs
from lore_why.store.commits import commit_state
from lore_why.store.workspace import Workspace

if TYPE_CHECKING:
    from lore_why.queries.reverts import Reverts

MAX_STEPS = 12
_COMPARED = 1_000  # bytes of a line


@dataclass(slots=True)
class SourceFile:
    path: str  # as git spells it
    revision: str  # a commit's id, or empty for the worktree
    content: bytes
    lines: list[str]
    blamed: Sequence["Trace"] = ()  # `blamed_lines` for all of them, if that is at hand


@dataclass(slots=True)
class Trace:
    line: int
    spot: Spot
    run: Attribution | None = None
    # The commits looked through, newest first: (where the line then was, how it got there).
    steps: list[tuple[Spot, Origin]] = field(default_factory=list)
    diff: FileDiff | None = None  # of the file, in the commit of `spot`, if that has a parent
    part: int | None = None  # of the line at `spot`, if that holds a notebook's whole cell

    @property
    def is_filtered(self) -> bool:
        """Git keeps the line out of commits, so it has no spot."""
        return not self.spot.line


def open_file(workspace: Workspace, path: str, rev: str | None = None) -> SourceFile:
    """`path` is spelled from the root. A file missing from the worktree is read from HEAD."""
    repo = workspace.repo
    revision = repo.require_commit(rev) if rev else ""
    spellings = dict.fromkeys([path, *(unicodedata.normalize(x, path) for x in ("NFC", "NFD"))])
    for name in spellings if not revision and not repo.bare else ():
        file = workspace.root / name
        if file.is_symlink() or file.is_file():
            content = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
            return source_file(name, "", _in_utf8(repo, name, content))
    revision = revision or repo.commit_id() or ""
    for name in spellings if revision else ():
        if (committed := read_file(repo, revision, name)) is not None:
            return source_file(name, revision, committed)
    where = f" at {rev}" if rev else ""
    raise LoreError(
        f"There is no file {path or '.'}{where}; check the path, or try --rev.", "not-found"
    )


def _in_utf8(repo: Repository, path: str, content: bytes) -> bytes:
    """As git stores a file that has a `working-tree-encoding`."""
    with suppress(UnicodeError):
        if "\0" not in content.decode():
            return content
    with suppress(LookupError, UnicodeError):
        if encoding := attribute(repo, path, "working-tree-encoding"):
            text = content.decode(encoding.upper().removesuffix("-BOM"))
            return text.removeprefix("\ufeff").encode()
    return content


def source_file(path: str, revision: str, content: bytes) -> SourceFile:
    if b"\0" in content[:8000]:
        raise LoreError(f"{path} is a binary file and has no lines; try `lore history`.", "binary")
    lines = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n")
    return SourceFile(path, revision, content, lines if lines[-1] else lines[:-1])


def trace_lines(workspace: Workspace, file: SourceFile, lines: Sequence[int]) -> list[Trace]:
    return Tracer(workspace).trace(file, lines)


def blamed_lines(repo: Repository, file: SourceFile, lines: Sequence[int]) -> list[Trace]:
    """Where git's blame leaves each line. It numbers them as a clean filter has left the file."""
    if file.blamed:
        return [replace(file.blamed[line - 1], steps=[]) for line in sorted(set(lines))]
    nowhere = Spot("", file.path, 0)
    if is_lfs_pointer(file.content):
        return [Trace(line, nowhere) for line in sorted(set(lines))]
    rows = blamed_rows(repo, file.path, file.revision, lines)
    if file.revision or _are_as_on_disk(repo, file, lines, rows):
        return [Trace(line, row.spot) for line, row in rows.items()]
    from lore_why.queries.filtered import counterparts

    rows = blamed_rows(repo, file.path, "", None)
    found = counterparts(file.path, file.lines, [row.text for row in rows.values()])
    return [
        Trace(line, rows[x.line].spot, part=x.part)
        if (x := found.get(line))
        else Trace(line, nowhere)
        for line in sorted(set(lines))
    ]


def _are_as_on_disk(
    repo: Repository, file: SourceFile, lines: Sequence[int], rows: dict[int, BlamedRow]
) -> bool:
    if any(n not in rows or rows[n].text.rstrip() != file.lines[n - 1].rstrip() for n in lines):
        return False
    # Lines that the file has more than once may have met their doubles by chance.
    times = Counter(map(str.strip, file.lines))
    if any(times[file.lines[n - 1].strip()] == 1 for n in lines):
        return True
    return not (is_notebook(file.path) or may_be_filtered(repo, file.path))


def is_only_carried(origin: Origin, run: Attribution | None) -> bool:
    """A line or two that an edit holds were typed again, rather than moved."""
    return origin.certain or run is None or run.confidence < STRONG


def _replaced_line(diff: FileDiff, line: int, least: float) -> tuple[int, str] | None:
    """Within one run of removed and added lines, where each is the other's likest."""
    numbers = diff.numbers(ADDED)
    at = numbers.index(line) if line in numbers else 0
    runs = re.finditer(rb"(?<!-)(-++)\++", diff.marks)
    if not (run := next((x for x in runs if x.end(1) <= at < x.end()), None)):
        return None
    from rapidfuzz.distance.Indel import normalized_similarity as alike

    texts = [x[:_COMPARED].strip() for x in diff.text.split(b"\n")]
    old = max(range(*run.span(1)), key=lambda n: alike(texts[n], texts[at]))
    best = max(alike(texts[old], texts[n]) for n in range(run.end(1), run.end()))
    if best >= least and best == alike(texts[old], texts[at]) and texts[old] != texts[at]:
        return diff.numbers(REMOVED)[old], texts[old].decode("utf-8", "replace")
    return None


class Tracer:
    """Keeps the commits that it has read, so one serves many committed files."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._untracked = False
        self._scanned = False
        self._files: dict[str, list[FileDiff]] = {}
        self._diffs: dict[str, dict[str, FileDiff]] = {}
        self._origins: dict[str, Origins] = {}
        self._runs: dict[tuple[str, str], dict[int, Attribution]] = {}
        self._matched_now: dict[str, list[Attribution]] = {}
        self._parts: dict[str, dict[tuple[str, int, int], Attribution]] = {}
        self._restored: dict[tuple[str, str], dict[int, Origin]] = {}

    def trace(self, file: SourceFile, lines: Sequence[int]) -> list[Trace]:
        if not lines:
            return []
        self._file = file
        traces = self._blamed(lines)
        self.follow([trace for trace in traces if not trace.is_filtered])
        return traces

    def follow(self, traces: list[Trace]) -> None:
        while traces := [x for x in traces if len(x.steps) < MAX_STEPS]:
            traces = self.step_back(traces)

    def replaced(self, trace: Trace, least: float) -> tuple[Trace, str] | None:
        """The line much like it whose place it took, with its text."""
        diff, spot = trace.diff, trace.spot
        if not (diff and (old := _replaced_line(diff, spot.line, least))):
            return None
        file = SourceFile(diff.old_path, f"{spot.sha}^" if spot.sha else "HEAD", b"", [])
        try:
            return self.trace(file, [old[0]])[0], old[1]
        except LoreError:  # a partial clone lacks the earlier version
            return None

    def _blamed(self, lines: Sequence[int]) -> list[Trace]:
        file = self._file
        try:
            return blamed_lines(self._repo, file, lines)
        except LoreError as error:
            if error.code != "untracked":
                raise
        self._untracked = True
        path = path_text(os.fsencode(file.path))
        return [Trace(line, Spot("", path, line)) for line in lines]

    def step_back(self, traces: list[Trace]) -> list[Trace]:
        """Attribute each trace where it stands, and move on those that were only carried there."""
        self._prepare({trace.spot.sha for trace in traces})
        carried: dict[tuple[str, str], list[tuple[Trace, Origin]]] = defaultdict(list)
        for trace in traces:
            sha, path, line = trace.spot
            if trace.part is None:
                trace.run = self._runs_in(sha, path).get(line)
            else:
                trace.run = self._parts_in(sha).get((path, line, trace.part))
            trace.diff = self._diffs[sha].get(path)
            if origin := self._restored_in(sha, path).get(line):
                origin = origin._replace(part=trace.part)
            else:
                origin = self._origins[sha].of(path, line, trace.part)
            if origin and is_only_carried(origin, trace.run):
                revision = origin.revision or (f"{sha}^" if sha else "HEAD")
                carried[revision, origin.path].append((trace, origin))
        moved = []
        jobs = [(*place, [origin.line for _, origin in group]) for place, group in carried.items()]
        for group, spots in zip(carried.values(), self._blame_parents(jobs), strict=True):
            for trace, origin in group if spots else ():
                trace.steps.append((trace.spot, origin))
                trace.spot, trace.run, trace.diff = spots[origin.line], None, None
                trace.part = origin.part
                moved.append(trace)
        return moved

    def _blame_parents(self, jobs: list[tuple[str, str, list[int]]]) -> list[dict[int, Spot]]:
        def one(job: tuple[str, str, list[int]]) -> dict[int, Spot]:
            revision, path, lines = job
            try:
                return blame(self._repo, path, revision, lines)
            except LoreError:
                return {}

        return side_by_side(one, jobs)

    def _prepare(self, shas: set[str]) -> None:
        new = sorted(shas - self._files.keys())
        self._scanned = self._scanned or ensure_matched(self._workspace, new)
        ensure_compared(self._workspace, new)
        if "" in new:
            self._files[""] = uncommitted_diff(self._repo, staged=False)
            if self._untracked:
                path = path_text(os.fsencode(self._file.path))
                others = [diff for diff in self._files[""] if diff.path != path]
                self._files[""] = [*others, whole_file(path, self._file.content)]
        # Without a parent a commit can have moved nothing, and its diff may be the whole project.
        parentless = {sha for sha in new if sha and not commit_info(self._workspace, sha).parents}
        self._files.update((sha, []) for sha in parentless)
        for diff in commit_diffs(self._repo, [sha for sha in new if sha not in self._files]):
            self._files[diff.sha] = diff.files
        self._diffs.update((sha, {x.path: x for x in self._files[sha]}) for sha in new)
        self._origins.update((sha, Origins(self._files[sha])) for sha in new)

    def _restored_in(self, sha: str, path: str) -> dict[int, Origin]:
        if (sha, path) not in self._restored:
            found = self._restored.setdefault((sha, path), {})
            if mentions := perhaps_undone(self._workspace, sha, path):
                with suppress(GitError):  # a partial clone lacks the earlier version
                    found |= self._reverts.restored(sha, mentions, self._files[sha], path)
        return self._restored[sha, path]

    @cached_property
    def _reverts(self) -> "Reverts":
        from lore_why.queries.reverts import Reverts

        return Reverts(self._workspace)

    def _runs_in(self, sha: str, path: str) -> dict[int, Attribution]:
        if (sha, path) not in self._runs:
            state = commit_state(self._workspace.db, sha)
            if state == "merge":
                from lore_why.queries.uncommitted import match_resolution

                runs = match_resolution(self._workspace, commit_info(self._workspace, sha), path)
            elif state in ("pending", "incomplete"):
                # A partial clone may have this file by now, though it lacks others of the commit.
                runs = [run for run in self._match_now(sha) if run.path == path]
            else:
                runs = stored_runs(self._workspace.db, sha, path)
            self._runs[sha, path] = {n: r for r in runs for n in range(r.first, r.last + 1)}
        return self._runs[sha, path]

    def _parts_in(self, sha: str) -> dict[tuple[str, int, int], Attribution]:
        from lore_why.queries.uncommitted import match_parts

        if sha not in self._parts:
            info = commit_info(self._workspace, sha) if sha else None
            files = self._files[sha] or next(commit_diffs(self._repo, [sha])).files
            self._parts[sha] = match_parts(self._workspace, files, info)
        return self._parts[sha]

    def _match_now(self, sha: str) -> list[Attribution]:
        from lore_why.queries.uncommitted import match_now

        if sha not in self._matched_now:
            info = commit_info(self._workspace, sha) if sha else None
            self._matched_now[sha] = match_now(self._workspace, self._files[sha], info)
        return self._matched_now[sha]
