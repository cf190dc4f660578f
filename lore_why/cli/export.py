"""`lore export`."""

import click

from lore_why.cli.options import json_option, with_workspace
from lore_why.queries.export import export_rows
from lore_why.text import json_text
from lore_why.workspace import Workspace


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl"]),
    default="jsonl",
    show_default=True,
    help="What to write.",
)
@json_option
@with_workspace
def export(workspace: Workspace, form: str, as_json: bool) -> None:
    """Print every attribution, for other programs.

    jsonl has one row for each commit, file and session, weak ones included.

    \b
    Examples:
      lore export --format jsonl > attributions.jsonl
    """
    for row in export_rows(workspace):
        click.echo(json_text(row))
