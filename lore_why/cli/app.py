"""The `lore` command group. A command's module is imported only when it is wanted."""

import os
from importlib import import_module

import click

from lore_why.cli.encoding import prepare_streams
from lore_why.cli.output import warn
from lore_why.errors import LoreError

# Section of the help -> command -> "module in lore_why.cli:attribute".
COMMANDS = {
    "Ask about code": {
        "why": "why:why",
        "blame": "files:blame",
        "history": "files:history",
        "show": "sessions:show",
        "sessions": "sessions:sessions",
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
    "Browse": {"go": "serve:go", "serve": "serve:serve", "tui": "tui:tui"},
    "Teams": {"share": "share:share", "ci": "ci:ci", "review": "review:review"},
    "Archive and index": {
        "scan": "scan:scan",
        "status": "scan:status",
        "reindex": "notes.upkeep:reindex",
        "sample": "audit:sample",
        "reject": "audit:reject",
        "forget": "sessions:forget",
        "backup": "backup:backup",
        "restore": "backup:restore",
        "export": "export:export",
    },
    "Getting started": {
        "demo": "start:demo",
        "completion": "start:completion",
        "help": "start:help_command",
    },
}
ALIASES: dict[str, str] = {"search": "ask"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        for section in COMMANDS.values():
            if name in section:
                module, _, attribute = section[name].partition(":")
                command: click.Command = getattr(import_module(f"lore_why.cli.{module}"), attribute)
                return command
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not (ctx.resilient_parsing or name.startswith("-") or self.get_command(ctx, name)):
            from lore_why.cli.mistakes import unknown_command

            ctx.fail(unknown_command(name, self.list_commands(ctx)))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            if not section:
                continue
            found = ((name, self.get_command(ctx, name)) for name in section)
            with formatter.section(title):
                formatter.write_dl([(name, c.get_short_help_str(100)) for name, c in found if c])


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="lore-why", message="lore %(version)s")
@click.option("--repo", metavar="PATH", help="The repository. Default: the one around here.")
@click.pass_context
def lore(context: click.Context, repo: str | None) -> None:
    """The intent layer for git: which conversation wrote this line, and why.

    With no command, lore scans and opens the viewer.

    \b
    Examples:
      lore demo
      lore why src/cart.py:42
    """
    if context.invoked_subcommand is not None:
        return
    from lore_why.cli.serve import go
    from lore_why.store.workspace import Workspace

    try:
        Workspace(repo or ".")
    except LoreError:
        if repo:
            raise
        click.echo(context.get_help())  # someone who has just installed it
    else:
        context.invoke(go)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    prepare_streams()
    try:
        code = lore.main(arguments, prog_name="lore", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        warn("Stopped.")
    except (LoreError, OSError) as error:
        warn(str(error) if isinstance(error, LoreError) else _describe(error))
    else:
        return code if isinstance(code, int) else 0
    return 1


def _describe(error: OSError) -> str:
    where = f" at {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes) else ""
    return f"{error.strerror or error}{where}; nothing was lost, so mend that and run lore again."
