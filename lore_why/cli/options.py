"""The options that commands have in common, and the parsers of their values."""

import functools
import inspect
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Context, Option

from lore_why.cli.running import in_workspace
from lore_why.queries.places import LineRange, read_place


class UsageError(BadParameter):
    """Exits with 2, after the usage line. Its message is a whole sentence."""

    def format_message(self) -> str:
        return self.message


def choose(word: str, choices: Collection[str], *, any_case: bool = False) -> str:
    if (choice := word.lower() if any_case else word) not in choices:
        raise BadParameter(f"{word!r} is not one of {', '.join(map(repr, choices))}.")
    return choice


def one_of(choices: Collection[str], *names: str, any_case: bool = False, **settings: Any) -> Any:
    """An option whose choices come from a table, and so cannot be a Literal."""
    return Option(
        *names,
        metavar=f"[{'|'.join(choices)}]",
        parser=lambda word: choose(word, choices, any_case=any_case),
        autocompletion=lambda: list(choices),
        **settings,
    )


def at_most(meaning: str) -> Any:
    return Option("-n", "--limit", min=1, help=meaning)


def readable(word: str) -> str:
    if os.path.exists(word) and not os.access(word, os.R_OK):
        raise BadParameter(f"Path {word!r} is not readable.")
    return word


def a_path(word: str) -> Path:
    return Path(readable(word))


def a_file(word: str) -> str:
    if word != "-" and os.path.isdir(word):
        raise BadParameter(f"File {word!r} is a directory.")
    return readable(word)


def a_place(word: str, advice: str = "") -> LineRange:
    if not (place := read_place(word)):
        raise UsageError(f"{word!r} has no line; write FILE:LINE or FILE:FIRST-LAST.{advice}")
    if not 1 <= place.first <= place.last:
        raise BadParameter("lines count from 1, and a range goes from its first to its last.")
    return place


def _chosen_repo(context: Context, given: str) -> str:
    """`--repo` may also come before the command's name."""
    return readable(given) or context.find_root().params.get("repo") or "."


REPO_HELP = "The repository. Default: the one around here."
Repo = Annotated[str, Option(metavar="PATH", callback=_chosen_repo, help=REPO_HELP)]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
IncludeWeak = Annotated[
    bool, Option("--include-weak", help="Also show weak matches (confidence 0.5 to 0.8).")
]
Rev = Annotated[
    str | None, Option(metavar="REV", help="The file as of this commit, tag or branch.")
]
Since = Annotated[
    str | None,
    Option(metavar="DATE", help="From this day on, such as 2026-03-31 or '2 weeks ago'."),
]
Yes = Annotated[bool, Option("-y", "--yes", help="Don't ask first.")]
File = Annotated[str, Argument(parser=readable)]


def option_values(context: Context, *, but: Collection[str] = ()) -> dict[str, Any]:
    """By name, and without `repo`: for a command that hands most of them on as they are."""
    return {name: value for name, value in context.params.items() if name not in ("repo", *but)}


def with_workspace(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Add `--repo`, and pass the command a Workspace first. What it returns is the exit code."""

    def opened(*, repo: Repo = "", **options: Any) -> int | None:
        return in_workspace(repo, functools.partial(command, **options))

    _, *parameters = inspect.signature(command).parameters.values()
    signature = inspect.Signature([*parameters, inspect.signature(opened).parameters["repo"]])
    functools.update_wrapper(opened, command).__dict__["__signature__"] = signature
    return opened
