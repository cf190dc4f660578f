"""`lore scan`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from lore_why.cli.options import AsJson, Repo, UsageError, a_path
from lore_why.cli.output import say, say_json, warn
from lore_why.cli.quick.scan import say_scan, summary
from lore_why.cli.running import in_each_repository, in_workspace
from lore_why.scan.run import ScanReport
from lore_why.scan.run import scan as run_scan
from lore_why.store.workspace import Workspace


def scan(
    everywhere: Annotated[bool, Option("--all", help="Every repository scanned before.")] = False,
    transcripts: Annotated[
        list[Path],
        Option(
            metavar="FOLDER",
            parser=a_path,
            help="Also read transcripts from here. May be repeated.",
        ),
    ] = [],
    moved_from: Annotated[
        list[str], Option(metavar="FOLDER", help="Where the repository once was.")
    ] = [],
    max_commits: Annotated[
        int | None, Option(min=1, help="Match only the latest commits now.")
    ] = None,
    ignored: Annotated[bool, Option("--broad", "--no-graph", hidden=True)] = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> int | None:
    """Archive new transcripts and match them to commits.

    Only what is new is read. Agents delete old transcripts, so scan now and then.

    Examples:
      lore scan
      lore scan --transcripts ~/old-laptop/.claude
      lore scan --all
    """
    if everywhere and moved_from:
        raise UsageError("--moved-from is about one repository; leave out --all.")
    run = partial(run_scan, folders=transcripts, moved_from=moved_from, max_commits=max_commits)
    if everywhere:
        return _scan_all(run, as_json)
    return in_workspace(repo, partial(say_scan, as_json=as_json, run=run))


def _scan_all(run: Callable[[Workspace], ScanReport], as_json: bool) -> int:
    reports, failed = [], False
    for _, report in in_each_repository(run):
        if report is None:
            failed = True
            continue
        reports.append(report)
        warn(*report.warnings)
        if not as_json:
            say(f"{report.repo}: {summary(report)}")
    if as_json:
        say_json({"repositories": reports})
    elif not reports and not failed:
        say("No repository to scan. Run `lore scan` in one first.")
    return int(failed)
