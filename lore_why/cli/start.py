"""`lore demo` and `lore completion`."""

import click

_EXECUTABLES = ("lore", "lore-why")
_COMPLETE_VARIABLE = "_LORE_COMPLETE"


@click.command()
def demo() -> None:
    """Try lore on a small recorded project."""
    raise click.ClickException("This build has no recording to show.")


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
