"""`lore ci` and `lore pr-comment`."""

import os
from typing import Annotated

from typer import Option

from lore_why.cli.notes.printing import say_findings
from lore_why.cli.options import AsJson, with_workspace
from lore_why.cli.output import say, say_json, warn
from lore_why.cli.share import RemoteName, pull_summary
from lore_why.share.ci import run_ci
from lore_why.store.workspace import Workspace
from lore_why.text import count


@with_workspace
def ci(
    workspace: Workspace,
    push: Annotated[
        bool, Option(help="Publish the attributions in refs/lore/attributions.")
    ] = False,
    allow_broken_anchors: Annotated[bool, Option(help="Report them, but exit 0.")] = False,
    remote: RemoteName = None,
    as_json: AsJson = False,
) -> int:
    """Pull shared sessions, match new commits and verify the notes.

    It needs the full history, and no transcripts. It exits 1 if a note, anchor or link is broken.

    Examples:
      lore ci
      lore ci --push --json
    """
    report = run_ci(workspace, remote, push=push)
    warn(*report.warnings)
    if as_json:
        say_json(report)
    else:
        say(pull_summary(report.pulled) if report.pulled else "There is no remote to pull from.")
        say(f"Matched {report.commits_matched:,} of {count(report.commits, 'commit')} in this run.")
        if report.pushed:
            say(f"Pushed the attributions to {report.pushed}.")
        say_findings(report.findings, report.notes)
    if report.findings:
        warn(f"Found {count(len(report.findings), 'problem')}; `lore verify` helps to mend notes.")
    return int(bool(report.findings) and not allow_broken_anchors)


@with_workspace
def pr_comment(workspace: Workspace) -> None:
    """In a GitHub Actions job, keep one comment on the pull request, and annotate its diff.

    It quotes only what was shared. It reads the job's variables, and needs GITHUB_TOKEN with
    `pull-requests: write`. Where GitHub takes no comment, it warns and exits 0.

    Examples:
      lore pr-comment
    """
    from lore_why.review.pull_request import publish

    for text in publish(workspace, os.environ):
        say(text)
