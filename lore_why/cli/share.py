"""`lore share`."""

import sys

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import line, page, say, say_json, say_lines, styled, table, warn
from lore_why.cli.sharing import preview_lines, pull_summary, size_text
from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace
from lore_why.text import count, shorten

_CANNOT_UNPUBLISH = (
    "Git cannot unpublish: whoever has fetched a record can keep it, and the remote may serve it "
    "until it collects garbage. Change any secret that was in one."
)

remote_option = click.option(
    "--remote", metavar="NAME|URL", help="The remote. Default: origin, or the only one."
)


@click.group()
def share() -> None:
    """Share what explains your commits, through git.

    \b
    Examples:
      lore share push
      lore share pull
      lore share withdraw 6a1c2c0f
    """


@share.command()
@click.option(
    "--whole", metavar="SESSION", multiple=True, help="Share every turn. May be repeated."
)
@click.option("--include-unpushed", is_flag=True, help="Also explain commits the remote lacks.")
@click.option("-n", "--dry-run", is_flag=True, help="Only show what would leave.")
@click.option("--raw", is_flag=True, help="Print the very records that would leave, and stop.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask first.")
@remote_option
@json_option
@with_workspace
def push(
    workspace: Workspace,
    whole: tuple[str, ...],
    include_unpushed: bool,
    dry_run: bool,
    raw: bool,
    yes: bool,
    remote: str | None,
    as_json: bool,
) -> None:
    """Show what would leave, ask, and push it.

    What leaves is what `lore why` shows for the commits that the remote has, so push those first.

    \b
    Examples:
      lore share push
      lore share push --dry-run
      lore share push --whole 6a1c2c0f --yes
    """
    from lore_why.share.overview import preview
    from lore_why.share.push import carry_out, plan_push
    from lore_why.share.remote import Remote

    target = Remote(workspace.repo, remote)
    plan = plan_push(workspace, target, whole=_ids(workspace, whole), unpushed=include_unpushed)
    shown = preview(plan)
    for warning in shown.warnings:
        warn(warning)
    if raw:
        say_lines(x for each in plan.outgoing for x in each.data.decode().split("\n") if x)
        return
    changes, lines = shown.sessions or shown.withdrawn, preview_lines(shown, include_unpushed)
    if not as_json:
        (say_lines if yes else page)(lines)
    elif changes and not (yes or dry_run):
        click.echo(click.unstyle("\n".join(map(line, lines))), err=True)
    if not dry_run:
        if changes and not yes:
            _confirm(f"Push to {shown.remote}?")
        carry_out(workspace, plan)
        shown.pushed = bool(changes)
    if as_json:
        say_json(shown)
    elif shown.pushed:
        say(f"Pushed to {shown.ref}. Teammates get it with `lore share pull`.")


def _ids(workspace: Workspace, names: tuple[str, ...]) -> list[str]:
    """A session that has only just begun is not in the index yet."""
    from lore_why.queries.freshness import refresh
    from lore_why.queries.sessions import find_session, require_session

    if not all(find_session(workspace, name) for name in names):
        refresh(workspace)
    return [require_session(workspace, name) for name in names]


def _confirm(question: str) -> None:
    try:
        agreed = click.confirm(line(question), err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise LoreError(
            "Nothing was pushed; pass --yes where nobody can be asked.", "refused"
        ) from None
    if not agreed:
        raise LoreError(
            "Nothing was pushed; `lore share withhold SESSION` keeps one back.", "refused"
        )


@share.command()
@remote_option
@json_option
@with_workspace
def pull(workspace: Workspace, remote: str | None, as_json: bool) -> None:
    """Take in what teammates share, and drop what they have withdrawn.

    \b
    Examples:
      lore share pull
      lore share pull --remote upstream
    """
    from lore_why.scan.run import scan
    from lore_why.share.pull import pull as pull_records
    from lore_why.share.remote import Remote

    pulled = pull_records(workspace, Remote(workspace.repo, remote))
    pulled.warnings += scan(workspace).warnings
    for warning in pulled.warnings:
        warn(warning)
    if as_json:
        say_json(pulled)
    else:
        say(pull_summary(pulled))


@share.command()
@click.argument("sessions", metavar="SESSION...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let a withheld or withdrawn session be shared again.")
@json_option
@with_workspace
def withhold(workspace: Workspace, sessions: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Keep sessions out of every push.

    \b
    Examples:
      lore share withhold 6a1c2c0f
      lore share withhold --undo 6a1c2c0f
    """
    from lore_why.share import withholding as state
    from lore_why.share.overview import was_shared

    names = _ids(workspace, sessions)
    state.withhold(workspace.private_folder, names, undo=undo)
    if as_json:
        say_json({"sessions": names, "withheld": not undo})
    for name in names:
        if not as_json:
            say(f"Session {name} {'may be shared again' if undo else 'will not be shared'}.")
        if not undo and was_shared(workspace, name):
            warn(f"It is on the remote already; `lore share withdraw {name}` takes it back now.")


@share.command()
@click.argument("sessions", metavar="SESSION...", nargs=-1, required=True)
@click.option("-y", "--yes", is_flag=True, hidden=True, expose_value=False)
@remote_option
@json_option
@with_workspace
def withdraw(
    workspace: Workspace, sessions: tuple[str, ...], remote: str | None, as_json: bool
) -> None:
    """Take sessions off the remote now, and withhold them.

    A teammate's lore drops them at the next pull. Git cannot take back what was fetched.

    \b
    Examples:
      lore share withdraw 6a1c2c0f
    """
    from lore_why.share.push import withdraw as take_back
    from lore_why.share.remote import Remote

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
@remote_option
@json_option
@with_workspace
def status(workspace: Workspace, remote: str | None, as_json: bool) -> None:
    """List who shares, as of the last push or pull, and what you withhold.

    \b
    Examples:
      lore share status
    """
    from lore_why.share.overview import sharing
    from lore_why.share.remote import Remote

    found = sharing(workspace, Remote(workspace.repo, remote))
    for warning in found.warnings:
        warn(warning)
    if as_json:
        say_json(found)
        return
    rows = [
        [
            shorten(f"{x.name} <{x.email}>", 80),
            *(count(x.sessions, "session"), size_text(x.size)),
            styled(x.ref + " (this clone)" * x.this_clone, "dim"),
        ]
        for x in found.shares
    ]
    say_lines(table(rows) or [f"No share is known on {found.remote}; `lore share pull` looks."])
    for name in found.withheld:
        say(f"Withheld: {name}")
