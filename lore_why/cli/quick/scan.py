"""Scans, and prints what `lore scan` found."""

from collections.abc import Callable
from functools import partial

from lore_why.cli.output import say_result, warn
from lore_why.cli.running import Work
from lore_why.scan.run import ScanReport, scan
from lore_why.store.workspace import Workspace
from lore_why.text import count


def bare(words: list[str], as_json: bool) -> Work | None:
    return None if words else partial(say_scan, as_json=as_json)


def say_scan(
    workspace: Workspace, as_json: bool, run: Callable[[Workspace], ScanReport] = scan
) -> None:
    report = run(workspace)
    warn(*report.warnings)
    say_result(report, as_json, summary(report))


def summary(report: ScanReport) -> str:
    sessions = f"{count(report.sessions, 'session')} ({report.sessions_updated:,} read now)"
    commits = f"{count(report.commits, 'commit')} on all branches ({report.commits_new:,} new)"
    totals = f"{sessions}, {commits}, in {report.seconds:.1f} s."
    advice = (
        " No transcript belongs here yet; `lore share pull` fetches your team's, and `lore status`"
        " shows what was skipped."
    )
    return totals if report.sessions else totals + advice
