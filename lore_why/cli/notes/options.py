"""The options that the commands of project memory share, and the reading of anchors."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option
from typer._click.core import ParameterSource

from lore_why.cli.options import UsageError
from lore_why.notes.anchors import split_list
from lore_why.notes.cleaning import clean_anchors
from lore_why.store.workspace import Workspace

_ANCHORS_HELP = "Its anchors: files, folders, globs, path::Class.method or entity:Name."
Anchors = Annotated[list[str], Option("--files", "--anchor", metavar="A,B", help=_ANCHORS_HELP)]
AddAnchors = Annotated[list[str], Option("--add-anchor", metavar="A,B", help="Add anchors.")]
RemoveAnchors = Annotated[
    list[str], Option("--remove-anchor", metavar="A,B", help="Remove anchors.")
]


def items(given: Iterable[str]) -> list[str]:
    """Of an option that can be repeated, or hold several values between commas."""
    return [item for text in given for item in split_list(text)]


def anchors_from_here(workspace: Workspace, given: Iterable[str]) -> list[str]:
    # A comma can be part of a file's name.
    lists = ([text] if os.path.lexists(text) else split_list(text) for text in given)
    return clean_anchors(workspace, [item for found in lists for item in found], Path.cwd())


def one_anchor(workspace: Workspace, given: str) -> str:
    if not given.strip():
        raise UsageError("An anchor cannot be empty.")
    return clean_anchors(workspace, [given], Path.cwd())[0]


def pass_on_to_subcommand(context: Context) -> None:
    """`--repo` and `--json` may come before a subcommand's name. No other option may."""
    source = context.get_parameter_source
    given = {k: v for k, v in context.params.items() if source(k) == ParameterSource.COMMANDLINE}
    if given.keys() - {"repo", "as_json"}:
        raise UsageError(f"Put the options after `{context.invoked_subcommand}`.")
    context.default_map = {str(context.invoked_subcommand): given}


def anchor_changes(workspace: Workspace, options: dict[str, Any]) -> dict[str, Any]:
    """The options of an `update` command as arguments for its function."""
    if all(value in (None, []) for value in options.values()):
        raise UsageError("Name something to change.")
    keys = [key for key in ("anchors", "add_anchors", "remove_anchors") if options[key]]
    found = {key: anchors_from_here(workspace, options[key]) for key in keys}
    return {**options, "anchors": None, **found}
