"""`lore verify`, `lore rename-anchor` and `lore symbols`."""

from typing import Annotated

from typer import Argument, Option

from lore_why.cli.notes.options import one_anchor
from lore_why.cli.notes.printing import say_findings, warn_of_problems
from lore_why.cli.options import AsJson, File, with_workspace
from lore_why.cli.output import say, say_json, say_result, styled, table, warn
from lore_why.notes import edit, worktree_symbols
from lore_why.notes import verify as checks
from lore_why.notes.model import Rewrite
from lore_why.store.workspace import Workspace
from lore_why.text import count


@with_workspace
def verify(
    workspace: Workspace,
    note_id: Annotated[str | None, Argument(metavar="ID")] = None,
    fix: Annotated[bool, Option(help="Rewrite the anchors whose rename git recorded.")] = False,
    as_json: AsJson = False,
) -> int:
    """Find broken notes, anchors and links. Exits 1 if there are any.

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
        say_findings(report.findings, report.notes)
    if not report.findings:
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


@with_workspace
def rename_anchor(
    workspace: Workspace,
    old: str,
    new: str,
    dry_run: Annotated[bool, Option(help="Only show what would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rewrite an anchor, and those inside it, in every note and entity.

    Examples:
      lore rename-anchor src/billing/ src/payments/
      lore rename-anchor src/cart.py::Cart src/cart.py::Basket
    """
    old, new = one_anchor(workspace, old), one_anchor(workspace, new)
    rewrites = edit.rename_anchor(workspace, old, new, dry_run=dry_run)
    if as_json:
        say_json({"changes": rewrites, "dry_run": dry_run})
    elif rewrites:
        _say_rewrites(rewrites)
        say(f"{'Would rewrite' if dry_run else 'Rewrote'} {count(len(rewrites), 'anchor')}.")
    else:
        say(f"Nothing is anchored to {old}.")
    warn_of_problems(workspace)


@with_workspace
def symbols(workspace: Workspace, file: File, as_json: AsJson = False) -> None:
    """List the classes and functions of a file, as anchors for notes.

    Examples:
      lore symbols src/cart.py
    """
    path = workspace.relative_path(file)
    found = worktree_symbols.list_symbols(workspace, path)
    lines = table([[x.anchor, x.kind, styled(f"{x.first}-{x.last}", "dim")] for x in found])
    say_result({"file": path, "symbols": found}, as_json, lines or f"{path} defines no symbols.")
