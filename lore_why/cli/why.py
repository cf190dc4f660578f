"""`lore why`."""

from contextlib import nullcontext

import click

from lore_why.cli.mistakes import explaining_paths
from lore_why.cli.options import json_option, weak_option, with_workspace
from lore_why.cli.output import say_json, say_lines
from lore_why.cli.places import Place, place_argument, rev_option
from lore_why.queries.head_start import expecting_why
from lore_why.store.workspace import Workspace


@click.command()
@place_argument
@rev_option
@weak_option
@json_option
@with_workspace
def why(
    workspace: Workspace, place: Place, rev: str | None, include_weak: bool, as_json: bool
) -> None:
    """Show which conversation wrote a line, and why.

    Scans first if there is no index, or the line is newer than it.

    \b
    Examples:
      lore why src/cart.py:42
      lore why src/cart.py:40-60
      lore why src/cart.py:42 --rev v1.2
    """
    path = workspace.relative_path(place.file)
    lines = place.first, place.last
    with nullcontext() if rev else expecting_why(workspace, path, *lines):
        from lore_why.cli.answers import why_lines
        from lore_why.queries.why import why as ask_why

        with explaining_paths(workspace, place.file, rev):
            answer = ask_why(workspace, path, *lines, rev=rev, include_weak=include_weak)
    if as_json:
        say_json(answer)
    else:
        say_lines(why_lines(workspace, answer))
