"""The `lore` and `lore-why` executables. What is run most often gets by without typer."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from lore_why.cli.running import Work

# Command -> the module of lore_why.cli.quick that serves its bare form.
_QUICK = {"why": "why", "ask": "ask", "search": "ask", "scan": "scan"}


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects, and little garbage
    arguments = sys.argv[1:]
    if hook := hook_named(arguments):
        from lore_why.agents.hooks.runner import run_and_exit

        run_and_exit(hook, arguments)
    code = run(arguments)
    gc.freeze()  # collecting on the way out would only delay the exit
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    from lore_why.cli.running import exit_code, in_workspace

    def command() -> int | None:
        if bare := bare_command(arguments):
            return in_workspace(*bare)
        from lore_why.cli.app import run_with_typer

        return run_with_typer(arguments)

    return exit_code(command)


def hook_named(arguments: list[str]) -> str | None:
    """Besides being slow to load, typer has an exit code, 2, that would block the agent."""
    words = arguments
    if words and words[0].partition("=")[0] == "--repo":
        words = words[1:] if "=" in words[0] else words[2:]
    if "--help" in words or "-h" in words:
        return None
    match words:
        case ["guard" | "remind" as name, *rest] if "--hook" in rest:
            return name
        case ["brief", *rest] if "hook-json" in rest or "--format=hook-json" in rest:
            return "brief"
        case ["hook", "stop" | "compact" as name, *_]:
            return name
    return None


def bare_command(arguments: list[str]) -> tuple[str, Work] | None:
    """The repository and the work, if the only flags are --json and --repo and nothing is amiss."""
    rest = iter(arguments)
    if not (module := _QUICK.get(next(rest, ""))):
        return None
    words, repo, as_json = [], ".", False
    for argument in rest:
        if argument == "--json":
            as_json = True
        elif argument == "--repo":
            repo = next(rest, "")
        elif argument.startswith("-"):
            return None
        else:
            words.append(argument)
    work = __import__(f"lore_why.cli.quick.{module}", fromlist=["bare"]).bare(words, as_json)
    return (repo, work) if work and os.access(repo, os.R_OK) else None


if __name__ == "__main__":
    main()
