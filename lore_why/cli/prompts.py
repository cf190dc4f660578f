"""Questions for the user. They go to stderr, so that stdout holds only the result."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

import typer

from lore_why.cli.output import line
from lore_why.errors import LoreError


def confirm(question: str, *, default: bool = False, undone: str = "") -> bool:
    """`undone` says what did not happen, should there be nobody to answer."""
    try:
        with redirect_stdout(sys.stderr):
            return typer.confirm(line(question), default, err=True)
    except typer.Abort:
        if sys.stdin.isatty() or not undone:
            raise
        raise _nobody_to_ask(undone) from None


def require_consent(question: str, undone: str = "") -> None:
    if not confirm(question, undone=undone):
        raise _nobody_to_ask(undone) if undone and not sys.stdin.isatty() else typer.Abort()


def ask_for(what: str, default: str | None = None, parse: Callable[[str], str] = str) -> str:
    with redirect_stdout(sys.stderr):
        return str(
            typer.prompt(what, default, value_proc=parse, show_default=bool(default), err=True)
        )


def _nobody_to_ask(undone: str) -> LoreError:
    return LoreError(f"{undone}; pass --yes where nobody can be asked.", "refused")
