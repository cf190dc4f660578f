"""The `lore` command group. A command's module is imported only when it is wanted."""

import os
from importlib import import_module
from typing import Annotated

from typer import Abort, Context, Exit, Option, Typer, _click
from typer.core import TyperGroup

from lore_why.cli.loading import HELP_FLAGS, Target, load, summary
from lore_why.cli.mistakes import unknown_command
from lore_why.cli.options import REPO_HELP
from lore_why.cli.output import say, warn
from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace
from lore_why.version import __version__

# Section of the help -> command -> "module in lore_why.cli:attribute".
COMMANDS = {
    "Ask about code": {
        "why": "code:why",
        "blame": "code:blame",
        "history": "code:history",
        "deliberate": "deliberate:deliberate",
        "show": "sessions:show",
        "sessions": "sessions:sessions",
        "resume": "resume:resume",
        "report": "report:report",
    },
    "Project memory": {
        "ask": "ask:ask",
        "note": "notes.note:note",
        "distill": "distill:distill",
        "entity": "notes.entity:entity",
        "verify": "notes.anchors:verify",
        "rename-anchor": "notes.anchors:rename_anchor",
        "symbols": "notes.anchors:symbols",
        "stats": "notes.upkeep:stats",
    },
    "Commit trailers": {"commit": "trailers:commit", "validate": "trailers:validate"},
    "Agents": {
        "setup": "setup:setup",
        "init": "setup:init",
        "hook": "setup:hook",
        "doctor": "setup:doctor",
        "brief": "hooks:brief",
        "guard": "hooks:guard",
        "remind": "hooks:remind",
        "mcp": "mcp:mcp",
        "guide": "guide:guide",
    },
    "Browse": {
        "go": "browse:go",
        "serve": "browse:serve",
        "tui": "browse:tui",
        "lsp": "browse:lsp",
    },
    "Teams": {
        "share": "share:share",
        "ci": "ci:ci",
        "review": "review:review",
        "pr-comment": "ci:pr_comment",
    },
    "Archive and index": {
        "scan": "scan:scan",
        "status": "status:status",
        "reindex": "notes.upkeep:reindex",
        "sample": "audit:sample",
        "reject": "audit:reject",
        "rules": "rules:rules",
        "forget": "sessions:forget",
        "backup": "backup:backup",
        "restore": "backup:restore",
        "export": "export:export",
    },
    "Getting started": {
        "demo": "getting_started:demo",
        "completion": "completion:completion",
        "help": "getting_started:help_command",
    },
}
ALIASES = {"search": "ask"}


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: _click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: _click.Context, cmd_name: str) -> _click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        return load(name, _target(name)) if name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: _click.Context, args: list[str]
    ) -> tuple[str | None, _click.Command | None, list[str]]:
        name, known = args[0], self.list_commands(ctx)
        if not (ctx.resilient_parsing or name.startswith("-") or name in (*known, *ALIASES)):
            ctx.fail(unknown_command(name, known))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: _click.Context, formatter: _click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary(_target(name))) for name in section])


def _target(name: str) -> Target:
    (path,) = (section[name] for section in COMMANDS.values() if name in section)
    module, _, attribute = path.partition(":")
    target: Target = getattr(import_module(f"lore_why.cli.{module}"), attribute)
    return target


def _say_version(context: Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        say(f"lore {__version__}")
        raise Exit


def _lore(
    context: Context,
    version: Annotated[
        bool,
        Option(
            "--version", callback=_say_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
    repo: Annotated[str, Option(metavar="PATH", help=REPO_HELP)] = "",
) -> None:
    """The intent layer for git: which conversation wrote this line, and why.

    With no command, lore scans and opens the viewer.

    Examples:
      lore demo
      lore why src/cart.py:42
    """
    if context.invoked_subcommand is not None:
        return
    try:
        Workspace(repo or ".")
    except LoreError:
        if repo:
            raise
        say(context.get_help())  # someone who has just installed it
    else:
        from lore_why.cli.browse import go

        go(repo=repo or ".")


lore = load(
    "lore",
    Typer(
        cls=_LazyGroup,
        callback=_lore,
        invoke_without_command=True,
        context_settings={"help_option_names": HELP_FLAGS, "max_content_width": 100},
    ),
)


def run_with_typer(arguments: list[str]) -> int | None:
    """Unlike typer's `main`, this leaves Ctrl-C and closed pipes to the caller."""
    if instruction := os.getenv("_LORE_COMPLETE"):
        from lore_why.cli.completion import complete

        return complete(lore, instruction)
    try:
        with lore.make_context("lore", list(arguments)) as context:
            code: int | None = lore.invoke(context)
    except Exit as end:
        return end.exit_code
    except _click.ClickException as error:
        error.show()
        return error.exit_code
    except Abort:
        warn("Stopped.")
        return 1
    return code
