"""`lore sample` and `lore reject`."""

import click

from lore_why.cli.answers import credit_lines
from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import line, page, say, say_json, styled
from lore_why.cli.places import Place, place_argument, rev_option
from lore_why.queries.audit import sample as draw
from lore_why.queries.sessions import require_session
from lore_why.store.workspace import Workspace
from lore_why.text import count


@click.command()
@click.option("-n", "size", type=click.IntRange(1), default=10, show_default=True, help="How many.")
@click.option(
    "--tier",
    type=click.Choice(["strong", "weak", "all"]),
    default="all",
    show_default=True,
    help="Which to draw from.",
)
@click.option("--seed", type=int, help="Draw the same ones again.")
@json_option
@with_workspace
def sample(workspace: Workspace, size: int, tier: str, seed: int | None, as_json: bool) -> None:
    """Draw random attributions with their evidence, for an audit.

    \b
    Examples:
      lore sample
      lore sample -n 20 --tier weak
    """
    samples = draw(workspace, size, tier, seed)
    if as_json:
        say_json({"samples": samples})
        return
    lines: list[str] = []
    for each in samples:
        first, last = each.lines[0]
        place = f"{each.path}:{first}" + f"-{last}" * (last > first)
        lines.append(
            line(styled(place, "bold"), " ", styled(each.commit[:7], "yellow"), f" {each.subject}")
        )
        lines += (*credit_lines(workspace, each.text, each.attribution), "")
    page(lines[:-1] or ["There are no such attributions."])


@click.command()
@place_argument
@click.option("--session", metavar="ID", help="In a range, only this session's lines.")
@click.option("--undo", is_flag=True, help="Take a rejection back.")
@rev_option
@json_option
@with_workspace
def reject(
    workspace: Workspace,
    place: Place,
    session: str | None,
    undo: bool,
    rev: str | None,
    as_json: bool,
) -> None:
    """Say that lines were not written by the session that they are credited to.

    The rejection is kept with the archive, so it outlasts a rebuild and a rebase.

    \b
    Examples:
      lore reject src/cart.py:42
      lore reject src/cart.py:40-60 --session 6a1c2c0f
      lore reject src/cart.py:42 --undo
    """
    from lore_why.corrections import reject as rule_out

    path, session_id = (
        workspace.relative_path(place.file),
        session and require_session(workspace, session),
    )
    done = rule_out(
        workspace, path, place.first, place.last, rev=rev, session_id=session_id, undo=undo
    )
    if as_json:
        say_json(done)
    else:
        verb = "may again be credited with" if undo else "is no longer credited with"
        say(f"{', '.join(done.sessions)} {verb} {count(done.lines, 'line')} of {path}.")
