"""`lore note` and its subcommands."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from lore_why.cli.notes import common
from lore_why.cli.notes.editor import edit_note
from lore_why.cli.options import json_option, repo_option, with_workspace
from lore_why.cli.output import say, say_json, warn
from lore_why.files import decode_text
from lore_why.notes import edit, query
from lore_why.notes.formats import WRITTEN_SOURCES
from lore_why.notes.model import SOURCES, STATUSES, Saved
from lore_why.notes.verify import verify
from lore_why.store.workspace import Workspace

_STATUS = click.Choice(STATUSES, case_sensitive=False)
_CONTENT_OPTIONS = (
    click.option("--kind", type=common.KIND, help="What it records."),
    click.option("--title", help="The point, in one line."),
    click.option("--body", help="The reasons, in Markdown; [[ID]] links a note. - reads stdin."),
    common.anchors_option,
    click.option("--supersedes", multiple=True, metavar="ID", help="A note that this replaces."),
    click.option("--valid-from", metavar="DATE", help="When it became true. Default: now."),
)
_NEW_NOTE_OPTIONS = (
    click.option("--status", type=_STATUS, default="active", help="Default: active."),
    click.option(
        "--source", type=click.Choice(WRITTEN_SOURCES), default="human", help="Default: human."
    ),
    click.option("--session", "session_id", metavar="ID", help="The session that it came from."),
    click.option("--message", metavar="ID", help="The message of that session."),
    click.option("--private", is_flag=True, help="Keep it out of git until `note accept`."),
    click.option("--force", is_flag=True, help="Add it even if another note says the same."),
)


def _options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: functools.reduce(lambda x, add: add(x), reversed(options), command)


@click.group(invoke_without_command=True, no_args_is_help=True)
@_options(*_CONTENT_OPTIONS, *_NEW_NOTE_OPTIONS, json_option, repo_option)
@click.pass_context
def note(context: click.Context, /, **options: Any) -> None:
    """Record a decision, a constraint or a rejected approach.

    \b
    Examples:
      lore note --kind constraint --title "Prices are integer cents" --files src/cart.py
      lore note list --file src/cart.py
    """
    if context.invoked_subcommand:
        common.pass_on_to_subcommand(context)
    elif options["kind"] and options["title"] is not None:
        options["body"] = _body(options["body"])
        with_workspace(_add)(**options)
    else:
        raise click.UsageError("Give --kind and --title, or let `lore note create` ask for them.")


def _body(given: str | None) -> str | None:
    return decode_text(sys.stdin.buffer.read(), "replace") if given == "-" else given


def _add(workspace: Workspace, as_json: bool, **options: Any) -> None:
    options["anchors"] = common.anchors_from_here(workspace, options["anchors"])
    options["supersedes"] = common.items(options["supersedes"])
    options["body"] = options["body"] or ""
    saved = edit.add_note(workspace, **options)
    if saved.duplicate:
        _report(None, saved, "Already there:", as_json)
        warn(f"Change it with `lore note update {saved.note.id}`, or add another with --force.")
    else:
        _report(workspace, saved, "Recorded", as_json)


def _report(workspace: Workspace | None, saved: Saved, verb: str, as_json: bool) -> None:
    """Given a workspace, also warn of the note's anchors and links that lead nowhere."""
    if as_json:
        say_json({**vars(saved.note), "duplicate": saved.duplicate})
    else:
        say(f"{verb} {saved.note.kind} {saved.note.id}, {saved.note.file}")
    for warning in saved.warnings:
        warn(warning)
    if workspace and saved.note.status in ("active", "draft"):
        for finding in verify(workspace, saved.note.file).findings:
            warn(common.describe(finding))


@note.command()
@_options(*_CONTENT_OPTIONS, *_NEW_NOTE_OPTIONS, json_option)
@with_workspace
def create(workspace: Workspace, **options: Any) -> None:
    """Record a note, asking for whatever the flags leave out."""
    options["body"] = _body(options["body"])
    if not (options["kind"] and options["title"]):
        ask = functools.partial(click.prompt, err=True)
        optional = functools.partial(ask, default="", show_default=False)
        options["kind"] = options["kind"] or ask("Kind", type=common.KIND, default="decision")
        options["title"] = options["title"] or ask("Title")
        options["body"] = options["body"] or optional("Why (optional)")
        options["anchors"] = options["anchors"] or [optional("Anchors, between commas (optional)")]
    _add(workspace, **options)


