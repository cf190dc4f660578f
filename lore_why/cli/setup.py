"""`lore setup`, `init`, `hook` and `doctor`."""

import os
from pathlib import Path
from typing import Any

import click

from lore_why.agents.setup.install import OTHER, Report, Request, detect, install, uninstall
from lore_why.agents.setup.scope import Scope
from lore_why.agents.supported import NAMES as AGENTS
from lore_why.cli.hooks import compact, stop
from lore_why.cli.options import chosen_repo, json_option, repo_option, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, table
from lore_why.store.workspace import Workspace
from lore_why.text import local_time

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}
_DONE = {"create": "created", "update": "updated", "delete": "deleted"}


def _agent_names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    names: list[str] = []
    for given in ",".join(values).lower().replace(",", " ").split():
        name = "claude-code" if given == "claude" else given
        if name not in (*AGENTS, OTHER, "all"):
            raise click.BadParameter(f"{given} is none of {', '.join(AGENTS)}, {OTHER} or all.")
        names += AGENTS if name == "all" else [name]
    return list(dict.fromkeys(names))


agent_option = click.option(
    "--agent",
    "agents",
    metavar="NAME",
    multiple=True,
    callback=_agent_names,
    help=f"{', '.join(AGENTS)}, {OTHER} (only AGENTS.md) or all. May be repeated.",
)
global_option = click.option(
    "--global", "everywhere", is_flag=True, help="In your home, for every repository."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes; make none.")
remove_option = click.option("--remove", is_flag=True, help="Undo it. Notes and archive stay.")
block_option = click.option(
    "--block/--no-block",
    default=None,
    help="Stop the first edit that would land before its constraint was seen.",
)
rules_option = click.option(
    "--rules-file",
    "rules_files",
    metavar="PATH",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Also put the instructions in this file, for any other agent.",
)


@click.command()
@agent_option
@global_option
@block_option
@click.option(
    "--deny-note-reads/--allow-note-reads",
    default=None,
    help="Make agents go through lore instead of reading .lore/notes/.",
)
@rules_option
@remove_option
@dry_run_option
@json_option
@repo_option
def setup(
    agents: list[str],
    everywhere: bool,
    rules_files: tuple[str, ...],
    remove: bool,
    as_json: bool,
    repo: str | None,
    **options: Any,
) -> None:
    """Install hooks, MCP, skills and guidance for your agents.

    Without --agent, for each one that is found. It keeps what else is in their settings, and is
    safe to repeat.

    \b
    Examples:
      lore setup --dry-run
      lore setup --agent claude-code,codex --block
      lore setup --agent other --rules-file GEMINI.md
      lore setup --remove
    """
    scope = _scope(everywhere, repo)
    if not agents and not remove and not (agents := detect(scope)):
        agents = [OTHER]
        if not as_json:
            say("No agent was found, so there are no hooks to install. Name one with --agent.")
    request = Request(agents, rules_files=_paths(scope, rules_files), **options)
    _show((uninstall if remove else install)(scope, request), as_json, remove)


@click.command()
@rules_option
@remove_option
@dry_run_option
@json_option
@repo_option
def init(
    rules_files: tuple[str, ...], remove: bool, dry_run: bool, as_json: bool, repo: str | None
) -> None:
    """Tell agents about lore in CLAUDE.md, AGENTS.md and a rule.

    \b
    Examples:
      lore init
      lore init --rules-file .github/copilot-instructions.md
    """
    scope = _scope(False, repo)
    agents = [] if remove else ["claude-code", OTHER]
    request = Request(agents, ["guidance"], _paths(scope, rules_files), dry_run=dry_run)
    _show((uninstall if remove else install)(scope, request), as_json, remove)


@click.group(commands=[stop, compact])
def hook() -> None:
    """Install or remove the hooks alone.

    \b
    Examples:
      lore hook install
      lore hook uninstall --global
    """


@hook.command("install")
@agent_option
@global_option
@block_option
@dry_run_option
@json_option
@repo_option
def install_hooks(
    agents: list[str], everywhere: bool, as_json: bool, repo: str | None, **options: Any
) -> None:
    """Install the hooks, by default for Claude Code and each other agent found.

    \b
    Examples:
      lore hook install
      lore hook install --global --agent codex
    """
    scope = _scope(everywhere, repo)
    agents = agents or list(dict.fromkeys(["claude-code", *detect(scope)]))
    _show(install(scope, Request(agents, ["hooks"], **options)), as_json, removed=False)


@hook.command("uninstall")
@agent_option
@global_option
@dry_run_option
@json_option
@repo_option
def uninstall_hooks(
    agents: list[str], everywhere: bool, dry_run: bool, as_json: bool, repo: str | None
) -> None:
    """Remove lore's hooks, and no others.

    \b
    Examples:
      lore hook uninstall
    """
    request = Request(agents, ["hooks"], dry_run=dry_run)
    _show(uninstall(_scope(everywhere, repo), request), as_json, removed=True)


@click.command()
@json_option
@with_workspace
def doctor(workspace: Workspace, as_json: bool) -> int:
    """Check the chain from note to agent, and show hook failures.

    The exit code is 1 if a check finds a problem. Warnings do not count.

    \b
    Examples:
      lore doctor
    """
    from lore_why.agents.setup.doctor import diagnose

    found = diagnose(workspace)
    if as_json:
        say_json(found)
        return int(not found.ok)
    say_lines(
        table([(styled(x.state, _COLOURS[x.state]), x.name, x.message) for x in found.checks])
    )
    if found.failures:
        say(f"\nThe latest failures in {found.log}:")
    for x in found.failures:
        say(f"  {local_time(x.time, clock=True)}  {x.hook} in {x.directory}: {x.message}")
    return int(not found.ok)


def _scope(everywhere: bool, repo: str | None) -> Scope:
    return Scope(None if everywhere else Workspace(chosen_repo(repo)))


def _paths(scope: Scope, given: tuple[str, ...]) -> list[Path]:
    if not scope.workspace:
        return [Path(os.path.abspath(os.path.expanduser(path))) for path in given]
    return [scope.base / scope.workspace.relative_path(path) for path in given]


def _show(report: Report, as_json: bool, removed: bool) -> None:
    if as_json:
        say_json(report)
        return
    rows = []
    for change in report.changes:
        if report.dry_run and change.action == "update":
            say(change.diff, "\n")
        verb = f"would {change.action}" if report.dry_run else _DONE[change.action]
        rows.append((verb, change.path, styled(", ".join(change.roles), "dim")))
    rows += [("kept", path, styled("someone's own version", "dim")) for path in report.kept]
    if rows:
        say_lines(table(rows))
    if not report.changes:
        say("There is nothing of lore's to remove." if removed else "Nothing needs to change.")
    if report.left_to_user:
        say_lines(["\nLeft for you to do:", *(f"  {step}" for step in report.left_to_user)])
        say("Then check it with `lore doctor`.")
