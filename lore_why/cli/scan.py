"""`lore scan` and `lore status`."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lore_why.cli.options import AsJson, Repo, UsageError, a_path, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, table, warn
from lore_why.cli.quick.scan import say_scan, summary
from lore_why.cli.running import in_workspace
from lore_why.errors import LoreError
from lore_why.scan.repositories import known_repositories
from lore_why.scan.run import ScanReport
from lore_why.scan.run import scan as run_scan
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

if TYPE_CHECKING:
    from lore_why.queries.status import Status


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

    \b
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
    for path in known_repositories():
        if not (path / ".git").exists() and not (path / "HEAD").exists():
            warn(f"{path} is gone, so it was skipped.")
            continue
        try:
            report = in_workspace(path, run)
        except (LoreError, OSError) as error:
            warn(f"{path}: {error}")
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


@with_workspace
def status(workspace: Workspace, as_json: AsJson = False) -> None:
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
