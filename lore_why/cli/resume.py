"""`lore resume`."""

import os
import shlex
import subprocess
import sys
from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Argument, Option

from lore_why.agents.handover import handover
from lore_why.cli.options import AsJson, Repo
from lore_why.cli.output import say, say_json, say_lines, warn
from lore_why.cli.running import in_workspace
from lore_why.errors import LoreError
from lore_why.programs import find_program
from lore_why.queries.resuming import Resumption, resumption
from lore_why.queries.sessions import conversation
from lore_why.store.workspace import Workspace


def resume(
    name: Annotated[str, Argument(metavar="SESSION|FILE:LINE")],
    only_print: Annotated[
        bool, Option("--print", help="Show the command, and don't run it.")
    ] = False,
    as_text: Annotated[
        bool, Option("--handover", help="Print a text with which any agent can take it up.")
    ] = False,
    as_json: AsJson = False,
    repo: Repo = "",
) -> int | None:
    """Reopen a conversation in its own agent and folder.

    If the agent has purged it, lore prints a hand-over text from its archive instead.

    Examples:
      lore resume 6a1c2c0f
      lore resume src/cart.py:42 --print
      codex "$(lore resume src/cart.py:42 --handover)"
    """
    found, text = in_workspace(repo, partial(_look_up, name=name, wants_text=as_text))
    if as_json:
        say_json({**asdict(found), "handover": text})
    elif as_text or not found.command:
        if not as_text:
            warn(f"{found.obstacle} Give any agent this hand-over text from lore's archive:")
        if only_print and not as_text:  # a shell may be about to run what is on stdout
            print(text, file=sys.stderr)
            return 1
        say_lines((text or "").split("\n"))
    else:
        if found.moved_from:
            warn(f"Its folder {found.moved_from} is gone, so the agent may not find it from here.")
        if not only_print:
            return _run(found.command, found.directory)
        say(_as_typed(found.command, found.directory))
    return None


def _look_up(workspace: Workspace, name: str, wants_text: bool) -> tuple[Resumption, str | None]:
    found = resumption(workspace, name)
    if found.command and not wants_text:
        return found, None
    return found, handover(conversation(workspace, found.session.session_id), found.turn)


def _as_typed(command: list[str], directory: str) -> str:
    if os.name == "nt":  # Windows PowerShell has no `&&`
        quoted = "".join(x * (1 + (x in "'‘’‚‛")) for x in directory)
        return f"cd -LiteralPath '{quoted}'; {shlex.join(command)}"
    return f"cd {shlex.quote(directory)} && {shlex.join(command)}"


def _run(command: list[str], directory: str) -> int:
    if not (program := find_program(command[0])):
        raise LoreError(
            f"`{command[0]}` is not on the PATH; install it, or use --handover for another agent.",
            "environment",
        )
    os.chdir(directory)
    os.environ["PWD"] = directory  # some agents trust it over the real folder
    if os.name != "nt":  # the agent gets the terminal and its signals to itself
        os.execv(program, [program, *command[1:]])
    return subprocess.call([program, *command[1:]])
