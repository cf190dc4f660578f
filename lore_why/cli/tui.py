"""`lore tui`."""

import os
import sys

import click

from lore_why.cli.options import with_workspace
from lore_why.errors import LoreError
from lore_why.queries.freshness import ensure_current
from lore_why.queries.places import Place, read_place
from lore_why.store.workspace import Workspace


@click.command()
@click.argument("words", metavar="[QUESTION | FILE[:LINE]]", nargs=-1)
@with_workspace
def tui(workspace: Workspace, words: tuple[str, ...]) -> int:
    """Browse notes, conversations and code in the terminal.

    \b
    Examples:
      lore tui
      lore tui rounding
      lore tui src/cart.py:42
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LoreError(
            "lore tui needs a terminal; in a script, use `lore ask` or `lore why`.", "environment"
        )
    from lore_why.tui.app import Browser
    from lore_why.tui.page import Target

    question = " ".join(words)
    place = _place(workspace, question)
    ensure_current(workspace)  # here a first scan has its progress bar, and every core
    workspace.close()
    start = place and Target("file", place.file, place.first)
    browser = Browser(workspace.root, "" if place else question, start)
    browser.run()
    return browser.return_code or 0


def _place(workspace: Workspace, given: str) -> Place | None:
    for place in filter(None, (Place(given, 1, 1), read_place(given))):
        if os.path.isfile(place.file) or os.path.isfile(workspace.root / place.file):
            path = workspace.relative_path(place.file)
            return place._replace(file=path) if (workspace.root / path).is_file() else None
    return None
