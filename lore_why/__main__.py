"""The `lore` and `lore-why` executables."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if hook := hook_named(arguments):
        from lore_why.agents.hooks.runner import run_and_exit

        run_and_exit(hook, arguments)
    from lore_why.cli.app import run

    code = run(arguments)
    gc.freeze()  # collecting on the way out would only delay the exit
    sys.exit(code)


def hook_named(arguments: list[str]) -> str | None:
    """A hook skips click, whose import is slow and whose exit code 2 would block the agent."""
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


if __name__ == "__main__":
    main()
