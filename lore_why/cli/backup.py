"""`lore backup` and `lore restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lore_why.backup.restoring import restore as merge
from lore_why.backup.saving import back_up
from lore_why.cli.options import AsJson, a_path, with_workspace
from lore_why.cli.output import say_result, size_text, warn
from lore_why.store.workspace import Workspace
from lore_why.text import count

_BackupFile = Annotated[Path, Argument(parser=a_path)]


@with_workspace
def backup(
    workspace: Workspace,
    file: _BackupFile,
    force: Annotated[bool, Option(help="Replace FILE even if that loses what it holds.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save your archive, corrections and private notes to one file.

    It holds whole conversations and is not encrypted, so keep it out of the repository.

    Examples:
      lore backup ~/backups/shop.lore.zip
    """
    saved = back_up(workspace, file, force=force)
    if file.resolve().is_relative_to(workspace.root):
        saved.warnings.append(f"{file} holds whole conversations; take care not to commit it.")
    warn(*saved.warnings)
    contents = f"{count(saved.sessions, 'session')} and {count(saved.notes, 'private note')}"
    say_result(saved, as_json, f"Saved {contents} to {saved.file} ({size_text(saved.size)}).")


@with_workspace
def restore(
    workspace: Workspace,
    file: _BackupFile,
    force: Annotated[
        bool, Option(help="Accept a backup of another history, or of any size.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Merge a backup into this clone's archive.

    A session that either side has forgotten stays forgotten.

    Examples:
      lore restore ~/backups/shop.lore.zip
    """
    done = merge(workspace, file, force=force)
    warn(*done.warnings)
    text = (
        f"Added {count(done.added, 'session')}, {count(done.notes, 'private note')} and "
        f"{count(done.corrections, 'correction')}. Of the sessions here already, "
        f"{done.merged:,} grew and {done.unchanged:,} stayed the same."
    )
    say_result(done, as_json, text)
