"""The FILE:LINE argument."""

import re
from typing import NamedTuple

import click

rev_option = click.option("--rev", metavar="REV", help="The file as of this commit, tag or branch.")


class Place(NamedTuple):
    file: str
    first: int
    last: int


def _read_place(context: click.Context, parameter: click.Parameter, value: str) -> Place:
    # A column may follow, as compilers print one; `#L3-L9` is a forge's spelling.
    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?", value, re.DOTALL)
    if not found:
        raise click.BadParameter(f"{value!r} has no line; write FILE:LINE or FILE:FIRST-LAST.")
    first, last = int(found[2]), int(found[3] or found[2])
    if not 1 <= first <= last:
        raise click.BadParameter("lines count from 1, and a range goes from its first to its last.")
    return Place(found[1], first, last)


place_argument = click.argument(
    "place", metavar="FILE:LINE[-LAST]", type=click.Path(readable=False), callback=_read_place
)
