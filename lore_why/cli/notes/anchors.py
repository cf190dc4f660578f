"""`lore verify`, `lore rename-anchor` and `lore symbols`."""

import click

from lore_why.cli.notes import common
from lore_why.cli.options import json_option, with_workspace
from lore_why.cli.output import say, say_json, say_lines, styled, table, warn
from lore_why.notes import edit, worktree_symbols
from lore_why.notes import verify as checks
from lore_why.notes.model import Rewrite
from lore_why.store.workspace import Workspace
from lore_why.text import count


@click.command()
@click.argument("note_id", metavar="[ID]", required=False)
@click.option("--fix", is_flag=True, help="Rewrite the anchors whose rename git recorded.")
@json_option
@with_workspace
def verify(workspace: Workspace, note_id: str | None, fix: bool, as_json: bool) -> int:
    """Find broken notes, anchors and links. Exits 1 if there are any.

    \b
    Examples:
      lore verify
      lore verify --fix
    """
    fixed = checks.follow_renames(workspace, note_id) if fix else []
    report = checks.verify(workspace, note_id)
    if as_json:
        say_json({**vars(report), "fixed": fixed})
    else:
        _say_rewrites(fixed)
        for finding in report.findings:
            say(styled(f"{finding.file}:{finding.line}: ", "bold"), common.describe(finding))
    if not report.findings:
        if not as_json:
            say(f"Checked {count(report.notes, 'note')}; every anchor and link holds.")
        return 0
    if any(finding.renamed for finding in report.findings):
        advice = "`lore verify --fix` follows the renames"
    elif any(finding.type == "anchor" for finding in report.findings):
        advice = "`lore rename-anchor OLD NEW` moves an anchor"
    else:
        advice = "mend the lines named"
    warn(f"Found {count(len(report.findings), 'problem')}; {advice}.")
    return 1


def _say_rewrites(rewrites: list[Rewrite]) -> None:
    for rewrite in rewrites:
        say(styled(f"{rewrite.file}: ", "dim"), f"{rewrite.old} -> {rewrite.new}")


@click.command("rename-anchor")
@click.argument("old")
@click.argument("new")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@json_option
@with_workspace
def rename_anchor(workspace: Workspace, old: str, new: str, dry_run: bool, as_json: bool) -> None:
    """Rewrite an anchor, and those inside it, in every note and entity.

    \b
    Examples:
      lore rename-anchor src/billing/ src/payments/
      lore rename-anchor src/cart.py::Cart src/cart.py::Basket
    """
    old, new = common.one_anchor(workspace, old), common.one_anchor(workspace, new)
    rewrites = edit.rename_anchor(workspace, old, new, dry_run=dry_run)
    if as_json:
        say_json({"changes": rewrites, "dry_run": dry_run})
    elif rewrites:
        _say_rewrites(rewrites)
        say(f"{'Would rewrite' if dry_run else 'Rewrote'} {count(len(rewrites), 'anchor')}.")
    else:
        say(f"Nothing is anchored to {old}.")
    common.warn_of_problems(workspace)


@click.command()
@click.argument("file", type=click.Path())
@json_option
@with_workspace
def symbols(workspace: Workspace, file: str, as_json: bool) -> None:
    """List the classes and functions of a file, as anchors for notes.

    \b
    Examples:
      lore symbols src/cart.py
    """
    path = workspace.relative_path(file)
    found = worktree_symbols.list_symbols(workspace, path)
    if as_json:
        say_json({"file": path, "symbols": found})
    elif found:
        say_lines(table([[x.anchor, x.kind, styled(f"{x.first}-{x.last}", "dim")] for x in found]))
    else:
        say(f"{path} defines no symbols.")
