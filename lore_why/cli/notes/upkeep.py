"""`lore reindex` and `lore stats`."""

from typing import Annotated

from typer import Option

from lore_why.cli.notes.printing import warn_of_problems
from lore_why.cli.options import AsJson, with_workspace
from lore_why.cli.output import say_result, styled, table
from lore_why.notes import query
from lore_why.notes.worktree_symbols import reindex_code
from lore_why.scan.run import rebuild
from lore_why.store.workspace import Workspace
from lore_why.text import count


@with_workspace
def reindex(
    workspace: Workspace,
    notes: Annotated[bool, Option(help="Notes, entities and trailers (the default).")] = False,
    code: Annotated[bool, Option(help="The symbols of every source file.")] = False,
    everything: Annotated[
        bool, Option("--all", help="The whole index, conversations included.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Rebuild the index. Seldom needed: lore notices changes by itself.

    Examples:
      lore reindex
      lore reindex --all
    """
    counts = {}
    if everything:
        rebuild(workspace)
    if everything or notes or not code:
        counts["notes"] = query.reindex_notes(workspace).notes
    if everything or code:
        counts["files"], counts["symbols"] = reindex_code(workspace)
    found = ", ".join(count(number, name.removesuffix("s")) for name, number in counts.items())
    verb = "Rebuilt the whole index:" if everything else "Indexed"
    say_result(counts, as_json, f"{verb} {found}.")
    warn_of_problems(workspace)


@with_workspace
def stats(workspace: Workspace, as_json: AsJson = False) -> None:
    """Count notes, anchors and entities.

    Examples:
      lore stats
      lore stats --json
    """
    found = query.stats(workspace)
    rows = {
        "Notes": f"{found.notes:,}",
        "  by kind": _tally(found.by_kind),
        "  by status": _tally(found.by_status),
        "  by source": _tally(found.by_source),
        "  unreviewed": f"{found.unreviewed:,}",
        "Anchors": _tally(found.anchors),
        "Links": f"{found.links:,}",
        "Entities": f"{found.entities:,}",
    }
    say_result(found, as_json, table([[styled(name, "dim"), text] for name, text in rows.items()]))
    warn_of_problems(workspace)


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number) or "0"
