"""Prints the answer of `lore why`."""

from contextlib import nullcontext
from functools import partial

from lore_why.cli.mistakes import explaining_paths
from lore_why.cli.output import say_result
from lore_why.cli.running import Work
from lore_why.queries.places import LineRange, read_place
from lore_why.store.workspace import Workspace


def bare(words: list[str], as_json: bool) -> Work | None:
    place = read_place(words[0]) if len(words) == 1 else None
    if place and 1 <= place.first <= place.last:
        return partial(say_why, place=place, as_json=as_json)
    return None


def say_why(
    workspace: Workspace,
    place: LineRange,
    as_json: bool,
    rev: str | None = None,
    include_weak: bool = False,
) -> None:
    path = workspace.relative_path(place.file)
    lines = place.first, place.last
    with nullcontext() if rev else workspace.expecting_why(path, *lines):
        from lore_why.cli.answers import why_lines
        from lore_why.queries.why import why as ask_why

        with explaining_paths(workspace, place.file, rev):
            answer = ask_why(workspace, path, *lines, rev=rev, include_weak=include_weak)
    say_result(answer, as_json, why_lines(workspace, answer))
