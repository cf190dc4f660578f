"""A tracked file: its text a page at a time, who wrote which stretch, and why."""

from dataclasses import dataclass, replace
from hashlib import sha256

from lore_why import files
from lore_why.browse.caching import cached_per_scan
from lore_why.browse.paging import after
from lore_why.browse.syntax import Tokens, highlight
from lore_why.browse.tracked import last_change, last_version
from lore_why.errors import LoreError
from lore_why.queries.credit import Credit, SessionCredit
from lore_why.queries.crediting import Credits
from lore_why.queries.deliberate.marks import Deliberate, unmuted_marks
from lore_why.queries.gate import require_shown, shown_lines
from lore_why.queries.line_map.spans import map_lines
from lore_why.queries.rows import Row, why_rows
from lore_why.queries.sessions import Session, get_session
from lore_why.queries.tracing import SourceFile, open_file
from lore_why.queries.why import Why, why
from lore_why.store.workspace import Workspace

_LEXED_FROM_START = 6000  # a later page is lexed alone, at the risk of starting inside a string
_LOOKAHEAD = 200  # for the end of a comment or string that the page cuts


@dataclass(slots=True)
class FilePage:
    file: str
    rev: str | None  # none for the working tree
    items: list[Tokens]
    total: int
    next_offset: int | None
    stamp: str  # changes with the file on the disk; empty for a commit's
    gone: bool = False  # it is shown as it last was


@dataclass(slots=True)
class Stretch:
    """Neighbouring lines with one origin."""

    first: int
    last: int
    commit: str | None
    session_id: str | None
    turn: int | None
    request: int | None  # a position in `requests`
    git_ai: Credit | None  # with no session: what refs/notes/ai says


@dataclass(slots=True)
class Gutter:
    file: str
    stretches: list[Stretch]
    requests: list[str]
    sessions: list[Session]


@dataclass(slots=True)
class Marked:
    file: str
    deliberate: list[Deliberate]


@dataclass(kw_only=True)
class WhyWithRows(Why):
    rows: list[Row]


def file_page(
    workspace: Workspace, path: str, rev: str | None, until: int | None, offset: int, limit: int
) -> FilePage:
    if not rev and until is not None:
        rev = last_change(workspace, path, until)
    stamp = "" if rev else files.stamp(workspace.root / path)
    file = _open(workspace, path, rev)
    lines = shown_lines(workspace, file)
    start = 0 if offset <= _LEXED_FROM_START else offset
    rows = highlight(path, lines[start : offset + limit + _LOOKAHEAD])[offset - start :][:limit]
    return FilePage(
        path, file.revision or None, rows, len(lines), after(offset + limit, len(lines)), stamp
    )


def last_page(
    workspace: Workspace, path: str, until: int | None, offset: int, limit: int
) -> FilePage:
    """As `file_page`, but a file that is gone is shown as it last was."""
    try:
        return file_page(workspace, path, None, until, offset, limit)
    except LoreError as error:
        is_gone = error.code in ("untracked", "absent")
        if not (rev := is_gone and last_version(workspace, path, until)):
            raise
    return replace(file_page(workspace, path, rev, until, offset, limit), gone=True)


def has_changed(workspace: Workspace, path: str, stamp: str) -> bool:
    """Since the page with that stamp. It tells nothing of a file that may not be shown."""
    if stamp == files.stamp(workspace.root / path):
        return False
    require_shown(workspace, path, tracked_only=True)
    return True


def gutter(
    workspace: Workspace, path: str, rev: str | None, first: int = 1, last: int | None = None
) -> Gutter:
    """A screenful of lines takes a fraction of the time of a long file."""
    file = _open(workspace, path, rev)
    lines = range(first, min(last or len(file.lines), len(file.lines)) + 1)
    state = (
        "" if file.revision else f"{workspace.repo.commit_id()}{sha256(file.content).digest()!r}"
    )
    return _gutter(workspace, path, file.revision or None, lines, state)


def deliberate_lines(workspace: Workspace, path: str, rev: str | None) -> Marked:
    file = _open(workspace, path, rev)
    traces = map_lines(workspace, file, range(1, len(file.lines) + 1))
    return Marked(path, unmuted_marks(workspace, file, traces))


def line_why(
    workspace: Workspace, path: str, line: int, rev: str | None, *, weak: bool, rows: bool
) -> Why:
    sha = require_shown(workspace, path, rev, tracked_only=True)
    answer = why(workspace, path, line, rev=sha, include_weak=weak)
    if not rows:
        return answer
    return WhyWithRows(**vars(answer), rows=why_rows(workspace.db, answer, "the button"))


def _open(workspace: Workspace, path: str, rev: str | None) -> SourceFile:
    sha = require_shown(workspace, path, rev, tracked_only=True)
    try:
        return open_file(workspace, path, sha)
    except LoreError as error:
        if error.code == "not-found":  # though git tracks it
            error.code = "unreadable"
        raise


@cached_per_scan(64)
def _gutter(workspace: Workspace, path: str, sha: str | None, lines: range, _state: str) -> Gutter:
    stretches: list[Stretch] = []
    requests: dict[str, int] = {}
    previous = None
    file = open_file(workspace, path, sha)
    traces = map_lines(workspace, file, lines)
    credits = Credits(workspace).of_lines(file, traces)
    for trace in traces:
        credit, commit = credits.get(trace.line), trace.spot.sha or None
        if isinstance(credit, SessionCredit):
            request = requests.setdefault(credit.prompt, len(requests))
            origin = Stretch(0, 0, commit, credit.session_id, credit.turn, request, None)
        else:
            origin = Stretch(0, 0, commit, None, None, None, credit)
        if origin == previous:
            stretches[-1].last = trace.line
        else:
            stretches.append(replace(origin, first=trace.line, last=trace.line))
        previous = origin
    present = dict.fromkeys(stretch.session_id for stretch in stretches)
    sessions = [get_session(workspace.db, session_id) for session_id in present if session_id]
    return Gutter(path, stretches, list(requests), sessions)
