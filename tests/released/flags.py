"""Finds out, from the command line alone, which commands and flags a lore has."""

import re

# What no help lists.
_ALIASES = ["search"]
_HIDDEN = {
    "demo": ["--repo"],
    "help": ["--repo"],
    "scan": ["--broad", "--no-graph"],
    "share withdraw": ["-y", "--yes"],
}
_AGENTS = ["claude-code", "claude", "codex", "opencode", "pi", "openclaw", "other", "all"]
_MORE_CHOICES = {(name, "--agent"): _AGENTS for name in ("setup", "hook install", "hook uninstall")}
# These read standard input or need no repository, so only a tour may run them.
_ONLY_TOURED = {"", "completion", "demo", "help", "hook compact", "hook stop", "hook-json"}
_NOWHERE = "no-such-folder"
_ARGUMENTS = ([], ["a:1"], ["a:1", "b:1"], ["--kind", "decision", "--title", "A"])


def kind_of(world, command, flag):
    """`--help` ends the command once all its words are parsed, and before any has an effect."""
    for kind, words in {"switch": [flag], "value": [flag, "1"]}.items():
        result = world.lore(*command.split(), "--help", *words)
        if result.code == 0 and result.out:  # hooks exit 0 on wrong usage too
            return kind
    return "missing"


def heeds_repo(world, command, arguments, position):
    """With `--repo` after that many of the command's words."""
    words = command.split()
    result = world.lore(*words[:position], "--repo", _NOWHERE, *words[position:], *arguments)
    return result.code == 1 and _NOWHERE in result.err


def accepts(world, command, words):
    """Without a repository, a command that is used rightly exits 1 and not 2."""
    return world.lore(*command.split(), "--repo", _NOWHERE, *words).code != 2


def record_commands(world, command=""):
    listing = world.lore(*command.split(), "--help").out
    record = {command: _record_command(world, command, listing)}
    names = re.findall(r"(?m)^  ([a-z][a-z-]+)  ", listing.partition("\nOptions:")[2])
    for name in names + ([] if command else _ALIASES):
        record |= record_commands(world, f"{command} {name}".strip())
    return record


def _record_command(world, command, listing):
    flags = dict.fromkeys(_HIDDEN.get(command, []), ())
    for line in re.findall(r"(?m)^  (-\S+(?: \S+)*)", listing.partition("\nOptions:")[2]):
        choices = re.search(r"[a-z-]+(\|[a-z-]+)+", line)
        for flag in re.findall(r"(?<!\S)--?\w[\w-]*", line):
            flags[flag] = choices[0].split("|") if choices else _MORE_CHOICES.get((command, flag))
    assert "--help" in flags, f"the help of `lore {command}` has a layout that is not known here"
    record = {"flags": {flag: kind_of(world, command, flag) for flag in flags}}
    if command in _ONLY_TOURED or "--repo" not in flags:
        return record
    arguments = next((x for x in _ARGUMENTS if accepts(world, command, x)), None)
    if arguments is None:  # a group
        return record
    positions = range(len(command.split()) + 1)
    record["arguments"] = arguments
    record["repo_at"] = [x for x in positions if heeds_repo(world, command, arguments, x)]
    record["choices"] = {
        flag: [
            choice
            for choice in [*choices, choices[0].upper()]
            if choice not in _ONLY_TOURED and accepts(world, command, [*arguments, flag, choice])
        ]
        for flag, choices in flags.items()
        if choices
    }
    return record
