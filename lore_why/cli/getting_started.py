"""`lore demo` and `lore help`."""

from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

from typer import Argument, Context, Option
from typer.core import TyperGroup

from lore_why.cli.options import AsJson
from lore_why.cli.output import say, say_json, say_lines, styled, warn
from lore_why.store.workspace import Workspace
from lore_why.text import count

_NEXT_COMMANDS = (
    "lore blame shop/cart.py",
    "lore why shop/orders.py:2",
    "lore history shop/config.py",
    "lore note list --all",
    "lore serve",
)
_IgnoredRepo = Annotated[str, Option(hidden=True)]


def demo(
    keep: Annotated[
        bool, Option(help="Leave the project in place, to try more commands on.")
    ] = False,
    repo: _IgnoredRepo = "",
    as_json: AsJson = False,
) -> None:
    """Try lore on a small recorded project.

    Builds a repository in a temporary folder, scans the Claude Code sessions that wrote it, and
    asks why one line is there. Your own transcripts and settings are not touched.

    Examples:
      lore demo
      lore demo --keep
    """
    if keep:
        _run_demo(Path(mkdtemp(prefix="lore-demo-")), keep, as_json)
        return
    with TemporaryDirectory(prefix="lore-demo-", ignore_cleanup_errors=True) as folder:
        _run_demo(Path(folder), keep, as_json)


def _run_demo(folder: Path, keep: bool, as_json: bool) -> None:
    from lore_why.cli.answers import why_lines
    from lore_why.demo import FILE, LINE, build, own_home
    from lore_why.queries.sessions import list_sessions
    from lore_why.queries.why import why

    root = build(folder)
    with own_home(folder), Workspace(root) as workspace:
        answer = why(workspace, FILE, LINE)
        if as_json:
            say_json(answer)
            if keep:
                warn(f"The project is kept in {root}.")
            return
        sessions = count(len(list_sessions(workspace)), "recorded Claude Code session")
        say(styled(f"Built a small shop and scanned its {sessions}.\n", "dim"))
        say(styled(f"$ lore why {FILE}:{LINE}", "bold"))
        say_lines(why_lines(workspace, answer))
    if not keep:
        say("\nNext: `lore why FILE:LINE` in your own repository, or `lore demo --keep`.")
        return
    say("\nThe project is kept until you delete it. Go on there:")
    say_lines(f"  {command}" for command in (f'cd "{root}"', *_NEXT_COMMANDS))


def help_command(
    context: Context,
    names: Annotated[list[str], Argument(metavar="COMMAND")] = [],
    repo: _IgnoredRepo = "",
) -> None:
    """Show the options of a command, with examples.

    Examples:
      lore help why
      lore help share push
    """
    level = context.find_root()
    for name in names:
        if not isinstance(level.command, TyperGroup):
            break
        _, command, _ = level.command.resolve_command(level, [name])
        assert command is not None
        level = Context(command, level, name)
    say(level.get_help())