@note.command("list")
@click.option("--kind", type=common.KIND, help="Only this kind.")
@click.option("--status", "statuses", type=_STATUS, multiple=True, help="Default: active.")
@click.option("--all", "every_status", is_flag=True, help="Whatever their status.")
@click.option("--source", type=click.Choice(SOURCES), help="Only from this source.")
@click.option("--file", "path", metavar="PATH", help="Only those that bind this file or folder.")
@click.option("--anchor", help="Only those with this anchor.")
@click.option("--entity", metavar="NAME", help="Only those anchored to this entity.")
@click.option("--unreviewed", is_flag=True, help="Only private notes, drafts included.")
@click.option("--as-of", metavar="DATE", help="What held on that day.")
@click.option("--known-at", metavar="DATE", help="Leave out what was recorded after that day.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@json_option
@with_workspace
def list_(
    workspace: Workspace,
    statuses: tuple[str, ...],
    every_status: bool,
    unreviewed: bool,
    limit: int | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """List notes, newest first."""
    if filters["path"]:
        filters["path"] = workspace.relative_path(filters["path"])
    if filters["anchor"]:
        filters["anchor"] = common.one_anchor(workspace, filters["anchor"])
    statuses = statuses or (("active", "draft") if unreviewed else ("active",))
    notes = query.list_notes(
        workspace,
        statuses=None if every_status else statuses,
        private=unreviewed or None,
        **filters,
    )[:limit]
    if as_json:
        say_json({"notes": notes})
    elif notes:
        common.say_notes(notes)
    else:
        say("No notes found.", "" if every_status else " --all adds drafts and former notes.")
    common.warn_of_problems(workspace)


@note.command()
@click.argument("note_id", metavar="ID")
@json_option
@with_workspace
def show(workspace: Workspace, note_id: str, as_json: bool) -> None:
    """Show a note with its history, links and backlinks."""
    (say_json if as_json else common.say_note)(query.get_note(workspace, note_id))


@note.command("edit")
@click.argument("note_id", metavar="ID")
@json_option
@with_workspace
def edit_(workspace: Workspace, note_id: str, as_json: bool) -> None:
    """Open a note in $VISUAL or $EDITOR, and check it before saving."""
    saved, changed = edit_note(workspace, note_id)
    _report(workspace, saved, "Saved" if changed else "Unchanged:", as_json)


@note.command()
@click.argument("note_id", metavar="ID")
@_options(*_CONTENT_OPTIONS, common.add_anchor_option, common.remove_anchor_option)
@click.option("--valid-until", metavar="DATE", help="When it ceased, or will cease, to be true.")
@click.option("--status", type=_STATUS, help="archived retires it and keeps it in the history.")
@json_option
@with_workspace
def update(workspace: Workspace, note_id: str, as_json: bool, **options: Any) -> None:
    """Change parts of a note. An empty value clears a part.

    \b
    Example:
      lore note update 3f9a --add-anchor src/tax.py --status active
    """
    changes = common.anchor_changes(workspace, options)
    changes["supersedes"] = common.items(options["supersedes"]) if options["supersedes"] else None
    changes["body"] = _body(options["body"])
    _report(workspace, edit.update_note(workspace, note_id, **changes), "Updated", as_json)


@note.command()
@click.argument("note_id", metavar="ID")
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even at a terminal.")
@json_option
@with_workspace
def delete(workspace: Workspace, note_id: str, yes: bool, as_json: bool) -> None:
    """Delete a note's file. To keep its history, archive or supersede it instead."""
    found, file = edit.writable_note(workspace, note_id)
    if not yes and sys.stdin.isatty():
        common.say_notes([found])
        click.confirm("Delete it?", abort=True, err=True)
    _report(None, edit.delete_note(workspace, file), "Deleted", as_json)


@note.command()
@click.argument("note_ids", metavar="ID...", nargs=-1)
@click.option("--all", "every_note", is_flag=True, help="Every private note that is not a draft.")
@json_option
@with_workspace
def accept(
    workspace: Workspace, note_ids: tuple[str, ...], every_note: bool, as_json: bool
) -> None:
    """Move private notes into .lore/notes, and make drafts active.

    Read them first: they may quote a private conversation.
    """
    if bool(note_ids) == every_note:
        raise click.UsageError("Give ids or --all; `lore note list --unreviewed` lists them.")
    if every_note:
        settled = ("active", "superseded", "archived")
        note_ids = tuple(x.id for x in query.list_notes(workspace, statuses=settled, private=True))
    ids = dict.fromkeys(edit.writable_note(workspace, name)[0].id for name in note_ids)
    accepted = [edit.accept_note(workspace, note_id) for note_id in ids]
    for saved in accepted:
        if not as_json:
            say(f"Accepted {saved.note.kind} {saved.note.id}, {saved.note.file}")
        for warning in saved.warnings:
            warn(warning)
    if as_json:
        say_json({"notes": [saved.note for saved in accepted]})
    elif not accepted:
        say("No private notes are waiting.")
