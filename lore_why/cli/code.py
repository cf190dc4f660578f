"""`lore why`, `lore blame` and `lore history`."""

import os
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from lore_why.cli.mistakes import explaining_paths
from lore_why.cli.options import (
    AsJson,
    File,
    IncludeWeak,
    Rev,
    UsageError,
    a_place,
    at_most,
    readable,
    with_workspace,
)
from lore_why.cli.output import folded, line, page_result, say_result, styled, terminal_size, warn
from lore_why.cli.quick.why import say_why
from lore_why.cli.wrapping import wrap
from lore_why.queries import files
from lore_why.queries.blind_spots import without_sessions
from lore_why.queries.credit import Request
from lore_why.queries.places import LineRange, read_place
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import local_time

_REQUESTS_SHOWN = 5
_LEAST_ROOM = 20


def _place_or_advice(word: str) -> LineRange:
    if os.path.isfile(word):
        return a_place(word, f" For the whole file, run `lore blame {word}`.")
    is_question = "." not in word and not os.path.exists(word)
    return a_place(word, " For a question in words, use `lore ask`." if is_question else "")


def _lines_named(workspace: Workspace, word: str, rev: str | None) -> LineRange | None:
    """Of FILE::Symbol. None for any other word, and for a file that has :: in its own name."""
    file, mark, name = word.partition("::")
    if not (file and mark and name) or read_place(word) or os.path.lexists(word):
        return None
    from lore_why.queries.symbols import symbol_lines

    with explaining_paths(workspace, file, rev):
        return LineRange(file, *symbol_lines(workspace, workspace.relative_path(file), name, rev))


@with_workspace
def why(
    workspace: Workspace,
    place: Annotated[str, Argument(metavar="FILE:LINE[-LAST]|FILE::SYMBOL", parser=readable)] = "",
    removed: Annotated[
        str | None, Option(metavar="TEXT", help="Ask about a line that held this, and is gone.")
    ] = None,
    rev: Rev = None,
    include_weak: IncludeWeak = False,
    as_json: AsJson = False,
) -> None:
    """Show why a line is there, or was removed, and which conversation did it.

    Scans first if there is no index, or the line is newer than it.

    Examples:
      lore why src/cart.py:42
      lore why src/cart.py:40-60 --rev v1.2
      lore why src/cart.py::Cart.total
      lore why --removed "MAX_ITEMS" src/cart.py
    """
    if removed is not None:
        from lore_why.cli.answers import why_lines
        from lore_why.queries.removed import why_removed

        path = workspace.relative_path(place) if place else None
        answer = why_removed(workspace, removed, path, rev=rev)
        say_result(answer, as_json, why_lines(workspace, answer))
    elif not place:
        raise UsageError("Missing argument 'FILE:LINE[-LAST]'.")
    else:
        lines = _lines_named(workspace, place, rev) or _place_or_advice(place)
        say_why(workspace, lines, as_json, rev, include_weak)


@with_workspace
def blame(
    workspace: Workspace,
    file: File,
    rev: Rev = None,
    include_weak: IncludeWeak = False,
    as_json: AsJson = False,
) -> None:
    """Show every line of a file with its agent and request.

    Commits that only moved, reformatted or restored a line are looked through, and marked with ~.
    Lines that are there on purpose are marked with !.

    Examples:
      lore blame src/cart.py
      lore blame src/cart.py --rev v1.2 --json
    """
    path = workspace.relative_path(file)
    with explaining_paths(workspace, file, rev):
        answer = files.blame_file(workspace, path, rev=rev, include_weak=include_weak)
    page_result(answer, as_json, _blame_lines(workspace, answer), is_code=True)
    if not any(each.git_ai for each in answer.lines):
        warn(*without_sessions(workspace))


