"""`lore guide`: the text behind the skills, and the project's version of it."""

from typing import Annotated

from typer import Argument, Option

from lore_why.agents.guide.project import GUIDE_FILE, copy_to_project, difference, select
from lore_why.cli.options import AsJson, UsageError, with_workspace
from lore_why.cli.output import page_result, say_result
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

    Examples:
      lore guide
      lore guide lore-commit --write
      lore guide --diff
    """
    if write and diff:
        raise UsageError("Give --write or --diff, not both.")
    if write:
        copied = copy_to_project(workspace, names)
        done = f"Copied {', '.join(copied)} to {GUIDE_FILE}. Edit it, then run `lore setup`."
        nothing = f"Nothing to copy: it is in {GUIDE_FILE} already."
        say_result({"file": GUIDE_FILE, "copied": copied}, as_json, done if copied else nothing)
        return
    sections = select(workspace, names)
    if diff:
        lines = difference(sections)
        shown = lines or ["No difference from lore's own guide."]
        page_result({"diff": "\n".join(lines)}, as_json, shown)
    else:
        text = "\n".join(section.markdown for section in sections)
        page_result({"sections": sections}, as_json, text.splitlines())
