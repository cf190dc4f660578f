"""`lore deliberate`."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from lore_why.cli.mistakes import explaining_paths
from lore_why.cli.options import AsJson, UsageError, a_place, readable, with_workspace
from lore_why.cli.output import line, page_result, say_result, styled, terminal_size, warn
from lore_why.cli.wrapping import clip, wrap
from lore_why.queries.deliberate import listing
from lore_why.queries.places import read_place
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, spelled_ranges


@with_workspace
def deliberate(
    workspace: Workspace,
    place: Annotated[str, Argument(metavar="PATH|FILE:LINE", parser=readable)] = "",
    mute: Annotated[bool, Option(help="Warn of this line no more.")] = False,
    unmute: Annotated[bool, Option(help="Warn of it again.")] = False,
    note: Annotated[bool, Option(help="Turn its warning into a constraint.")] = False,
    title: Annotated[str | None, Option(help="With --note: the point, in one line.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the lines that are there on purpose, which agents are warned of.

    A user insisted, a review found a fault, something failed without it, or it was put back.

    Examples:
      lore deliberate src
      lore deliberate src/cart.py:42 --mute
      lore deliberate src/cart.py:42 --note --title "Totals round half up"
    """
    if mute + unmute + note > 1 or (title is not None and not note):
        raise UsageError("Give one of --mute, --unmute and --note; --title goes with --note.")
    has_line = mute or unmute or note or (read_place(place) and not os.path.lexists(place))
    lines = a_place(place) if has_line else None
    given = lines.file if lines else place
    path = workspace.relative_path(given) if given else ""
    with explaining_paths(workspace, given, None):
        if lines and note:
            saved = listing.as_note(workspace, path, lines.first, title)
            hint = f"`lore note accept {saved.note.id}` gives it to your team"
            say_result(saved.note, as_json, f"Recorded private constraint {saved.note.id}; {hint}.")
            warn(*saved.warnings)
        elif lines and (mute or unmute):
            found = listing.mute(workspace, path, lines.first, undo=unmute)
            done = f"{'Muted' if mute else 'Unmuted'} {path}:{spelled_ranges(found.mark.lines)}."
            say_result(_fields(found), as_json, done)
        else:
            marks = listing.deliberate_in(workspace, path)
            wanted = range(lines.first, lines.last + 1) if lines else None
            marks = [x for x in marks if wanted is None or any(n in wanted for n in x.mark.lines)]
            page_result({"deliberate": list(map(_fields, marks))}, as_json, _lines(marks))


def _fields(found: listing.Listed) -> dict[str, object]:
    return {**asdict(found.mark), "text": found.text}


def _lines(marks: list[listing.Listed]) -> Iterator[str]:
    width = min(terminal_size().columns, 110)
    for mark, text in ((found.mark, found.text) for found in marks):
        place = styled(f"{mark.file}:{spelled_ranges(mark.lines, 4)}", "bold")
        yield line(
            place, "  ", styled(mark.cause, "magenta"), styled(" (muted)" * mark.muted, "dim")
        )
        yield styled(f"  {clip(text, width - 2)}", "dim")
        yield from (f"  {x}" for x in wrap(mark.quotes[0].text, width - 2, 4))
        more = f"lore show {mark.address or (mark.commit or '')[:7]}"
        yield from (styled(f"  {local_time(mark.date)} · {more}", "dim"), "")
    size = sum(len(found.mark.lines) for found in marks)
    yield (
        f"{count(size, 'deliberate line')}, for {count(len(marks), 'reason')}."
        if marks
        else "No line here is known to be deliberate."
    )