def _blame_lines(workspace: Workspace, answer: files.Blame) -> Iterator[str]:
    digits, width = len(str(len(answer.lines))), terminal_size().columns
    agents = [x.agent or (x.git_ai and (x.git_ai.agent or "person")) or "" for x in answer.lines]
    agent_width = max(map(len, agents), default=0)
    previous = None
    for each, agent in zip(answer.lines, agents, strict=True):
        writer = (each.session_id, each.prompt, each.git_ai)
        if (theirs := each.git_ai) and writer != previous:
            name = f"git-ai: {(theirs.session_id or 'typed by')[:12]}"
            request = _cut(theirs.prompt or theirs.author, width - len(name) - 12)
            yield line(" " * 8, styled(f"┌ {name} ", "cyan"), request)
        elif each.session_id and writer != previous:
            name = f"{short_id(workspace.db, each.session_id)}:{each.turn}"
            weak = " (weak)" if each.tier == "weak" else ""
            request = _cut(each.prompt, width - len(name + weak) - 12)
            yield line(" " * 8, styled(f"┌ {name}{weak} ", "cyan"), styled(request, "bold"))
        previous = writer
        yield line(
            styled(f"{(each.commit or '0' * 7)[:7]}{'~' if each.steps else ' '}", "yellow"),
            styled(f"{'│' if agent else ' '} {agent:{agent_width}} ", "cyan"),
            styled(f"{each.line:>{digits}}", "dim"),
            styled("!", "red", "bold") if each.deliberate else " ",
            each.text.expandtabs(4),
        )


def _cut(text: str | None, room: int) -> str:
    return "".join(wrap(text or "", max(room, _LEAST_ROOM), 1))


@with_workspace
def history(
    workspace: Workspace,
    file: Annotated[str, Argument(metavar="FILE[:FIRST-LAST|::SYMBOL]", parser=readable)],
    limit: Annotated[int | None, at_most("Only the latest commits.")] = None,
    rev: Rev = None,
    include_weak: IncludeWeak = False,
    as_json: AsJson = False,
) -> None:
    """List a file's commits, across renames, with the requests behind them.

    Examples:
      lore history src/cart.py
      lore history src/cart.py -n 5 --json
      lore history src/cart.py::Cart.total
    """
    place = symbol = _lines_named(workspace, file, rev or "HEAD")
    if not place and read_place(file) and not os.path.lexists(file):
        place = a_place(file)
    file, lines = (place.file, (place.first, place.last)) if place else (file, None)
    path = workspace.relative_path(file)
    with explaining_paths(workspace, file, rev):
        if lines and not (symbol or rev):
            lines = files.lines_in_head(workspace, path, *lines)
        answer = files.history(
            workspace, path, rev=rev, include_weak=include_weak, limit=limit, lines=lines
        )
    page_result(answer, as_json, _history_lines(workspace, answer))


def _history_lines(workspace: Workspace, answer: files.History) -> Iterator[str]:
    from lore_why.cli.answers import note_lines  # slow to load, and `blame` does without

    if not answer.commits:
        yield f"{answer.file} has not been committed yet."
    for commit in answer.commits:
        renamed = f" as {commit.file}" if commit.file != answer.file else ""
        headline = f"{local_time(commit.date)} {commit.subject}"
        yield from commit_lines(commit.sha, headline, f"({commit.author}){renamed}")
        yield from request_lines(workspace, commit.requests[:_REQUESTS_SHOWN])
        if more := commit.requests[_REQUESTS_SHOWN:]:
            yield styled(f"    and {len(more)} more: lore show {commit.sha[:7]}", "dim")
        if commit.committed_by and not commit.requests:
            yield styled(f"    committed by {short_id(workspace.db, commit.committed_by)}", "dim")
    if answer.notes:
        yield ""
        yield from note_lines(answer.notes)


def commit_lines(sha: str, headline: str, byline: str) -> Iterator[str]:
    room = terminal_size().columns - 8
    rows = [[text] for text in folded(headline, room)]
    if len(folded(f"{rows[-1][0]} {byline}", room)) == 1:
        rows[-1].append(styled(f" {byline}", "dim"))
    else:
        rows += ([styled(text, "dim")] for text in folded(byline, room))
    yield line(styled(sha[:7], "yellow"), " ", *rows[0])
    yield from (line(" " * 8, *row) for row in rows[1:])


def request_lines(workspace: Workspace, requests: list[Request]) -> Iterator[str]:
    for request in requests:
        name = f"{request.agent} {short_id(workspace.db, request.session_id)}:{request.turn}"
        size = f"({request.size}{', weak' if request.tier == 'weak' else ''})"
        yield line("    ", styled(name, "cyan"), " ", styled(size, "dim"))
        yield from (f"      {x}" for x in wrap(request.prompt, terminal_size().columns - 6, 2))
