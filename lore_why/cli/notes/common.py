"""What the commands of project memory share: anchor options, and the look of a note."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lore_why.cli.output import say_lines, styled, table, warn
from lore_why.notes.anchors import split_list
from lore_why.notes.cleaning import clean_anchors
from lore_why.notes.model import KINDS, Note
from lore_why.notes.query import problems
from lore_why.notes.standing import is_upcoming
from lore_why.notes.verify import Finding
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time, shorten

KIND = click.Choice(KINDS, case_sensitive=False)
_COLOURS = {"constraint": "red", "rejected-approach": "yellow", "decision": "green"}
_MOST_PROBLEMS = 5

anchors_option = click.option(
    "--files",
    "--anchor",
    "anchors",
    multiple=True,
    metavar="A,B",
    help="Its anchors: files, folders, globs, path::Class.method or entity:Name.",
)
add_anchor_option = click.option(
    "--add-anchor", "add_anchors", multiple=True, metavar="A,B", help="Add anchors."
)
remove_anchor_option = click.option(
    "--remove-anchor", "remove_anchors", multiple=True, metavar="A,B", help="Remove anchors."
)


def items(given: Iterable[str]) -> list[str]:
    """Of an option that can be repeated, or hold several values between commas."""
    return [item for text in given for item in split_list(text)]


def anchors_from_here(workspace: Workspace, given: Iterable[str]) -> list[str]:
    # A comma can be part of a file's name.
    lists = ([text] if os.path.lexists(text) else split_list(text) for text in given)
    return clean_anchors(workspace, [item for found in lists for item in found], Path.cwd())


def one_anchor(workspace: Workspace, given: str) -> str:
    if not given.strip():
        raise click.UsageError("An anchor cannot be empty.")
    return clean_anchors(workspace, [given], Path.cwd())[0]


def pass_on_to_subcommand(context: click.Context) -> None:
    """`--repo` and `--json` may come before a subcommand's name. No other option may."""
    source = context.get_parameter_source
    given = {k: v for k, v in context.params.items() if source(k) == ParameterSource.COMMANDLINE}
    if given.keys() - {"repo", "as_json"}:
        raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")
    context.default_map = {str(context.invoked_subcommand): given}


def anchor_changes(workspace: Workspace, options: dict[str, Any]) -> dict[str, Any]:
    """The options of an `update` command as arguments for its function."""
    if all(value in (None, ()) for value in options.values()):
        raise click.UsageError("Name something to change.")
    keys = [key for key in ("anchors", "add_anchors", "remove_anchors") if options[key]]
    found = {key: anchors_from_here(workspace, options[key]) for key in keys}
    return {**options, "anchors": None, **found}


def warn_of_problems(workspace: Workspace) -> None:
    found = problems(workspace)
    for problem in found[:_MOST_PROBLEMS]:
        warn(str(problem))
    if len(found) > _MOST_PROBLEMS:
        warn(f"`lore verify` lists {count(len(found) - _MOST_PROBLEMS, 'more problem')}.")


def say_notes(notes: list[Note]) -> None:
    rows = [
        [
            styled(note.id, "cyan"),
            styled(note.kind, _COLOURS[note.kind]),
            shorten(note.title, 72) + "".join(f" [{mark}]" for mark in _marks(note)),
            styled(some(note.anchors, 1), "dim"),
        ]
        for note in notes
    ]
    say_lines(table(rows))


def _marks(note: Note) -> list[str]:
    marks = [note.status != "active" and note.status, not note.reviewed and "unreviewed"]
    if note.valid_from and note.file and is_upcoming(note.valid_from, note.recorded_at):
        marks.append(f"from {local_time(note.valid_from)}")
    return [mark for mark in marks if mark]


def some(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def say_note(note: Note) -> None:
    facts = {
        "id": note.id,
        "kind": note.kind,
        "status": note.status + ("" if note.reviewed else ", private and unreviewed"),
        "source": note.source,
        "anchors": some(note.anchors, 20),
        "valid from": note.valid_from and local_time(note.valid_from),
        "valid until": note.valid_until and local_time(note.valid_until),
        "recorded": note.recorded_at and local_time(note.recorded_at, clock=True),
        "supersedes": ", ".join(note.supersedes),
        "superseded by": ", ".join(note.superseded_by),
        "links to": ", ".join(note.links),
        "linked from": ", ".join(note.backlinks),
        "session": note.session_id,
        "message": note.message,
        "quote": note.quote and " ".join(note.quote.split()),
        "commit": note.commit,
        "file": note.file,
    }
    rows = [[styled(name, "dim"), value] for name, value in facts.items() if value]
    body = ["", note.body] if note.body else []
    say_lines([styled(note.title, "bold"), *body, "", *table(rows)])


def describe(finding: Finding) -> str:
    subject = f"{finding.target}: " if finding.target else ""
    if not finding.suggestion:
        return f"{subject}{finding.message}"
    hint = "now at {}" if finding.renamed else "did you mean {}?"
    return f"{subject}{finding.message}; {hint.format(finding.suggestion)}"
