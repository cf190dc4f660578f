"""Tokens by model, session and commit."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from lore_why.queries.line_map.fates import Fate
from lore_why.queries.sessions import session_title
from lore_why.report.model import TokenReport, Tokens
from lore_why.store.commits import subjects
from lore_why.store.edits import EditSummary
from lore_why.store.sessions import SessionRow
from lore_why.store.usage import TurnUsage, usage_by_turn
from lore_why.store.workspace import Workspace

_Turn = tuple[str, int]
_Totals = dict[str, list[Sequence[int]]]


def token_report(
    workspace: Workspace,
    sessions: dict[str, SessionRow],
    edits: list[EditSummary],
    fates: dict[str, Fate],
    since: float,
    only: list[EditSummary] | None,
) -> TokenReport:
    """With `only`, of the turns that made those edits and the talk that led to them."""
    commits: dict[_Turn, Counter[str]] = defaultdict(Counter)
    for edit in edits:
        commits[edit.session_id, edit.turn].update(
            fates[edit.id].commits if edit.id in fates else ()
        )
    wanted = None if only is None else {(edit.session_id, edit.turn) for edit in only}
    usage = [x for x in usage_by_turn(workspace.db, since) if x.session_id in sessions]
    by_model: _Totals = defaultdict(list)
    by_session: _Totals = defaultdict(list)
    by_commit: _Totals = defaultdict(list)
    for used, turn in _with_editing_turn(usage, sorted(commits)):
        if wanted is None or turn in wanted:
            by_model[used.model or "unknown"].append(used.counts)
            by_session[used.session_id].append(used.counts)
            for sha, part in _divided(used.counts, commits.get(turn) or Counter({"": 1})):
                by_commit[sha].append(part)
    db, uncommitted = workspace.db, by_commit.pop("", [])
    titles = subjects(db, list(by_commit))
    at_work = {x.id for x in sessions.values() if x.ended >= since and x.turns and not x.shared_by}
    at_work &= at_work if wanted is None else {session_id for session_id, _ in wanted}
    return TokenReport(
        total=_summed("total", [counts for each in by_model.values() for counts in each]),
        by_model=_ranked(by_model, lambda _: ""),
        by_session=_ranked(by_session, lambda name: session_title(db, sessions[name])),
        by_commit=_ranked(by_commit, lambda sha: titles.get(sha, "")),
        uncommitted=_summed("uncommitted", uncommitted),
        sessions_without_usage=len(at_work - by_session.keys()),
    )


def _with_editing_turn(
    usage: list[TurnUsage], turns: list[_Turn]
) -> Iterator[tuple[TurnUsage, _Turn]]:
    """A turn that edited nothing goes with the session's next that did, or else with its last."""
    editing = {name: list(own) for name, own in groupby(turns, lambda turn: turn[0])}
    for used in usage:
        own = editing.get(used.session_id) or [used[:2]]
        yield used, own[min(bisect_left(own, used[:2]), len(own) - 1)]


def _divided(counts: Sequence[int], lines: Counter[str]) -> Iterator[tuple[str, list[int]]]:
    """In proportion to the lines, and so that the parts add up."""
    total, done = lines.total(), 0
    for sha, own in lines.items():
        yield sha, [n * (done + own) // total - n * done // total for n in counts]
        done += own


def _summed(name: str, parts: list[Sequence[int]], title: str = "") -> Tokens:
    given, output, read, written = (sum(part[n] for part in parts) for n in range(4))
    return Tokens(name, title, given, output, read, written, given + output + read + written)


def _ranked(totals: _Totals, title_of: Callable[[str], str]) -> list[Tokens]:
    rows = (_summed(name, parts, title_of(name)) for name, parts in totals.items())
    return sorted(rows, key=lambda row: (-row.total, row.name))
