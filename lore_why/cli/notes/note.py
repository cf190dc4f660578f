"""`lore note` and its subcommands."""

import sys
from functools import partial
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from lore_why.cli.notes.editor import edit_note
from lore_why.cli.notes.options import (
    AddAnchors,
    Anchors,
    RemoveAnchors,
    anchor_changes,
    anchors_from_here,
    items,
    one_anchor,
    pass_on_to_subcommand,
)
from lore_why.cli.notes.printing import describe, note_in_full, say_notes, warn_of_problems
from lore_why.cli.options import (
    AsJson,
    Repo,
    UsageError,
    Yes,
    choose,
    one_of,
    option_values,
    with_workspace,
)
from lore_why.cli.output import say, say_json, say_result, warn
from lore_why.cli.prompts import ask_for, require_consent
from lore_why.cli.running import in_workspace
from lore_why.files import decode_text
from lore_why.notes import edit, query
from lore_why.notes.formats import WRITTEN_SOURCES
from lore_why.notes.model import KINDS, SOURCES, STATUSES, Saved
from lore_why.notes.verify import verify
from lore_why.store.workspace import Workspace

_NoteId = Annotated[str, Argument(metavar="ID")]
_Kind = Annotated[str | None, one_of(KINDS, any_case=True, help="What it records.")]
_Title = Annotated[str | None, Option(help="The point, in one line.")]
_Body = Annotated[
    str | None, Option(help="The reasons, in Markdown; [[ID]] links a note. - reads stdin.")
]
_Supersedes = Annotated[list[str], Option(metavar="ID", help="A note that this replaces.")]
_ValidFrom = Annotated[
    str | None, Option(metavar="DATE", help="When it became true. Default: now.")
]
note = Typer(invoke_without_command=True, no_args_is_help=True)


