"""The options that commands have in common."""

import functools
from collections.abc import Callable
from typing import Any

import click

from lore_why.cli.output import warn
from lore_why.cli.progress import ProgressBar
from lore_why.queries import recovery
from lore_why.store.workspace import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
weak_option = click.option(
    "--include-weak", is_flag=True, help="Also show weak matches (confidence 0.5 to 0.8)."
)
repo_option = click.option(
    "--repo",
    metavar="PATH",
    type=click.Path(),
    help="The repository. Default: the one around here.",
)


def chosen_repo(given: str | None) -> str:
    """`--repo` may also come before the command's name."""
    return given or click.get_current_context().find_root().params.get("repo") or "."


def with_workspace(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--repo`, and pass the command a Workspace first. What it returns is the exit code."""

    @repo_option
    @functools.wraps(command)
    def opened(*, repo: str | None, **options: Any) -> Any:
        with Workspace(chosen_repo(repo), ProgressBar()) as workspace:
            return surviving_damage(workspace, lambda: command(workspace, **options))

    return opened


def surviving_damage(workspace: Workspace, work: Callable[[], Any]) -> Any:
    return recovery.surviving_damage(workspace, work, warn)
