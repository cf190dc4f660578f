"""`lore scan` and `lore status`."""

import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lore_why.cli.options import (
    chosen_repo,
    json_option,
    repo_option,
    surviving_damage,
    with_workspace,
)
from lore_why.cli.output import say, say_json, say_lines, styled, table, warn
from lore_why.cli.progress import ProgressBar
from lore_why.errors import LoreError
from lore_why.scan.repositories import known_repositories
from lore_why.scan.run import ScanReport
from lore_why.scan.run import scan as run_scan
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

if TYPE_CHECKING:
    from lore_why.queries.status import Status


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Every repository scanned before.")
@click.option(
    "--transcripts",
    "folders",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also read transcripts from here. May be repeated.",
)
@click.option(
    "--moved-from", metavar="FOLDER", multiple=True, help="Where the repository once was."
)
@click.option("--max-commits", type=click.IntRange(1), help="Match only the latest commits now.")
@click.option("--broad", is_flag=True, hidden=True, expose_value=False)
@click.option("--no-graph", is_flag=True, hidden=True, expose_value=False)
@json_option
@repo_option
def scan(
    everywhere: bool,
    folders: tuple[Path, ...],
    moved_from: tuple[str, ...],
    max_commits: int | None,
    as_json: bool,
    repo: str | None,
) -> int:
    """Archive new transcripts and match them to commits.

    Only what is new is read. Agents delete old transcripts, so scan now and then.

    \b
    Examples:
      lore scan
      lore scan --transcripts ~/old-laptop/.claude
      lore scan --all
    """

    if everywhere and moved_from:
        raise click.UsageError("--moved-from is about one repository; leave out --all.")
    run = partial(run_scan, folders=folders, moved_from=moved_from, max_commits=max_commits)

    def scan_one(path: Path | str) -> ScanReport:
        with Workspace(path, ProgressBar()) as workspace:
            report: ScanReport = surviving_damage(workspace, lambda: run(workspace))
        for warning in report.warnings:
            warn(warning)
        if not as_json:
            say(f"{report.repo}: " if everywhere else "", _summary(report))
        return report

    reports, failed = [], False
    for path in known_repositories() if everywhere else [Path(chosen_repo(repo))]:
        if everywhere and not (path / ".git").exists() and not (path / "HEAD").exists():
            warn(f"{path} is gone, so it was skipped.")
            continue
        try:
            reports.append(scan_one(path))
        except (LoreError, OSError) as error:
            if not everywhere:
                raise
            warn(f"{path}: {error}")
            failed = True
    if as_json:
        say_json({"repositories": reports} if everywhere else reports[0])
    elif not reports and not failed:
        say("No repository to scan. Run `lore scan` in one first.")
    return int(failed)


def _summary(report: ScanReport) -> str:
    sessions = f"{count(report.sessions, 'session')} ({report.sessions_updated:,} read now)"
    commits = f"{count(report.commits, 'commit')} on all branches ({report.commits_new:,} new)"
    totals = f"{sessions}, {commits}, in {report.seconds:.1f} s."
    advice = " No transcript belongs here yet; `lore status` shows what was skipped."
    return totals if report.sessions else totals + advice


@click.command()
@json_option
@with_workspace
def status(workspace: Workspace, as_json: bool) -> None:
    """Show how fresh the index is, what it explains, and what it cannot.

    \b
    Examples:
      lore status
      lore status --json
    """
    from lore_why.queries.status import status as ask_status

    answer = ask_status(workspace)
    if as_json:
        say_json(answer)
    else:
        say_lines(status_lines(answer))


def status_lines(answer: "Status") -> list[str]:
    rows = [
        [styled(label if number == 0 else "", "bold"), text]
        for label, texts in _status_sections(answer)
        for number, text in enumerate(texts)
    ]
    return list(table(rows))


def _status_sections(answer: "Status") -> Iterator[tuple[str, list[str]]]:
    from lore_why.queries.status import BLIND_SPOTS

    yield "Repository", [answer.repo]
    yield "Scanned", [_freshness(answer)]
    if answer.scanned:
        agents = ", ".join(f"{number:,} {agent}" for agent, number in answer.sessions.items())
        yield "Sessions", [agents or "none; `lore scan --transcripts FOLDER` reads another folder"]
        found = answer.coverage
        yield (
            "Coverage",
            [
                _share(found.commits_explained, found.commits, "commits on this branch"),
                _share(
                    found.lines_explained, found.lines, "lines added since the first transcript"
                ),
            ],
        )
        spots = answer.blind_spots.items()
        yield "Blind spots", [f"{count(n, 'commit')}: {BLIND_SPOTS[name]}" for name, n in spots]
    skipped = [f"{number:,} × {cause}" for cause, number in answer.skipped.items()]
    skipped += [f"{path}: {cause}" for path, cause in answer.unreadable.items()]
    if answer.other_projects:
        skipped.append(f"{count(answer.other_projects, 'transcript')} of other projects")
    skipped += [
        f"sessions in a folder that is gone; if it was this one, run `lore scan --moved-from {x}`"
        for x in map(shlex.quote, answer.possible_earlier_paths[:3])
    ]
    if answer.withheld:
        skipped.append(f"{count(answer.withheld, 'session')} forgotten or excluded")
    yield "Skipped", skipped
    kinds = ", ".join(f"{number:,} {kind}" for kind, number in answer.notes.items())
    yield "Notes", [kinds or "none", *answer.broken_notes]


def _freshness(answer: "Status") -> str:
    if not answer.scanned:
        return "never; run `lore scan`"
    when = local_time(answer.scanned, clock=True)
    if answer.fresh:
        return f"{when}, up to date"
    commits = count(answer.new_commits, "commit")
    transcripts = count(answer.changed_transcripts, "transcript")
    return f"{when}; {commits} and {transcripts} are newer, so run `lore scan`"


def _share(part: int, whole: int, what: str) -> str:
    return f"{part:,} of {whole:,} {what}" + (f" ({part / whole:.0%})" if whole else "")
