"""Installs and removes lore's parts for the chosen agents."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_why.agents.configs import common
from lore_why.agents.configs.parts import JsonItem, Part
from lore_why.agents.configs.plan import ConfigChange, SetupPlan
from lore_why.agents.configs.scope import Scope
from lore_why.agents.configs.toml_part import TomlMember
from lore_why.agents.supported import NAMES, SupportedAgent, all_supported, supported
from lore_why.config import user_config_file
from lore_why.errors import LoreError
from lore_why.programs import find_program
from lore_why.store.workspace import Workspace

OTHER = "other"  # any agent that reads AGENTS.md
EVERYTHING = ("hooks", "mcp", "skills", "guidance", "settings")
NOT_ON_PATH = (
    "lore-why is not on PATH, so agents cannot start it; install it with `pipx install` or "
    "`uv tool install`, or add its folder to PATH."
)


@dataclass(frozen=True)
class SetupRequest:
    agents: Sequence[str]
    roles: Collection[str] = EVERYTHING
    rules_files: Sequence[Path] = ()
    block: bool | None = None  # None leaves a setting as it is
    deny_note_reads: bool | None = None
    dry_run: bool = False


@dataclass(frozen=True)
class SetupReport:
    agents: list[str]
    dry_run: bool
    changes: list[ConfigChange]
    kept: list[str]  # files in which someone's own version of an entry was left alone
    left_to_user: list[str]


def agents_named(words: Sequence[str]) -> list[str]:
    """An agent also goes by its command. Raises ValueError for a word that names none."""
    known = {word: [x.name] for x in all_supported() for word in (x.name, x.command)}
    known |= {OTHER: [OTHER], "all": list(NAMES)}
    if unknown := [word for word in words if word not in known]:
        raise ValueError(f"{unknown[0]} is none of {', '.join(NAMES)}, {OTHER} or all.")
    return list(dict.fromkeys(name for word in words for name in known[word]))


def detect(scope: Scope) -> list[str]:
    return [agent.name for agent in all_supported() if is_present(scope, agent)]


def is_present(scope: Scope, agent: SupportedAgent) -> bool:
    return bool(find_program(agent.command)) or agent.home().is_dir() or agent.is_used_in(scope)


def install(scope: Scope, request: SetupRequest) -> SetupReport:
    plan = SetupPlan(scope)
    for path in request.rules_files:
        if str(path) not in plan.journal.rules_files:
            plan.journal.rules_files.append(str(path))
    settings = _settings(scope, request.agents)
    plan.remove(part for key, part in settings if getattr(request, key) is False)
    wanted = [part for key, part in settings if getattr(request, key)]
    plan.add([*_parts(scope, request.agents, request.roles), *_rules(scope, request), *wanted])
    return _finish(plan, request, [*plan.warnings.values(), *_left_to_user(scope, request)])


def uninstall(scope: Scope, request: SetupRequest) -> SetupReport:
    """With no agents named, for all. What another installed agent shares stays."""
    plan = SetupPlan(scope)
    names = request.agents or [*NAMES, OTHER]
    staying = [x.name for x in all_supported() if x.name not in names and is_installed(scope, x)]
    shared = {os.path.realpath(part.path) for part in _parts(scope, staying, EVERYTHING)}
    parts = [*_parts(scope, names, request.roles), *_rules(scope, request)]
    if "settings" in request.roles:
        settings = _settings(scope, names)
        parts += [part for _, part in settings if not staying or isinstance(part, JsonItem)]
    if "guidance" in request.roles and not request.agents:
        remembered = [Path(name) for name in plan.journal.rules_files]
        ours = [path for path in remembered if _belongs(scope, path)]
        parts += [common.rules_file(scope, path) for path in ours]
        plan.journal.rules_files = [str(path) for path in remembered if path not in ours]
    plan.remove(x for x in parts if _mentions_lore(x) and os.path.realpath(x.path) not in shared)
    return _finish(plan, request, [])


def is_installed(scope: Scope, agent: SupportedAgent) -> bool:
    """Whether its hooks are there, in any version."""
    return _mentions_lore(next(agent.parts(scope)))


def _mentions_lore(part: Part) -> bool:
    """A broken file that lore has no entry in is no reason to refuse a removal."""
    with suppress(OSError):
        data = part.path.read_bytes().replace(b"\0", b"")
        return part.role == "settings" or b"lore-why" in data or b'"lore"' in data
    return False


def _belongs(scope: Scope, path: Path) -> bool:
    try:
        root = Workspace(path.parent).root
    except LoreError:
        return not scope.workspace
    return root == scope.base


def _parts(scope: Scope, names: Sequence[str], roles: Collection[str]) -> Iterator[Part]:
    for name in names:
        if name != OTHER:
            yield from (part for part in supported(name).parts(scope) if part.role in roles)
        elif scope.workspace and "guidance" in roles:
            yield common.agents_md(scope, scope.base)


def _rules(scope: Scope, request: SetupRequest) -> Iterator[Part]:
    return (common.rules_file(scope, path) for path in request.rules_files)


def _settings(scope: Scope, names: Sequence[str]) -> list[tuple[str, Part]]:
    """Guard enforces both for every agent. Some also have a rule of their own."""
    path = scope.workspace.project_folder / "config.toml" if scope.workspace else user_config_file()
    parts: list[tuple[str, Part]] = [
        (key, TomlMember("settings", path, "guard", key, True, replaces=True))
        for key in ("block", "deny_note_reads")
    ]
    for agent in (supported(name) for name in names if name != OTHER):
        parts += [("deny_note_reads", part) for part in agent.note_read_denials(scope)]
    return parts


def _left_to_user(scope: Scope, request: SetupRequest) -> Iterator[str]:
    if "hooks" not in request.roles:
        return
    for agent in (supported(name) for name in request.agents if name != OTHER):
        if step := agent.left_to_user(scope, request.roles):
            yield f"{agent.title}: {step}"
    if not find_program("lore-why"):
        yield NOT_ON_PATH


def _finish(plan: SetupPlan, request: SetupRequest, left_to_user: list[str]) -> SetupReport:
    if not request.dry_run:
        plan.apply()
    kept = list(dict.fromkeys(plan.kept))
    return SetupReport(list(request.agents), request.dry_run, plan.changes(), kept, left_to_user)
