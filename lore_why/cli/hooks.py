"""`lore brief`, `guard` and `remind`, as a person runs them. As hooks they bypass typer."""

import sys
from typing import Annotated

from typer import Argument, Context, Option

from lore_why.agents.hooks import brief as brief_hook
from lore_why.agents.hooks import remind as remind_hook
from lore_why.agents.hooks.runner import run_and_exit
from lore_why.cli.options import AsJson, Repo, one_of, with_workspace
from lore_why.cli.output import say_result
from lore_why.notes.binding import in_force
from lore_why.notes.refresh import refreshed
from lore_why.queries.briefing import briefing
from lore_why.store.workspace import Workspace


def _as_hook(name: str, repo: str) -> None:
    """For a spelling of the command line that `__main__` does not recognise."""
    run_and_exit(name, ["--repo", repo] if repo not in ("", ".") else [])


def _hook_flag(context: Context, value: object) -> object:
    if value in (True, "hook-json") and not context.resilient_parsing:
        _as_hook(context.command.name or "", context.find_root().params["repo"])
    return value


_AsHook = Annotated[
    bool,
    Option(
        "--hook",
        callback=_hook_flag,
        help="Read an agent's hook JSON on stdin, and answer in kind.",
    ),
]
_Format = Annotated[
    str | None,
    one_of(
        ("text", "hook-json"),
        "--format",
        callback=_hook_flag,
        help="hook-json reads and writes an agent's hook JSON.",
    ),
]


@with_workspace
def brief(
    workspace: Workspace,
    file: Annotated[
        str | None, Option(metavar="PATH", help="Only the notes on this file or folder.")
    ] = None,
    form: _Format = None,
    as_json: AsJson = False,
) -> None:
    """Print what an agent is told when a session starts.

    Active constraints, recent decisions, freshness and how to ask, in at most about 500 tokens.

    Examples:
      lore brief
      lore brief --file src/cart.py
    """
    path = None if file is None else workspace.relative_path(file)
    found = briefing(refreshed(workspace), path)
    say_result(found, as_json, brief_hook.render(found, []))


@with_workspace
def guard(
    workspace: Workspace,
    context: Context,
    path: Annotated[str | None, Argument()] = None,
    hook: _AsHook = False,
    block: Annotated[
        bool, Option(help="With --hook: stop an edit whose constraint is unseen.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the constraints that an agent is shown for a file.

    As a hook, it shows each once per session, and again after a compaction.

    Examples:
      lore guard src/cart.py
      echo '{"tool_name": "Read", "tool_input": {"file_path": "src/cart.py"}}' | lore guard --hook
    """
    if path is None:
        print(context.get_help(), file=sys.stderr)
        return
    found = briefing(refreshed(workspace), workspace.relative_path(path))
    found.notes[:] = [note for note in found.notes if note["kind"] != "decision"]
    nothing = f"No constraint or rejected approach is anchored to {path}."
    say_result(found, as_json, brief_hook.render(found, []) if found.notes else nothing)


@with_workspace
def remind(
    workspace: Workspace,
    context: Context,
    prompt: Annotated[list[str], Argument()] = [],
    hook: _AsHook = False,
    as_json: AsJson = False,
) -> None:
    """Print the notes that a prompt plainly touches.

    Examples:
      lore remind "cache the prices in Redis"
    """
    if not prompt:
        print(context.get_help(), file=sys.stderr)
        return
    notes = remind_hook.best_for(" ".join(prompt), in_force(refreshed(workspace)))
    text = remind_hook.render(notes) or "This prompt touches no note."
    say_result({"notes": notes}, as_json, text)


def stop(repo: Repo = "") -> None:
    """Run by agents when a turn ends: scan, and perhaps ask for a note.

    Examples:
      echo '{}' | lore hook stop
    """
    _as_hook("stop", repo)


def compact(repo: Repo = "") -> None:
    """Run by agents before a compaction: archive, and keep the constraints.

    Examples:
      echo '{}' | lore hook compact
    """
    _as_hook("compact", repo)
