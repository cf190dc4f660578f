"""`lore guide`: the text behind the skills, and the project's version of it."""

from typing import Annotated

from typer import Argument, Option

from lore_why.agents.guide.project import GUIDE_FILE, copy_to_project, difference, select
from lore_why.cli.options import AsJson, UsageError, with_workspace
from lore_why.cli.output import page, say, say_json
from lore_why.store.workspace import Workspace


@with_workspace
def guide(
    workspace: Workspace,
    names: Annotated[list[str], Argument(metavar="SECTION")] = [],
    write: Annotated[
        bool, Option(help=f"Copy the sections to {GUIDE_FILE}, to be edited.")
    ] = False,
    diff: Annotated[bool, Option(help="Show how the project's guide differs from lore's.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or override the guide that agents' skills are made from.

    A SECTION is `instructions` or the name of a skill. One in .lore/guide.md replaces lore's own.
    After editing that file, run `lore setup` and commit the result.

    \b
    Examples:
      lore guide
      lore guide lore-commit --write
      lore guide --diff
    """
    if write and diff:
        raise UsageError("Give --write or --diff, not both.")
    if write:
        _report_copy(copy_to_project(workspace, names), as_json)
        return
    sections = select(workspace, names)
    if as_json:
        say_json({"diff": "\n".join(difference(sections))} if diff else {"sections": sections})
    elif diff:
        page(difference(sections) or ["No difference from lore's own guide."])
    else:
        page("\n".join(section.markdown for section in sections).splitlines())


def _report_copy(copied: list[str], as_json: bool) -> None:
    if as_json:
        say_json({"file": GUIDE_FILE, "copied": copied})
    elif copied:
        say(f"Copied {', '.join(copied)} to {GUIDE_FILE}. Edit it, then run `lore setup`.")
    else:
        say(f"Nothing to copy: it is in {GUIDE_FILE} already.")
