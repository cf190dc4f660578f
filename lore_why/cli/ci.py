"""`lore ci`."""

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import say, say_json, styled, warn
from lore_why.cli.share import remote_option
from lore_why.cli.sharing import pull_summary
from lore_why.store.workspace import Workspace
from lore_why.text import count


@click.command()
@click.option("--push", is_flag=True, help="Publish the attributions in refs/lore/attributions.")
@click.option("--allow-broken-anchors", is_flag=True, help="Report them, but exit 0.")
@remote_option
@json_option
@with_workspace
def ci(
    workspace: Workspace, push: bool, allow_broken_anchors: bool, remote: str | None, as_json: bool
) -> int:
    """Pull shared sessions, match new commits and verify the notes.

    It needs the full history, and no transcripts. It exits 1 if a note, anchor or link is broken.

    \b
    Examples:
      lore ci
      lore ci --push --json
    """
    from lore_why.cli.notes.common import describe
    from lore_why.share.ci import run_ci

    report = run_ci(workspace, remote, push=push)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        say_json(report)
    else:
        say(pull_summary(report.pulled) if report.pulled else "There is no remote to pull from.")
        say(f"Matched {report.commits_matched:,} of {count(report.commits, 'commit')} in this run.")
        if report.pushed:
            say(f"Pushed the attributions to {report.pushed}.")
        for finding in report.findings:
            say(styled(f"{finding.file}:{finding.line}: ", "bold"), describe(finding))
        if not report.findings:
            say(f"Checked {count(report.notes, 'note')}; every anchor and link holds.")
    if report.findings:
        warn(f"Found {count(len(report.findings), 'problem')}; `lore verify` helps to mend notes.")
    return int(bool(report.findings) and not allow_broken_anchors)
