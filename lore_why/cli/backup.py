"""`lore backup` and `lore restore`."""

from pathlib import Path

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import say, say_json, warn
from lore_why.cli.sharing import size_text
from lore_why.store.workspace import Workspace
from lore_why.text import count

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--force", is_flag=True, help="Replace FILE even if that loses what it holds.")
@json_option
@with_workspace
def backup(workspace: Workspace, file: Path, force: bool, as_json: bool) -> None:
    """Save your archive, corrections and private notes to one file.

    It holds whole conversations and is not encrypted, so keep it out of the repository.

    \b
    Examples:
      lore backup ~/backups/shop.lore.zip
    """
    from lore_why.backup.saving import back_up

    saved = back_up(workspace, file, force=force)
    if file.resolve().is_relative_to(workspace.root):
        saved.warnings.append(f"{file} holds whole conversations; take care not to commit it.")
    for warning in saved.warnings:
        warn(warning)
    if as_json:
        say_json(saved)
    else:
        contents = f"{count(saved.sessions, 'session')} and {count(saved.notes, 'private note')}"
        say(f"Saved {contents} to {saved.file} ({size_text(saved.size)}).")


@click.command()
@click.argument("file", type=_FILE)
@click.option("--force", is_flag=True, help="Accept a backup of a repository with another history.")
@json_option
@with_workspace
def restore(workspace: Workspace, file: Path, force: bool, as_json: bool) -> None:
    """Merge a backup into this clone's archive.

    A session that either side has forgotten stays forgotten.

    \b
    Examples:
      lore restore ~/backups/shop.lore.zip
    """
    from lore_why.backup.restoring import restore as merge

    done = merge(workspace, file, force=force)
    for warning in done.warnings:
        warn(warning)
    if as_json:
        say_json(done)
    else:
        say(
            f"Added {count(done.added, 'session')}, {count(done.notes, 'private note')} and "
            f"{count(done.corrections, 'correction')}. Of the sessions here already, "
            f"{done.merged:,} grew and {done.unchanged:,} stayed the same."
        )
