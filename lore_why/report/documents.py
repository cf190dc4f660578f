"""A report as Markdown and as CSV, in which other people's text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from lore_why.privacy.markdown import literal
from lore_why.report.model import DigestRequest, Report
from lore_why.report.tables import Table, headline, period, tables
from lore_why.text import count, local_time, printable

_BAR = 10
_PROSE = 400
_COLUMNS = """table name title lines total written committed surviving
              input output cache_read cache_write date commits files"""


def report_markdown(report: Report, short_id: Callable[[str], str], limit: int) -> str:
    blocks = ["## lore report" + (f" on {literal(report.path)}" if report.path else "")]
    blocks += [headline(report), *(_table(x, limit) for x in tables(report, short_id))]
    if report.requests is not None:
        items = "\n".join(_request(x, short_id) for x in report.requests)
        blocks += [f"### Requests{period(report)}", items or "None led to an edit."]
    return "\n\n".join(blocks)


def _table(table: Table, limit: int) -> str:
    titled = any(row.title for row in table.rows)
    lines = [[*table.heads, "", *["title"] * titled]]
    lines.append(["---", *["--:"] * (len(table.heads) - 1), *["---"] * (1 + titled)])
    for row in table.rows[:limit]:
        name = row.name if table.own_words else _cell(row.name)
        lines.append(
            [name, *row.figures, "█" * round(_BAR * row.share), *[_cell(row.title)] * titled]
        )
    more = f"And {len(table.rows) - limit:,} more." * (len(table.rows) > limit)
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"### {table.title}", body, f"{more} {table.note}".strip()]))


def _cell(text: str) -> str:
    """A bar ends a cell even in a code span, and parsers disagree on how to escape it."""
    return literal(text.replace("|", "\N{BROKEN BAR}")) if text else ""


def _request(request: DigestRequest, short_id: Callable[[str], str]) -> str:
    place = literal(f"{short_id(request.session_id)}:{request.turn}")
    size = count(request.lines, "line") if request.commits else "not committed"
    lines = [f"- {local_time(request.date)} {literal(request.prompt, _PROSE)} ({place}, {size})"]
    lines += (f"  - {x.sha[:7]} {literal(x.subject)}" for x in request.commits)
    return "\n".join([*lines, f"  - {', '.join(map(literal, request.files))}"])


def report_csv(report: Report) -> str:
    """One sheet with every row, named by its field in the JSON."""
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, _COLUMNS.split(), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _inert(x) for key, x in row.items()} for row in _records(report))
    return sheet.getvalue().removesuffix("\n")


def _records(report: Report) -> Iterator[dict[str, object]]:
    yield {"table": "head", "name": report.commit, "lines": report.explained, "total": report.lines}
    names = "by_agent by_model by_folder unexplained unexplained_by_folder work"
    lists: dict[str, Sequence[Any]] = {name: getattr(report, name) for name in names.split()}
    for kind in ("model", "session", "commit"):
        lists[f"tokens_by_{kind}"] = getattr(report.tokens, f"by_{kind}")
    lists["tokens"] = [report.tokens.total, report.tokens.uncommitted]
    yield from ({"table": name, **asdict(row)} for name, rows in lists.items() for row in rows)
    for request in report.requests or ():
        yield {
            "table": "requests",
            "name": f"{request.session_id}:{request.turn}",
            "title": request.prompt,
            "lines": request.lines,
            "date": request.date,
            "commits": " ".join(commit.sha for commit in request.commits),
            "files": ", ".join(request.files),
        }


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, and may part cells at a `;`."""
    if not isinstance(value, str):
        return value
    return re.sub(r"""(^|;)(?=[ "]*[=+\-@＝＋－＠])""", r"\1'", " ".join(printable(value).split()))
