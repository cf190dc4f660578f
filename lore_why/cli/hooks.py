"""`lore brief`, `guard` and `remind`, as a person runs them. As hooks they bypass click."""

from typing import Any

import click

from lore_why.agents.hooks import brief as brief_hook
from lore_why.agents.hooks import remind as remind_hook
from lore_why.agents.hooks.runner import run_and_exit
from lore_why.cli.options import chosen_repo, json_option, repo_option, with_workspace
from lore_why.cli.output import say, say_json
from lore_why.notes.binding import in_force
from lore_why.notes.refresh import refreshed
from lore_why.queries.briefing import Briefing, briefing
from lore_why.store.workspace import Workspace


class _NeverBlocks(click.Command):
    """To an agent, the exit code of wrong usage means "block the user"."""

    def make_context(self, *args: Any, **options: Any) -> click.Context:
        try:
            return super().make_context(*args, **options)
        except click.UsageError as error:
            error.show()
            raise click.exceptions.Exit(0) from error


def _as_hook(name: str, *flags: str) -> None:
    """For a spelling of the command line that `__main__` does not recognise."""
    repo = chosen_repo(None)
    run_and_exit(name, [*flags, *(["--repo", repo] if repo != "." else [])])


def _hook_flag(context: click.Context, _: click.Parameter, value: object) -> object:
    if value in (True, "hook-json"):
        _as_hook(context.command.name or "")
    return value


hook_option = click.option(
    "--hook",
    is_flag=True,
    expose_value=False,
    callback=_hook_flag,
    help="Read an agent's hook JSON on stdin, and answer in kind.",
)


@click.command()
@click.option("--file", metavar="PATH", help="Only the notes on this file or folder.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "hook-json"]),
    callback=_hook_flag,
    help="hook-json reads and writes an agent's hook JSON.",
)
@json_option
@with_workspace
def brief(workspace: Workspace, file: str | None, form: str | None, as_json: bool) -> None:
    """Print what an agent is told when a session starts.

    Active constraints, recent decisions, freshness and how to ask, in at most about 500 tokens.

    \b
    Examples:
      lore brief
      lore brief --file src/cart.py
    """
    path = None if file is None else workspace.relative_path(file)
    _show(briefing(refreshed(workspace), path), as_json)


@click.command(cls=_NeverBlocks)
@click.argument("path", required=False)
@hook_option
@click.option("--block", is_flag=True, help="With --hook: stop an edit whose constraint is unseen.")
@json_option
@with_workspace
def guard(workspace: Workspace, path: str | None, block: bool, as_json: bool) -> None:
    """Print the constraints that an agent is shown for a file.

    As a hook, it shows each once per session, and again after a compaction.

    \b
    Examples:
      lore guard src/cart.py
      echo '{"tool_name": "Read", "tool_input": {"file_path": "src/cart.py"}}' | lore guard --hook
    """
    if path is None:
        click.echo(click.get_current_context().get_help(), err=True)
        return
    found = briefing(refreshed(workspace), workspace.relative_path(path))
    found.notes[:] = [note for note in found.notes if note["kind"] != "decision"]
    if found.notes or as_json:
        _show(found, as_json)
    else:
        say(f"No constraint or rejected approach is anchored to {path}.")


@click.command(cls=_NeverBlocks)
@click.argument("prompt", nargs=-1)
@hook_option
@json_option
@with_workspace
def remind(workspace: Workspace, prompt: tuple[str, ...], as_json: bool) -> None:
    """Print the notes that a prompt plainly touches.

    \b
    Examples:
      lore remind "cache the prices in Redis"
    """
    if not prompt:
        click.echo(click.get_current_context().get_help(), err=True)
        return
    notes = remind_hook.best_for(" ".join(prompt), in_force(refreshed(workspace)))
    if as_json:
        say_json({"notes": notes})
    else:
        say(remind_hook.render(notes) or "This prompt touches no note.")


@click.command()
@repo_option
def stop(repo: str | None) -> None:
    """Run by agents when a turn ends: scan, and perhaps ask for a note.

    \b
    Examples:
      echo '{}' | lore hook stop
    """
    _as_hook("stop")


@click.command()
@repo_option
def compact(repo: str | None) -> None:
    """Run by agents before a compaction: archive, and keep the constraints.

    \b
    Examples:
      echo '{}' | lore hook compact
    """
    _as_hook("compact")


def _show(found: Briefing, as_json: bool) -> None:
    if as_json:
        say_json(found)
    else:
        say(brief_hook.render(found, []))
