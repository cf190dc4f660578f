"""A report as tables, which the terminal and Markdown only draw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lore_why.report.model import FolderShare, Report, Share, Tokens
from lore_why.text import count, local_time

CAUSES = {
    "older": "older than every transcript",
    "file-not-edited": "no session had edited the file",
    "no-match": "sessions edited the file, but not the line",
    "weak": "only a weak match",
    "merge": "first in a merge commit",
    "shallow": "older than this shallow clone",
    "incomplete": "this clone lacks some of the past",
    "not-scanned": "not scanned yet",
    "excluded": "in exclude.paths",
    "no-sessions": "no transcript was found",
}


class Row(NamedTuple):
    name: str
    figures: list[str]
    share: float  # how long its bar is
    title: str = ""


@dataclass(slots=True)
class Table:
    title: str
    heads: list[str]  # of the name, and of each figure
    rows: list[Row]
    own_words: bool = False  # the names are lore's, not a user's or an agent's
    note: str = ""


def headline(report: Report) -> str:
    if not report.commit:
        return "Nothing is committed yet."
    share = f"{report.explained:,} of {count(report.lines, 'line')}"
    return (
        f"Agents wrote {share} ({percent(report.explained, report.lines)}) at {report.commit[:7]}."
    )


def period(report: Report) -> str:
    return f" since {local_time(report.since)}" if report.since else ""


def percent(part: int, whole: int) -> str:
    """Rounding never makes some look like none, or like all."""
    share = round(100 * part / whole) if whole else 0
    return "<1%" if part and not share else ">99%" if share == 100 and part < whole else f"{share}%"


def tables(report: Report, short_id: Callable[[str], str]) -> Iterator[Table]:
    """Those that have rows."""
    both = [*_of_head(report), _work(report), *_of_tokens(report, short_id)]
    return (table for table in both if table.rows)


def _of_head(report: Report) -> Iterator[Table]:
    def rows(shares: Sequence[Share]) -> list[Row]:
        whole = report.lines
        return [
            Row(x.name, [f"{x.lines:,}", percent(x.lines, whole)], x.lines / whole) for x in shares
        ]

    yield Table("By agent", ["agent", "lines", "share"], rows(report.by_agent))
    yield Table("By model", ["model", "lines", "share"], rows(report.by_model))
    folders = {x.name: FolderShare(x.name, 0, x.total) for x in report.unexplained_by_folder}
    folders |= {x.name: x for x in report.by_folder}
    by_size = [
        Row(x.name, [f"{x.total:,}", f"{x.lines:,}", percent(x.lines, x.total)], x.lines / x.total)
        for x in sorted(folders.values(), key=lambda x: (-x.total, x.name))
    ]
    yield Table("By folder", ["folder", "lines", "by agents", "share"], by_size)
    causes = rows([Share(CAUSES[x.name], x.lines) for x in report.unexplained])
    yield Table("Unexplained", ["cause", "lines", "share"], causes, own_words=True)


def _work(report: Report) -> Table:
    rows = []
    for x in report.work:
        parts = [f"{n:,} ({percent(n, x.written)})" for n in (x.committed, x.surviving)]
        rows.append(Row(x.name, [f"{x.written:,}", *parts], x.surviving / x.written))
    heads = ["model", "written", "committed", "still there"]
    return Table(f"What became of the lines written{period(report)}", heads, rows)


def _of_tokens(report: Report, short_id: Callable[[str], str]) -> Iterator[Table]:
    tokens = report.tokens

    def table(kind: str, used: list[Tokens], name: Callable[[str], str], note: str = "") -> Table:
        heads = ["input", "output", "cache read", "cache write"] * (kind == "model") + ["total"]
        rows = []
        for x in used:
            counts = (x.input, x.output, x.cache_read, x.cache_write, x.total)[-len(heads) :]
            share = x.total / (used[0].total or 1)
            rows.append(Row(name(x.name), list(map(_rounded, counts)), share, x.title))
        return Table(f"Tokens by {kind}{period(report)}", [kind, *heads], rows, note=note)

    unknown = f"No tokens are on record for {count(tokens.sessions_without_usage, 'session')}."
    rest = f"{_rounded(tokens.uncommitted.total)} more went into work that was not committed."
    yield table("model", tokens.by_model, str, unknown * bool(tokens.sessions_without_usage))
    yield table("session", tokens.by_session, short_id)
    yield table("commit", tokens.by_commit, lambda x: x[:7], rest * bool(tokens.uncommitted.total))


def _rounded(number: int) -> str:
    for size, mark in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.1f}{mark}"
    return str(number)
