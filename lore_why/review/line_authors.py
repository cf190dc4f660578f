"""Who wrote the lines that a change adds and deletes."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields

from lore_matcher.model import ADDED, REMOVED, Attribution
from lore_matcher.origins import Origins
from lore_why.errors import LoreError
from lore_why.queries.commits import describe_commit
from lore_why.queries.crediting import Credits, requests_of
from lore_why.queries.deliberate.marks import unmuted_marks
from lore_why.queries.tracing import SourceFile, Trace, Tracer, open_file
from lore_why.review.commit_range import ChangedFile, Range
from lore_why.review.model import Deletion, FileLines, HeadLine, PlacedRequest, Undone
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import line_ranges

Located = tuple[str, Trace]  # with the file's path in the change


@dataclass(slots=True)
class Lines:
    requests: list[PlacedRequest] = field(default_factory=list)
    unexplained: list[FileLines] = field(default_factory=list)
    deleted: list[Deletion] = field(default_factory=list)
    deliberate: list[Undone] = field(default_factory=list)
    carried: int = 0
    # For each file, the commits that wrote the lines which it loses, or gains others next to,
    # each with the first such place in the head.
    disturbed: dict[str, dict[str, int]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class LineReader:
    def __init__(self, workspace: Workspace, span: Range, credits: Credits) -> None:
        self._workspace, self._span, self._credits = workspace, span, credits
        self._tracer = Tracer(workspace)
        self._found = Lines()

    def read(self, files: list[ChangedFile]) -> Lines:
        self._read_added(files)
        self._read_deleted(files)
        return self._found

    def _read_added(self, files: list[ChangedFile]) -> None:
        found, own_commits = self._found, set(self._span.commits)
        by_request: dict[tuple[str, str], list[Located]] = defaultdict(list)
        for file in files:
            unexplained = set(file.added)
            for trace in self._trace(file.path, self._span.head, file.added):
                if trace.spot.sha not in own_commits:
                    found.carried += 1
                elif key := self._request_key(trace.run):
                    by_request[key].append((file.path, trace))
                else:
                    continue
                unexplained.remove(trace.line)
            blank = _blank_lines(file, ADDED)
            ranges = line_ranges([(line, line) for line in unexplained])
            if ranges := [r for r in ranges if not blank.issuperset(range(r[0], r[1] + 1))]:
                found.unexplained.append(FileLines(file.path, ranges))
        found.unexplained.sort(key=lambda place: -place.size)
        found.requests = sorted(map(self._request, by_request.values()), key=lambda x: -x.lines)

    def _read_deleted(self, files: list[ChangedFile]) -> None:
        kept = _kept_elsewhere(files)
        by_reason: dict[object, list[Located]] = defaultdict(list)
        for file in files:
            gone = {line for line in file.deleted if (file.old_path, line) not in kept}
            traces = self._trace(file.old_path, self._span.merge_base, [*gone, *file.neighbours])
            self._found.disturbed[file.path] = {
                x.spot.sha: file.landings[x.line] for x in traces[::-1]
            }
            self._find_deliberate(file, [trace for trace in traces if trace.line in gone])
            blank = _blank_lines(file, REMOVED)
            mine: dict[object, list[Trace]] = defaultdict(list)
            for trace in traces:
                if trace.line in gone:
                    mine[self._request_key(trace.run) or trace.spot.sha].append(trace)
            for reason, group in mine.items():
                if not blank.issuperset(trace.line for trace in group):
                    by_reason[reason] += [(file.old_path, trace) for trace in group]
        for located in sorted(by_reason.values(), key=len, reverse=True):
            first = located[0][1]
            request = self._request(located) if self._request_key(first.run) else None
            commit = describe_commit(self._workspace, first.spot.sha)
            self._found.deleted.append(Deletion(commit, request, len(located), _places(located)))

    def _find_deliberate(self, file: ChangedFile, gone: list[Trace]) -> None:
        with suppress(LoreError):  # tracing has reported what the clone lacks
            if gone:
                before = open_file(self._workspace, file.old_path, self._span.merge_base)
                for mark in unmuted_marks(self._workspace, before, gone):
                    if self._credits.may_quote(mark.shared_by) or not mark.session_id:
                        facts = {x.name: getattr(mark, x.name) for x in fields(mark)}
                        at = HeadLine(file.path, file.landings[mark.lines[0]])
                        self._found.deliberate.append(Undone(**facts, at=at))
                self._found.deliberate.sort(key=lambda mark: -mark.weight)

    def _trace(self, path: str, revision: str, lines: list[int]) -> list[Trace]:
        try:
            return self._tracer.trace(SourceFile(path, revision, b"", []), lines)
        except LoreError as error:  # one file that git cannot blame must not hide the rest
            self._found.warnings.append(f"The lines of {path} were not traced. {error}")
            return []

    def _request_key(self, run: Attribution | None) -> tuple[str, str] | None:
        credit = self._credits.of_run(run)
        return (credit.session_id, credit.prompt) if credit else None

    def _request(self, located: list[Located]) -> PlacedRequest:
        credits = [x for _, trace in located if (x := self._credits.of_run(trace.run))]
        [request] = requests_of((credit, 1) for credit in credits)
        return PlacedRequest(
            **asdict(request),
            address=f"{short_id(self._workspace.db, request.session_id)}:{request.turn}",
            shared_by=credits[0].shared_by,
            files=_places(located),
        )


def _places(located: list[Located]) -> list[FileLines]:
    spans = defaultdict(list)
    for path, trace in located:
        spans[path].append((trace.line, trace.line))
    places = (FileLines(path, line_ranges(lines)) for path, lines in spans.items())
    return sorted(places, key=lambda place: -place.size)


def _kept_elsewhere(files: list[ChangedFile]) -> set[tuple[str, int]]:
    """Old lines that the change only moves or reformats."""
    origins = Origins([file.diff for file in files if file.diff])
    found = (origins.of(file.path, line) for file in files for line in file.added)
    return {(origin.path, origin.line) for origin in found if origin}


def _blank_lines(file: ChangedFile, side: int) -> set[int]:
    if not file.diff:
        return set()
    rows = zip(file.diff.numbers(side), file.diff.text.split(b"\n"), strict=True)
    return {number for number, text in rows if not text.strip()}
