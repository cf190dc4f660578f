"""Writes docs/commands.md from the commands' own help.

python -m eval.reference
"""

from collections.abc import Iterator
from pathlib import Path

from typer import Context
from typer.core import TyperGroup

from lore_why.cli.app import COMMANDS, lore

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_OPENING = """# Commands

This page is generated from `--help` by `python -m eval.reference`.

`lore` and `lore-why` are the same program. Results go to stdout, and progress and warnings to
stderr. Exit code 0 is an answer, "nothing found" included; 1 is a failure; 2 is wrong usage. Hooks
always exit 0.
"""


def _help(parent: Context, name: str) -> Iterator[str]:
    command = parent.command.get_command(parent, name)
    context = Context(command, parent, name)
    if not command.hidden:
        yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, TyperGroup):
        for inner in command.list_commands(context):
            yield from _help(context, inner)


def reference() -> str:
    root = Context(lore, info_name="lore", terminal_width=100, **lore.context_settings)
    parts = [_OPENING]
    for title, names in COMMANDS.items():
        parts += [f"## {title}\n", *(part for name in names for part in _help(root, name))]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
