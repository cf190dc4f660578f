"""A tracked file: its text a page at a time, who wrote which stretch, and why."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from lore_matcher.model import STRONG
from lore_why.browse.memo import remembered
from lore_why.browse.paging import after
from lore_why.browse.syntax import Tokens, highlight
from lore_why.browse.tracked import last_change, require_tracked
from lore_why.explain.explanation import request_for
from lore_why.queries.sessions import Session, get_session
from lore_why.queries.tracing import SourceFile, open_file, trace_lines
from lore_why.queries.why import Why, why
from lore_why.store.edits import edit_facts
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


@dataclass(slots=True)
class Stretch:
    """Neighbouring lines with one origin."""

    first: int
    last: int
    commit: str | None
    session_id: str | None
    turn: int | None
    request: int | None  # a position in `requests`


@dataclass(slots=True)
class Gutter:
    file: str
    stretches: list[Stretch]
    requests: list[str]
    sessions: list[Session]


def file_page(
    workspace: Workspace, path: str, rev: str | None, until: int | None, offset: int, limit: int
) -> FilePage:
    if not rev and until is not None:
        rev = last_change(workspace, path, until)
    file = _open(workspace, path, rev)
    lines = workspace.redactor.text("\n".join(file.lines)).split("\n") if file.lines else []
    start = 0 if offset <= _LEXED_FROM_START else offset
    rows = highlight(path, lines[start : offset + limit + _LOOKAHEAD])[offset - start :][:limit]
    return FilePage(
        path, file.revision or None, rows, len(lines), after(offset + limit, len(lines))
    )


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


def line_why(workspace: Workspace, path: str, line: int, rev: str | None, weak: bool) -> Why:
    return why(workspace, path, line, rev=require_tracked(workspace, path, rev), include_weak=weak)


def _open(workspace: Workspace, path: str, rev: str | None) -> SourceFile:
    return open_file(workspace, path, require_tracked(workspace, path, rev))


@remembered(64)
def _gutter(workspace: Workspace, path: str, sha: str | None, lines: range, _state: str) -> Gutter:
    stretches: list[Stretch] = []
    requests: dict[str, int] = {}
    previous = None

    @cache
    def asked(edit_id: str) -> tuple[int, int]:
        request = requests.setdefault(request_for(workspace.db, edit_id), len(requests))
        return edit_facts(workspace.db, edit_id).turn, request

    for line in trace_lines(workspace, open_file(workspace, path, sha), lines):
        run = line.run if line.run and line.run.confidence >= STRONG else None
        turn, request = asked(run.edit_id) if run else (None, None)
        origin = line.spot.sha or None, run.session_id if run else None, turn, request
        if origin == previous:
            stretches[-1].last = line.line
        else:
            stretches.append(Stretch(line.line, line.line, *origin))
        previous = origin
    present = dict.fromkeys(stretch.session_id for stretch in stretches)
    sessions = [get_session(workspace.db, session_id) for session_id in present if session_id]
    return Gutter(path, stretches, list(requests), sessions)
