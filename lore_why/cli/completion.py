"""`lore completion`, and the answers that its scripts ask for when Tab is pressed."""

import os
from functools import partial
from typing import Annotated

from typer import Argument
from typer._click import Command
from typer._click.shell_completion import split_arg_string
from typer._completion_classes import BashComplete, completion_init
from typer._completion_shared import get_completion_script
from typer.completion import shell_complete

from lore_why.cli.options import choose
from lore_why.cli.output import say

VARIABLE = "_LORE_COMPLETE"
_SHELLS = ("bash", "zsh", "fish")
# The scripts of 0.1.0, which users may have saved, ask in these words and read these rows.
_FIRST_ROWS = {
    "bash_complete": "{kind},{value}",
    "zsh_complete": "{kind}\n{value}\n{help}",
    "fish_complete": "{kind},{value}",
}
_Shell = Annotated[
    str,
    Argument(
        metavar="|".join(_SHELLS),
        parser=partial(choose, choices=_SHELLS),
        autocompletion=lambda: list(_SHELLS),
    ),
]


def completion(shell: _Shell) -> None:
    """Print the script that makes Tab complete lore's commands.

    Examples:
      eval "$(lore completion bash)"    # in ~/.bashrc
      eval "$(lore completion zsh)"     # in ~/.zshrc, after compinit
      lore completion fish | source     # in ~/.config/fish/config.fish
    """
    for name in ("lore", "lore-why"):
        say(get_completion_script(prog_name=name, complete_var=VARIABLE, shell=shell))


def complete(lore: Command, instruction: str) -> int:
    if not (row := _FIRST_ROWS.get(instruction)):
        completion_init()
        return shell_complete(lore, {}, "lore", VARIABLE, instruction)
    completer = BashComplete(lore, {}, "lore", VARIABLE)
    if instruction == "fish_complete":  # it gives the word, where the others give its position
        words = split_arg_string(os.environ["COMP_WORDS"])[1:]
        start = words.pop() if words and os.environ["COMP_CWORD"] else ""
    else:
        words, start = completer.get_completion_args()
    offers = completer.get_completions(words, start)
    for offer in offers:
        say(row.format(kind="plain", value=offer.value, help=offer.help or "_"))
    if not offers:
        say(row.format(kind="file", value=start, help="_"))
    return 0
