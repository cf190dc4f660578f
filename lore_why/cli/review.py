"""`lore review`."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from lore_why.cli.options import AsJson, IncludeWeak, choose, one_of, with_workspace
from lore_why.cli.output import line, page, say, say_json, styled, terminal_size, warn
from lore_why.cli.wrapping import wrap
from lore_why.review.markdown import review_markdown
from lore_why.review.model import Review
from lore_why.review.outline import HINT, Part, Row, headline, sections
from lore_why.review.query import GATES, gate_failure
from lore_why.review.query import review as review_range
from lore_why.store.workspace import Workspace
from lore_why.text import printable, shorten

_STYLES = {"name": "cyan", "sha": "yellow", "alert": "red", "label": "magenta", "plain": "dim"}


def _split_gates(given: list[str]) -> list[str]:
    return [choose(name.strip(), GATES) for text in given for name in text.split(",")]


_Format = Annotated[
    str,
    one_of(
        ("text", "markdown", "json"), "--format", help="markdown suits a job summary or a comment."
    ),
]
_Gates = Annotated[
    list[str],
    Option(
        "--fail-on",
        metavar=f"[{'|'.join(GATES)}]",
        callback=_split_gates,
        help="Exit 1 if the change undoes, touches or adds such lines or notes. Takes A,B too.",
    ),
]


@with_workspace
def review(
    workspace: Workspace,
    revisions: Annotated[str | None, Argument(metavar="BASE..HEAD")] = None,
    form: _Format = "text",
    gates: _Gates = [],
    everything: Annotated[bool, Option("--all", help="Cut no list short.")] = False,
    shared_only: Annotated[
        bool, Option("--shared-only", help="Quote only shared sessions and committed notes.")
    ] = False,
    include_weak: IncludeWeak = False,
    as_json: AsJson = False,
) -> int:
    """Show the requests behind a change, and the rules that it touches.

    Also lists the added lines that no conversation explains, and why the deleted ones were there.
    Like a pull request, it compares HEAD with the point where it left BASE. Without a range,
    BASE is the default branch.

    Examples:
      lore review main..HEAD
      lore review 3f9a2c4^!
      lore review origin/main..HEAD --format markdown --fail-on constraint
    """
    answer = review_range(workspace, revisions, include_weak=include_weak, shared_only=shared_only)
    if as_json or form == "json":
        say_json(answer)
    elif form == "markdown":
        say(review_markdown(answer, everything=everything))
    else:
        page(_review_lines(answer, everything))
    warn(*answer.warnings)
    if failure := gate_failure(answer, gates):
        warn(failure)
    return 1 if failure else 0


def _review_lines(answer: Review, everything: bool) -> Iterator[str]:
    width = terminal_size().columns
    yield line(styled(f"{answer.merge_base[:7]}..{answer.head[:7]} ", "yellow"), headline(answer))
    for section in sections(answer, everything=everything):
        yield ""
        yield styled(f"{section.title} ({len(section.items):,})", "bold")
        for first, *details in section.items[: section.shown]:
            if len(first) == 1:  # a request or a note's title deserves a second line
                yield from (
                    f"  {x}" for x in wrap(first[0].text, width - 2, 20 if everything else 2)
                )
            else:
                yield _row("  ", first, width)
            yield from (_row("      ", row, width) for row in details)
        if hidden := len(section.items[section.shown :]):
            yield styled(f"  and {hidden:,} more, which --all lists", "dim")
    if answer.requests:
        yield from ("", styled(HINT, "dim"))


def _row(indent: str, row: Row, width: int) -> str:
    room = width - len(indent) - sum(len(part.text) for part in row if part.form != "prose")
    return line(indent, *(_part(part, max(room, 40)) for part in row))


def _part(part: Part, room: int) -> str:
    if part.form == "prose":
        return shorten(printable(part.text), room)
    return styled(part.text.replace("\n", " "), _STYLES[part.form])
