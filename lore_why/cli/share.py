"""`lore share`."""

import sys
from functools import partial
from typing import Annotated

from typer import Argument, Option, Typer

from lore_why.cli.options import AsJson, Yes, with_workspace
from lore_why.cli.output import (
    line,
    page,
    say,
    say_json,
    say_lines,
    say_result,
    size_text,
    styled,
    table,
    unstyled,
    warn,
)
from lore_why.cli.prompts import confirm
from lore_why.cli.share_preview import preview_lines
from lore_why.errors import LoreError
from lore_why.queries.freshness import refresh
from lore_why.queries.sessions import find_session, require_session
from lore_why.scan.run import scan
from lore_why.share.overview import preview, sharing, was_shared
from lore_why.share.pull import Pulled
from lore_why.share.pull import pull as pull_records
from lore_why.share.push import carry_out, plan_push
from lore_why.share.push import withdraw as take_back
from lore_why.share.remote import Remote
from lore_why.store import withholding
from lore_why.store.sessions import short_id
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_CANNOT_UNPUBLISH = (
    "Git cannot unpublish: whoever has fetched a record can keep it, and the remote may serve it "
    "until it collects garbage. Change any secret that was in one."
)

RemoteName = Annotated[
    str | None, Option(metavar="NAME|URL", help="The remote. Default: origin, or the only one.")
]
_Sessions = Annotated[list[str], Argument(metavar="SESSION")]
share = Typer(no_args_is_help=True)


@share.callback()
def _share() -> None:
    """Share what explains your commits, through git.

    Examples:
      lore share push
      lore share pull
      lore share withdraw 6a1c2c0f
    """


@share.command()
@with_workspace
def push(
    workspace: Workspace,
    whole: Annotated[
        list[str], Option(metavar="SESSION", help="Share every turn. May be repeated.")
    ] = [],
    include_unpushed: Annotated[
        bool, Option(help="Also explain commits the remote lacks.")
    ] = False,
    dry_run: Annotated[bool, Option("-n", "--dry-run", help="Only show what would leave.")] = False,
    full: Annotated[bool, Option("--full", help="Show every word that would leave.")] = False,
    raw: Annotated[bool, Option(help="Print the very records that would leave, and stop.")] = False,
    yes: Yes = False,
    remote: RemoteName = None,
    as_json: AsJson = False,
) -> None:
    """Show what would leave, ask, and push it.

    What leaves is what `lore why` shows for the commits that the remote has, so push those first.

    Examples:
      lore share push
      lore share push --dry-run --full
      lore share push --whole 6a1c2c0f --yes
    """
    target = Remote(workspace.repo, remote)
    plan = plan_push(workspace, target, whole=_ids(workspace, whole), unpushed=include_unpushed)
    shown = preview(workspace, plan)
    warn(*shown.warnings)
    if raw:
        say_lines(x for each in plan.outgoing for x in each.data.decode().split("\n") if x)
        return
    changes = shown.sessions or shown.withdrawn
    short = partial(short_id, workspace.db)
    lines = preview_lines(shown, short, full=full, include_unpushed=include_unpushed)
    if not as_json:
        show = say_lines if yes else page
        show(lines)
    elif changes and not (yes or dry_run):
        print(unstyled("\n".join(map(line, lines))), file=sys.stderr)
    if not dry_run:
        if changes and not yes:
            _confirm(f"Push to {shown.remote}?")
        carry_out(workspace, plan)
        shown.pushed = bool(changes)
    if as_json:
        say_json(shown)
    elif shown.pushed:
        say(f"Pushed to {shown.ref}. Teammates get it with `lore share pull`.")


def _ids(workspace: Workspace, names: list[str]) -> list[str]:
    """A session that has only just begun is not in the index yet."""
    if not all(find_session(workspace, name) for name in names):
        refresh(workspace)
    return [require_session(workspace, name) for name in names]


def _confirm(question: str) -> None:
    if not confirm(question, undone="Nothing was pushed"):
        raise LoreError(
            "Nothing was pushed; `lore share withhold SESSION` keeps one back.", "refused"
        )


@share.command()
@with_workspace
def pull(workspace: Workspace, remote: RemoteName = None, as_json: AsJson = False) -> None:
    """Take in what teammates share, and drop what they have withdrawn.

    Examples:
      lore share pull
      lore share pull --remote upstream
    """
    pulled = pull_records(workspace, Remote(workspace.repo, remote))
    pulled.warnings += scan(workspace).warnings
    warn(*pulled.warnings)
    say_result(pulled, as_json, pull_summary(pulled))


@share.command()
@with_workspace
def withhold(
    workspace: Workspace,
    sessions: _Sessions,
    undo: Annotated[
        bool, Option(help="Let a withheld or withdrawn session be shared again.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Keep sessions out of every push.

    Examples:
      lore share withhold 6a1c2c0f
      lore share withhold --undo 6a1c2c0f
    """
    names = _ids(workspace, sessions)
    withholding.withhold(workspace.private_folder, names, undo=undo)
    if as_json:
        say_json({"sessions": names, "withheld": not undo})
    for name in names:
        if not as_json:
            say(f"Session {name} {'may be shared again' if undo else 'will not be shared'}.")
        if not undo and was_shared(workspace, name):
            warn(f"It is on the remote already; `lore share withdraw {name}` takes it back now.")


@share.command()
@with_workspace
def withdraw(
    workspace: Workspace,
    sessions: _Sessions,
    ignored: Annotated[bool, Option("-y", "--yes", hidden=True)] = False,
    remote: RemoteName = None,
    as_json: AsJson = False,
) -> None:
    """Take sessions off the remote now, and withhold them.

    A teammate's lore drops them at the next pull. Git cannot take back what was fetched.

    Examples:
      lore share withdraw 6a1c2c0f
    """
    target = Remote(workspace.repo, remote)
    removed = take_back(workspace, target, sessions)
    if as_json:
        say_json({"remote": target.name, "withdrawn": removed})
    elif removed:
        say_lines(f"Withdrew session {name} from {target.name}." for name in removed)
        say(f"Teammates lose it at their next pull. {_CANNOT_UNPUBLISH}")
    else:
        say(f"{target.name} does not have it, and it will not be shared.")


@share.command()
@with_workspace
def status(workspace: Workspace, remote: RemoteName = None, as_json: AsJson = False) -> None:
    """List who shares, as of the last push or pull, and what you withhold.

    Examples:
      lore share status
    """
    found = sharing(workspace, Remote(workspace.repo, remote))
    warn(*found.warnings)
    if as_json:
        say_json(found)
        return
    rows = [
        [
            shorten(f"{x.name} <{x.email}>", 80),
            count(x.sessions, "session"),
            size_text(x.size),
            styled(x.ref + " (this clone)" * x.this_clone, "dim"),
        ]
        for x in found.shares
    ]
    say_lines(table(rows) or [f"No share is known on {found.remote}; `lore share pull` looks."])
    for name in found.withheld:
        say(f"Withheld: {name}")


def pull_summary(pulled: Pulled) -> str:
    if not pulled.sessions and not pulled.withdrawn:
        return f"{pulled.remote} has no teammate's sessions; they share with `lore share push`."
    people = f", shared by {shorten(', '.join(pulled.people), 200)}" if pulled.people else ""
    changes = f"{pulled.added:,} new, {pulled.updated:,} updated, {pulled.withdrawn:,} withdrawn"
    return f"{count(pulled.sessions, 'session')} from {pulled.remote}{people} ({changes})."
