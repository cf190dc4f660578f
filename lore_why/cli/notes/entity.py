"""`lore entity` and its subcommands."""

from typing import Any

import click

from lore_why.cli.notes import common
from lore_why.cli.options import json_option, repo_option, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, table, warn
from lore_why.notes import entities, note_files
from lore_why.notes.model import Entity
from lore_why.notes.query import list_entities, list_notes
from lore_why.store.workspace import Workspace
from lore_why.text import shorten

_description_option = click.option("--description", "-d", help="What the name means here.")


@click.group()
@repo_option
@click.pass_context
def entity(context: click.Context, repo: str | None) -> None:
    """Name the concepts of your domain, so that notes can be anchored to them.

    \b
    Examples:
      lore entity create Invoice -d "A bill that has been sent" --files src/billing/
      lore note --kind constraint --title "Never renumber" --anchor entity:Invoice
    """
    common.pass_on_to_subcommand(context)


def _report(found: Entity, verb: str, as_json: bool) -> None:
    if as_json:
        say_json(found)
    else:
        say(f"{verb} entity {found.name}, {found.file}")


@entity.command()
@click.argument("name")
@_description_option
@common.anchors_option
@json_option
@with_workspace
def create(
    workspace: Workspace, name: str, description: str | None, anchors: list[str], as_json: bool
) -> None:
    """Add an entity. Its notes bind the code that --files names."""
    code = common.anchors_from_here(workspace, anchors)
    created = entities.create_entity(workspace, name, description or "", code)
    _report(created, "Created", as_json)
    for warning in note_files.show_to_git(workspace, created.file):
        warn(warning)


@entity.command("list")
@json_option
@with_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the entities."""
    found = list_entities(workspace)
    if as_json:
        say_json({"entities": found})
    elif found:
        say_lines(table([[styled(x.name, "cyan"), shorten(x.description, 80)] for x in found]))
    else:
        say("No entities yet; add one with `lore entity create NAME`.")
    common.warn_of_problems(workspace)


@entity.command()
@click.argument("name")
@json_option
@with_workspace
def show(workspace: Workspace, name: str, as_json: bool) -> None:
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
        common.say_notes(notes)


@entity.command()
@click.argument("name")
@click.option("--name", "new_name", help="A new name, which its notes take over.")
@_description_option
@common.anchors_option
@common.add_anchor_option
@common.remove_anchor_option
@json_option
@with_workspace
def update(workspace: Workspace, name: str, as_json: bool, **options: Any) -> None:
    """Change an entity's name, description or code."""
    changes = common.anchor_changes(workspace, options)
    _report(entities.update_entity(workspace, name, **changes), "Updated", as_json)


@entity.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Even if notes are anchored to it.")
@json_option
@with_workspace
def remove(workspace: Workspace, name: str, force: bool, as_json: bool) -> None:
    """Remove an entity."""
    _report(entities.remove_entity(workspace, name, force=force), "Removed", as_json)
