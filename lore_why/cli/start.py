"""`lore demo`, `lore completion` and `lore help`."""

from pathlib import Path

import click

from lore_why.cli.options import json_option
from lore_why.cli.output import say, say_json, say_lines, styled, warn
from lore_why.text import count

_EXECUTABLES = ("lore", "lore-why")
_COMPLETE_VARIABLE = "_LORE_COMPLETE"
_NEXT_COMMANDS = (
    "lore blame shop/cart.py",
    "lore why shop/orders.py:2",
    "lore history shop/config.py",
    "lore note list --all",
    "lore serve",
)


@click.command()
@click.option("--keep", is_flag=True, help="Leave the project in place, to try more commands on.")
@click.option("--repo", hidden=True, expose_value=False)  # the demo brings its own
@json_option
def demo(keep: bool, as_json: bool) -> None:
    """Try lore on a small recorded project.

    Builds a repository in a temporary folder, scans the Claude Code sessions that wrote it, and
    asks why one line is there. Your own transcripts and settings are not touched.

    \b
    Examples:
      lore demo
      lore demo --keep
    """
    from tempfile import TemporaryDirectory, mkdtemp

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
    from lore_why.store.workspace import Workspace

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


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete lore's commands.

    \b
    Examples:
      eval "$(lore completion bash)"    # in ~/.bashrc
      eval "$(lore completion zsh)"     # in ~/.zshrc, after compinit
      lore completion fish | source     # in ~/.config/fish/config.fish
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script is not None
    for name in _EXECUTABLES:
        click.echo(script(context.find_root().command, {}, name, _COMPLETE_VARIABLE).source())


@click.command("help")
@click.argument("names", metavar="[COMMAND]...", nargs=-1)
@click.option("--repo", hidden=True, expose_value=False)
@click.pass_context
def help_command(context: click.Context, names: tuple[str, ...]) -> None:
    """Show the options of a command, with examples.

    \b
    Examples:
      lore help why
      lore help share push
    """
    context = context.find_root()
    for name in names:
        if not isinstance(context.command, click.Group):
            break
        _, command, _ = context.command.resolve_command(context, [name])
        assert command is not None
        context = click.Context(command, context, name)
    click.echo(context.get_help())
