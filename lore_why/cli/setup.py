"""`lore setup`, `init`, `hook` and `doctor`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option, Typer

from lore_why.agents.configs.scope import Scope
from lore_why.agents.setup.install import (
    OTHER,
    SetupRequest,
    agents_named,
    detect,
    install,
    uninstall,
)
from lore_why.agents.supported import DEFAULT, NAMES
from lore_why.cli.hooks import compact, stop
from lore_why.cli.options import AsJson, Repo, a_file, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, table, warn
from lore_why.cli.running import in_workspace
from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

_FEW_SESSIONS = 20  # whose lines guard can weigh as it meets them
_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}
_DONE = {"create": "created", "update": "updated", "delete": "deleted"}


def _agent_names(values: list[str]) -> list[str]:
    try:
        return agents_named(",".join(values).lower().replace(",", " ").split())
    except ValueError as error:
        raise BadParameter(str(error)) from error


_Agents = Annotated[
    list[str],
    Option(
        "--agent",
        metavar="NAME",
        callback=_agent_names,
        help=f"{', '.join(NAMES)}, {OTHER} (only AGENTS.md) or all. May be repeated.",
    ),
]
_Global = Annotated[bool, Option("--global", help="In your home, for every repository.")]
_DryRun = Annotated[bool, Option("--dry-run", help="Show the changes; make none.")]
_Remove = Annotated[bool, Option("--remove", help="Undo it. Notes and archive stay.")]
_Block = Annotated[
    bool | None, Option(help="Stop the first edit that would land before its constraint was seen.")
]
_DenyNoteReads = Annotated[
    bool | None,
    Option(
        "--deny-note-reads/--allow-note-reads",
        help="Make agents go through lore instead of reading .lore/notes/.",
    ),
]
_RulesFiles = Annotated[
    list[str],
    Option(
        "--rules-file",
        metavar="PATH",
        parser=a_file,
        help="Also put the instructions in this file, for any other agent.",
    ),
]


def setup(
    agents: _Agents = [],
    everywhere: _Global = False,
    block: _Block = None,
    deny_note_reads: _DenyNoteReads = None,
    rules_files: _RulesFiles = [],
    remove: _Remove = False,
    dry_run: _DryRun = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> None:
    """Install hooks, MCP, skills and guidance for your agents.

    Without --agent, for each one that is found. It keeps what else is in their settings, and is
    safe to repeat.

    Examples:
      lore setup --dry-run
      lore setup --agent claude-code,codex --block
      lore setup --agent other --rules-file CONVENTIONS.md
      lore setup --remove
    """
    scope = _scope(everywhere, repo)
    if not agents and not remove and not (agents := detect(scope)):
        agents = [OTHER]
        if not as_json:
            say("No agent was found, so there are no hooks to install. Name one with --agent.")
    paths = _paths(scope, rules_files)
    request = SetupRequest(
        agents, rules_files=paths, block=block, deny_note_reads=deny_note_reads, dry_run=dry_run
    )
    _carry_out(scope, request, as_json, remove=remove)
    if scope.workspace and not (remove or dry_run):
        in_workspace(scope.workspace.root, partial(_read_history, quietly=as_json))


def _read_history(workspace: Workspace, quietly: bool) -> None:
    """So that the very next session is warned of deliberate lines."""
    from lore_why.queries.deliberate.at_head import start_marking
    from lore_why.scan.run import scan
    from lore_why.scan.sources import has_transcripts

    try:
        sessions = scan(workspace).sessions if has_transcripts(workspace) else 0
    except (LoreError, OSError) as error:
        warn(f"Past sessions were not read: {error}")
        return
    if sessions > _FEW_SESSIONS:
        start_marking(workspace.root)
    if sessions and not quietly:
        past = count(sessions, "past session")
        say(f"Read {past}; `lore deliberate` lists what agents are warned of.")


def init(
    rules_files: _RulesFiles = [],
    remove: _Remove = False,
    dry_run: _DryRun = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> None:
    """Tell agents about lore in CLAUDE.md, AGENTS.md and a rule.

    Examples:
      lore init
      lore init --rules-file .github/copilot-instructions.md
    """
    scope = _scope(False, repo)
    agents = [] if remove else [DEFAULT, OTHER]
    request = SetupRequest(agents, ["guidance"], _paths(scope, rules_files), dry_run=dry_run)
    _carry_out(scope, request, as_json, remove=remove)


hook = Typer(no_args_is_help=True)


@hook.callback()
def _hook() -> None:
    """Install or remove the hooks alone.

    Examples:
      lore hook install
      lore hook uninstall --global
    """


@hook.command("install")
def install_hooks(
    agents: _Agents = [],
    everywhere: _Global = False,
    block: _Block = None,
    dry_run: _DryRun = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> None:
    """Install the hooks, by default for Claude Code and each other agent found.

    Examples:
      lore hook install
      lore hook install --global --agent codex
    """
    scope = _scope(everywhere, repo)
    agents = agents or list(dict.fromkeys([DEFAULT, *detect(scope)]))
    request = SetupRequest(agents, ["hooks"], block=block, dry_run=dry_run)
    _carry_out(scope, request, as_json, remove=False)


@hook.command("uninstall")
def uninstall_hooks(
    agents: _Agents = [],
    everywhere: _Global = False,
    dry_run: _DryRun = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> None:
    """Remove lore's hooks, and no others.

    Examples:
      lore hook uninstall
    """
    request = SetupRequest(agents, ["hooks"], dry_run=dry_run)
    _carry_out(_scope(everywhere, repo), request, as_json, remove=True)


hook.command()(stop)
hook.command()(compact)


@with_workspace
def doctor(workspace: Workspace, as_json: AsJson = False) -> int:
    """Check the archive, the settings and the chain from note to agent.

    The exit code is 1 if a check finds a problem. Warnings do not count.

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


def _scope(everywhere: bool, repo: str) -> Scope:
    return Scope(None if everywhere else Workspace(repo))


def _paths(scope: Scope, given: list[str]) -> list[Path]:
    if not scope.workspace:
        return [Path(os.path.abspath(os.path.expanduser(path))) for path in given]
    return [scope.base / scope.workspace.relative_path(path) for path in given]


def _carry_out(scope: Scope, request: SetupRequest, as_json: bool, *, remove: bool) -> None:
    report = uninstall(scope, request) if remove else install(scope, request)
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
        say("There is nothing of lore's to remove." if remove else "Nothing needs to change.")
    if report.left_to_user:
        say_lines(["\nLeft for you to do:", *(f"  {step}" for step in report.left_to_user)])
        say("Then check it with `lore doctor`.")
