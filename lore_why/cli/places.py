"""The FILE:LINE argument."""

import os

import click

from lore_why.queries.places import Place as Place
from lore_why.queries.places import read_place

rev_option = click.option("--rev", metavar="REV", help="The file as of this commit, tag or branch.")


def _read_place(context: click.Context, parameter: click.Parameter, value: str) -> Place:
    found = read_place(value)
    if not found:
        problem = f"{value!r} has no line; write FILE:LINE or FILE:FIRST-LAST."
        if context.command.name == "why" and os.path.isfile(value):
            problem += f" For the whole file, run `lore blame {value}`."
        elif context.command.name == "why" and "." not in value and not os.path.exists(value):
            problem += " For a question in words, use `lore ask`."
        raise click.UsageError(problem)
    if not 1 <= found.first <= found.last:
        raise click.BadParameter("lines count from 1, and a range goes from its first to its last.")
    return found


place_argument = click.argument(
    "place", metavar="FILE:LINE[-LAST]", type=click.Path(readable=False), callback=_read_place
)
