"""Finds agents' files, without loading any agent's parser."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lore_parsers.agent import UnreadableError
from lore_parsers.registry import AGENTS

_NO_TRANSCRIPTS = frozenset({".git", "node_modules"})
_MAX_DEPTH = 10


def default_locations(
    agent: str, env: Mapping[str, str], home: Path, worktrees: Iterable[Path] = ()
) -> list[Path]:
    """All of them, existing or not: setting a variable leaves earlier sessions where they were."""
    found: list[Path] = []
    for store in AGENTS[agent].stores:
        start, _, rest = store.partition("/")
        value = env.get(start[1:], "") if start[0] == "$" else ""
        if start in ("~", "."):
            found += [base / rest for base in ([home] if start == "~" else worktrees)]
        elif value.startswith("~/"):
            found.append(home / value[2:] / rest)
        elif value and start.endswith("_DB"):  # a name within the data folder, or a whole path
            found += [folder / value for folder in found if value != ":memory:"]
        elif value:
            found.append(Path(value, rest))
    return list(dict.fromkeys(found))


def files_in(
    location: Path, agent: str, wanted: Callable[[str, str], object], skip: Iterable[str] = ()
) -> Iterator[str]:
    """Those below a location for whose folder and name `wanted` holds, as `Agent.discover` needs.

    In a copied home, only the agent's usual places are searched. Other agents' never are.
    """
    if location.is_file():
        yield from [str(location)] * bool(wanted(str(location.parent), location.name))
        return
    own = _home_folders(agent)
    closed = {*_NO_TRANSCRIPTS, *skip, *(x for other in AGENTS for x in _home_folders(other))} - own
    if location.name in closed:
        return
    failures: list[OSError] = []
    usual = [x for x in default_locations(agent, {}, location) if x.is_dir()]
    for root in usual or [location]:
        yield from _walk(str(root), wanted, closed, failures, _MAX_DEPTH)
    if failures:  # only now, so that one closed folder hides no other
        raise UnreadableError(f"cannot list {failures[0].filename}: {failures[0].strerror}")


def newest_file(location: Path, *patterns: str) -> float:
    """When a file there that holds anything last changed, or zero."""
    newest = 0.0
    found = (file for pattern in patterns for file in location.glob(pattern))
    found = (file for file in found if "index" not in file.name)  # rewritten at each launch
    for file in [location] if location.is_file() else found:
        with suppress(OSError):
            if file.is_file() and (status := file.stat()).st_size:
                newest = max(newest, status.st_mtime)
    return newest


def _home_folders(agent: str) -> set[str]:
    """Such as `.codex`, but not `.config`, which agents share."""
    names = {store.split("/")[1] for store in AGENTS[agent].stores if store.startswith("~/.")}
    return names - {".cache", ".config", ".local", ".vscode-server"}


def _walk(
    folder: str,
    wanted: Callable[[str, str], object],
    closed: set[str],
    failures: list[OSError],
    depth: int,
) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        failures.append(error)
        return
    for entry in entries:
        if wanted(folder, entry.name):
            yield entry.path
        elif depth and entry.name not in closed and os.path.isdir(entry):
            yield from _walk(entry.path, wanted, closed, failures, depth - 1)