@note.callback()
@note.command(help="Record a note, asking for whatever the flags leave out.")
def create(
    context: Context,
    kind: _Kind = None,
    title: _Title = None,
    body: _Body = None,
    anchors: Anchors = [],
    supersedes: _Supersedes = [],
    valid_from: _ValidFrom = None,
    status: Annotated[str, one_of(STATUSES, any_case=True)] = "active",
    source: Annotated[str, one_of(WRITTEN_SOURCES)] = "human",
    session_id: Annotated[
        str | None, Option("--session", metavar="ID", help="The session that it came from.")
    ] = None,
    message: Annotated[
        str | None, Option(metavar="ID", help="The message of that session.")
    ] = None,
    private: Annotated[bool, Option(help="Keep it out of git until `note accept`.")] = False,
    force: Annotated[bool, Option(help="Add it even if another note says the same.")] = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> None:
    """Record a decision, a constraint or a rejected approach.

    Examples:
      lore note --kind constraint --title "Prices are integer cents" --files src/cart.py
      lore note list --file src/cart.py
    """
    if context.invoked_subcommand:
        pass_on_to_subcommand(context)
        return
    may_ask = context.info_name == "create"
    if not (may_ask or (kind and title is not None)):
        raise UsageError("Give --kind and --title, or let `lore note create` ask for them.")
    options: dict[str, Any] = option_values(context) | {"body": _body(body)}
    in_workspace(repo, partial(_ask_and_add if may_ask else _add, **options))


def _body(given: str | None) -> str | None:
    return decode_text(sys.stdin.buffer.read(), "replace") if given == "-" else given


def _ask_and_add(workspace: Workspace, **options: Any) -> None:
    if not (options["kind"] and options["title"]):
        a_kind = partial(choose, choices=KINDS, any_case=True)
        options["kind"] = options["kind"] or ask_for(
            f"Kind ({', '.join(KINDS)})", "decision", a_kind
        )
        options["title"] = options["title"] or ask_for("Title")
        options["body"] = options["body"] or ask_for("Why (optional)", "")
        options["anchors"] = options["anchors"] or [
            ask_for("Anchors, between commas (optional)", "")
        ]
    _add(workspace, **options)


def _add(workspace: Workspace, as_json: bool, **options: Any) -> None:
    options["anchors"] = anchors_from_here(workspace, options["anchors"])
    options["supersedes"] = items(options["supersedes"])
    options["body"] = options["body"] or ""
    saved = edit.add_note(workspace, **options)
    if saved.duplicate:
        _report(None, saved, "Already there:", as_json)
        warn(f"Change it with `lore note update {saved.note.id}`, or add another with --force.")
    else:
        _report(workspace, saved, "Recorded", as_json)


def _report(workspace: Workspace | None, saved: Saved, verb: str, as_json: bool) -> None:
    """Given a workspace, also warn of the note's anchors and links that lead nowhere."""
    text = f"{verb} {saved.note.kind} {saved.note.id}, {saved.note.file}"
    say_result({**vars(saved.note), "duplicate": saved.duplicate}, as_json, text)
    warn(*saved.warnings)
    if workspace and saved.note.status in ("active", "draft"):
        for finding in verify(workspace, saved.note.file).findings:
            warn(describe(finding))


@note.command("list")
@with_workspace
def list_(
    workspace: Workspace,
    kind: Annotated[str | None, one_of(KINDS, any_case=True, help="Only this kind.")] = None,
    status: Annotated[list[str], one_of(STATUSES, any_case=True, help="Default: active.")] = [],
    every_status: Annotated[bool, Option("--all", help="Whatever their status.")] = False,
    source: Annotated[str | None, one_of(SOURCES, help="Only from this source.")] = None,
    file: Annotated[
        str | None, Option(metavar="PATH", help="Only those that bind this file or folder.")
    ] = None,
    anchor: Annotated[str | None, Option(help="Only those with this anchor.")] = None,
    entity: Annotated[
        str | None, Option(metavar="NAME", help="Only those anchored to this entity.")
    ] = None,
    unreviewed: Annotated[bool, Option(help="Only private notes, drafts included.")] = False,
    as_of: Annotated[str | None, Option(metavar="DATE", help="What held on that day.")] = None,
    known_at: Annotated[
        str | None, Option(metavar="DATE", help="Leave out what was recorded after that day.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Only the newest N.")] = None,
    as_json: AsJson = False,
) -> None:
    """List notes, newest first."""
    statuses = status or (["active", "draft"] if unreviewed else ["active"])
    notes = query.list_notes(
        workspace,
        statuses=None if every_status else statuses,
        private=unreviewed or None,
        kind=kind,
        source=source,
        path=file and workspace.relative_path(file),
        anchor=anchor and one_anchor(workspace, anchor),
        entity=entity,
        as_of=as_of,
        known_at=known_at,
    )[:limit]
    if as_json:
        say_json({"notes": notes})
    elif notes:
        say_notes(notes)
    else:
        say("No notes found.", "" if every_status else " --all adds drafts and former notes.")
    warn_of_problems(workspace)


@note.command()
@with_workspace
def show(workspace: Workspace, note_id: _NoteId, as_json: AsJson = False) -> None:
    """Show a note with its history, links and backlinks."""
    found = query.get_note(workspace, note_id)
    say_result(found, as_json, note_in_full(found))


@note.command("edit")
@with_workspace
def edit_(workspace: Workspace, note_id: _NoteId, as_json: AsJson = False) -> None:
    """Open a note in $VISUAL or $EDITOR, and check it before saving."""
    saved, changed = edit_note(workspace, note_id)
    _report(workspace, saved, "Saved" if changed else "Unchanged:", as_json)


@note.command()
@with_workspace
def update(
    workspace: Workspace,
    context: Context,
    note_id: _NoteId,
    kind: _Kind = None,
    title: _Title = None,
    body: _Body = None,
    anchors: Anchors = [],
    supersedes: _Supersedes = [],
    valid_from: _ValidFrom = None,
    add_anchors: AddAnchors = [],
    remove_anchors: RemoveAnchors = [],
    valid_until: Annotated[
        str | None, Option(metavar="DATE", help="When it ceased, or will cease, to be true.")
    ] = None,
    status: Annotated[
        str | None,
        one_of(STATUSES, any_case=True, help="archived retires it and keeps it in the history."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change parts of a note. An empty value clears a part.

    Example:
      lore note update 3f9a --add-anchor src/tax.py --status active
    """
    changes = anchor_changes(workspace, option_values(context, but=("note_id", "as_json")))
    changes |= {"supersedes": items(supersedes) if supersedes else None, "body": _body(body)}
    _report(workspace, edit.update_note(workspace, note_id, **changes), "Updated", as_json)


@note.command()
@with_workspace
def delete(
    workspace: Workspace, note_id: _NoteId, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Delete a note's file. To keep its history, archive or supersede it instead."""
    found, file = edit.writable_note(workspace, note_id)
    if not yes and sys.stdin.isatty():
        say_notes([found])
        require_consent("Delete it?")
    _report(None, edit.delete_note(workspace, file), "Deleted", as_json)


@note.command()
@with_workspace
def accept(
    workspace: Workspace,
    note_ids: Annotated[list[str], Argument(metavar="ID")] = [],
    every_note: Annotated[
        bool, Option("--all", help="Every private note that is not a draft.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Move private notes into .lore/notes, and make drafts active.

    Read them first: they may quote a private conversation.
    """
    if bool(note_ids) == every_note:
        raise UsageError("Give ids or --all; `lore note list --unreviewed` lists them.")
    accepted = edit.accept_notes(workspace, None if every_note else note_ids)
    for saved in accepted:
        if not as_json:
            say(f"Accepted {saved.note.kind} {saved.note.id}, {saved.note.file}")
        warn(*saved.warnings)
    if as_json:
        say_json({"notes": [saved.note for saved in accepted]})
    elif not accepted:
        say("No private notes are waiting.")
