"""`lore sample` and `lore reject`."""

from typing import Annotated

from typer import Argument, Option

from lore_why.cli.answers import credit_lines
from lore_why.cli.options import AsJson, Rev, a_place, one_of, with_workspace
from lore_why.cli.output import line, page, say_json, say_result, styled
from lore_why.queries.audit import sample as draw
from lore_why.queries.places import LineRange
from lore_why.queries.sessions import require_session
from lore_why.store.workspace import Workspace
from lore_why.text import count


@with_workspace
def sample(
    workspace: Workspace,
    size: Annotated[int, Option("-n", min=1, help="How many.")] = 10,
    tier: Annotated[str, one_of(("strong", "weak", "all"), help="Which to draw from.")] = "all",
    seed: Annotated[int | None, Option(help="Draw the same ones again.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draw random attributions with their evidence, for an audit.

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


@with_workspace
def reject(
    workspace: Workspace,
    place: Annotated[LineRange, Argument(metavar="FILE:LINE[-LAST]", parser=a_place)],
    session: Annotated[
        str | None, Option(metavar="ID", help="In a range, only this session's lines.")
    ] = None,
    undo: Annotated[bool, Option(help="Take a rejection back.")] = False,
    rev: Rev = None,
    as_json: AsJson = False,
) -> None:
    """Say that lines were not written by the session that they are credited to.

    The rejection is kept with the archive, so it outlasts a rebuild and a rebase.

    Examples:
      lore reject src/cart.py:42
      lore reject src/cart.py:40-60 --session 6a1c2c0f
      lore reject src/cart.py:42 --undo
    """
    from lore_why.corrections import reject as rule_out

    path = workspace.relative_path(place.file)
    session_id = session and require_session(workspace, session)
    done = rule_out(
        workspace, path, place.first, place.last, rev=rev, session_id=session_id, undo=undo
    )
    verb = "may again be credited with" if undo else "is no longer credited with"
    text = f"{', '.join(done.sessions)} {verb} {count(done.lines, 'line')} of {path}."
    say_result(done, as_json, text)
