"""`lore entity` and its subcommands."""

from typing import Annotated

from typer import Context, Option, Typer

from lore_why.cli.notes.options import (
    AddAnchors,
    Anchors,
    RemoveAnchors,
    anchor_changes,
    anchors_from_here,
    pass_on_to_subcommand,
)
from lore_why.cli.notes.printing import say_notes, warn_of_problems
from lore_why.cli.options import AsJson, Repo, option_values, with_workspace
from lore_why.cli.output import say, say_json, say_lines, say_result, styled, table, warn
from lore_why.notes import entities, note_files
from lore_why.notes.model import Entity
from lore_why.notes.query import list_entities, list_notes
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_Description = Annotated[
    str | None, Option("--description", "-d", help="What the name means here.")
]
entity = Typer(no_args_is_help=True)


@entity.callback()
def _entity(context: Context, repo: Repo = "") -> None:
    """Name the concepts of your domain, so that notes can be anchored to them.

    Examples:
      lore entity create Invoice -d "A bill that has been sent" --files src/billing/
      lore note --kind constraint --title "Never renumber" --anchor entity:Invoice
    """
    pass_on_to_subcommand(context)


def _report(found: Entity, verb: str, as_json: bool) -> None:
    say_result(found, as_json, f"{verb} entity {found.name}, {found.file}")


@entity.command()
@with_workspace
def create(
    workspace: Workspace,
    name: str,
    description: _Description = None,
    anchors: Anchors = [],
    as_json: AsJson = False,
) -> None:
    """Add an entity. Its notes bind the code that --files names."""
    code = anchors_from_here(workspace, anchors)
    created = entities.create_entity(workspace, name, description or "", code)
    _report(created, "Created", as_json)
    warn(*note_files.show_to_git(workspace, created.file))


@entity.command("list")
@with_workspace
def list_(workspace: Workspace, as_json: AsJson = False) -> None:
    """List the entities."""
    found = list_entities(workspace)
    lines = table([[styled(x.name, "cyan"), shorten(x.description, 80)] for x in found])
    nothing = "No entities yet; add one with `lore entity create NAME`."
    say_result({"entities": found}, as_json, lines or nothing)
    warn_of_problems(workspace)


@entity.command()
@with_workspace
def show(workspace: Workspace, name: str, as_json: AsJson = False) -> None:
    """Show an entity and the notes that are anchored to it."""
    found = entities.get_entity(workspace, name)
    notes = list_notes(workspace, entity=found.name)
    if as_json:
        say_json({**vars(found), "notes": notes})
        return
    code = found.anchors and f"Code: {', '.join(found.anchors)}"
    say_lines([styled(found.name, "bold"), *(x for x in (found.description, code) if x)])
    if notes:
        say()
        say_notes(notes)


@entity.command()
@with_workspace
def update(
    workspace: Workspace,
    context: Context,
    name: str,
    new_name: Annotated[
        str | None, Option("--name", help="A new name, which its notes take over.")
    ] = None,
    description: _Description = None,
    anchors: Anchors = [],
    add_anchors: AddAnchors = [],
    remove_anchors: RemoveAnchors = [],
    as_json: AsJson = False,
) -> None:
    """Change an entity's name, description or code."""
    changes = anchor_changes(workspace, option_values(context, but=("name", "as_json")))
    _report(entities.update_entity(workspace, name, **changes), "Updated", as_json)


@entity.command()
@with_workspace
def remove(
    workspace: Workspace,
    name: str,
    force: Annotated[bool, Option(help="Even if notes are anchored to it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove an entity."""
    _report(entities.remove_entity(workspace, name, force=force), "Removed", as_json)
