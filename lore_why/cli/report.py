"""`lore report`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from typer import Argument

from lore_why.cli.options import AsJson, Since, at_most, one_of, readable, with_workspace
from lore_why.cli.output import folded, line, page, say, say_json, some, styled, terminal_size, warn
from lore_why.cli.wrapping import clip, columns, wrap
from lore_why.queries.blind_spots import without_sessions
from lore_why.queries.freshness import lag
from lore_why.report.model import DigestRequest, Report
from lore_why.report.query import report as draw_up
from lore_why.report.tables import Table, headline, period, tables
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

_BAR, _SHORTEST_BAR = 20, 5
_NAME_ROOM = 16
_FILES_SHOWN = 6


@with_workspace
def report(
    workspace: Workspace,
    path: Annotated[str, Argument(parser=readable)] = "",
    since: Since = None,
    form: Annotated[
        str, one_of(("text", "json", "csv", "markdown"), "--format", help="What to write.")
    ] = "text",
    limit: Annotated[int, at_most("Rows in each table of text or Markdown.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show how much of HEAD agents wrote, what became of their work, and its tokens.

    With --since, also lists that period's requests, each with its commits and files.

    Examples:
      lore report
      lore report src/billing --since "2 weeks ago"
      lore report --format csv > report.csv
    """
    answer = draw_up(workspace, workspace.relative_path(path) if path else "", since)
    shortened = partial(short_id, workspace.db)
    if as_json or form == "json":
        say_json(answer)
    elif form == "text":
        page(_report_lines(answer, shortened, limit))
    else:
        from lore_why.report.documents import report_csv, report_markdown

        say(report_csv(answer) if form == "csv" else report_markdown(answer, shortened, limit))
    warn(*(lag(workspace) or without_sessions(workspace)))


def _report_lines(answer: Report, short_id: Callable[[str], str], limit: int) -> Iterator[str]:
    width = terminal_size().columns
    opening = (f"{answer.path}: " if answer.path else "") + headline(answer)
    yield from (styled(text, "bold") for text in folded(opening, width))
    for table in tables(answer, short_id):
        yield from ("", styled(table.title, "bold"))
        yield from _table_lines(table, limit, width)
    if answer.requests is not None:
        yield from ("", styled(f"Requests{period(answer)} ({len(answer.requests):,})", "bold"))
        for request in answer.requests:
            yield from _request_lines(request, short_id(request.session_id), width)


def _table_lines(table: Table, limit: int, width: int) -> Iterator[str]:
    rows = table.rows[:limit]
    sizes = [
        max(map(len, x)) for x in zip(table.heads[1:], *(x.figures for x in rows), strict=True)
    ]
    room = width - sum(sizes) - 2 * len(sizes) - 2
    longest = max(columns(clip(x, width)) for x in (table.heads[0], *(row.name for row in rows)))
    name_size = min(longest, max(room - _SHORTEST_BAR - 2, _NAME_ROOM))
    room -= name_size + 2
    bar_size = min(_BAR // 2 if any(row.title for row in rows) else _BAR, room)

    def cells(name: str, figures: list[str]) -> str:
        name = clip(name, name_size)
        numbers = (f"  {x:>{size}}" for x, size in zip(figures, sizes, strict=True))
        return f"  {name}{' ' * (name_size - columns(name))}{''.join(numbers)}"

    yield styled(cells(table.heads[0], table.heads[1:]), "dim")
    for row in rows:
        filled = round(bar_size * row.share)
        bar = ["  ", styled("━" * filled, "cyan"), styled("·" * (bar_size - filled), "dim")]
        title = wrap(row.title, room - bar_size - 2, 1) if room - bar_size >= _NAME_ROOM else []
        extras = [*bar, *(f"  {x}" for x in title)] if bar_size >= _SHORTEST_BAR else []
        yield line(cells(row.name, row.figures), *extras)
    if hidden := len(table.rows[limit:]):
        yield styled(f"  and {hidden:,} more", "dim")
    if table.note:
        yield from (styled(text, "dim") for text in folded(f"  {table.note}", width))


def _request_lines(request: DigestRequest, session: str, width: int) -> Iterator[str]:
    size = count(request.lines, "line") if request.commits else "not committed"
    place = styled(f"{request.agent} {session}:{request.turn}", "cyan")
    yield from ("", line(f"  {local_time(request.date)} ", place, styled(f" ({size})", "dim")))
    yield from (f"    {text}" for text in wrap(request.prompt, width - 4, 3))
    for commit in request.commits:
        subject = "".join(wrap(commit.subject, width - 12, 1))
        yield line("    ", styled(commit.sha[:7], "yellow"), f" {subject}")
    files = wrap(some(request.files, _FILES_SHOWN), width - 4, _FILES_SHOWN)
    yield from (styled(f"    {text}", "dim") for text in files)
