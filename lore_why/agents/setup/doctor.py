"""Checks each link between a note and an agent's model, and changes no setting."""

import os
import shutil
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lore_why.agents.hooks import failures
from lore_why.agents.hooks.runner import OFF_SWITCH
from lore_why.agents.setup import probes
from lore_why.agents.setup.agents import AGENTS, Agent
from lore_why.agents.setup.hook_config import is_lore_hook
from lore_why.agents.setup.install import NOT_ON_PATH, is_installed
from lore_why.agents.setup.jsonc import Document
from lore_why.agents.setup.plan import File, Plan
from lore_why.agents.setup.scope import Scope
from lore_why.errors import LoreError
from lore_why.queries.status import status
from lore_why.store.workspace import Workspace
from lore_why.text import count, local_time

OK, WARNING, PROBLEM = "ok", "warning", "problem"
_LOG_DAYS = 7
Findings = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Check:
    name: str
    state: str
    message: str


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    checks: list[Check]
    failures: list[failures.Failure]  # of hooks, in any repository; the latest last
    log: str


def diagnose(workspace: Workspace) -> Diagnosis:
    checks = _run("settings", _settings, workspace) + _run("index", _index, workspace)
    for agent in AGENTS.values():
        checks += _run(agent.name, _agent, workspace, agent)
    if not any(check.name in AGENTS for check in checks):
        checks.append(Check("agents", WARNING, "None was found; see `lore setup --help`."))
    if program := shutil.which("lore-why"):
        checks += _run("guard", _probe, probes.try_guard, program, workspace)
        checks += _run("mcp", _probe, probes.try_mcp, program, workspace)
    else:
        in_use = any(check.name in AGENTS and check.state == OK for check in checks)
        checks.append(Check("program", PROBLEM if in_use else WARNING, NOT_ON_PATH))
    if logged := failures.recent(_LOG_DAYS):
        message = f"{count(len(logged), 'failure')} in the last {_LOG_DAYS} days."
        checks.append(Check("hook log", WARNING, message))
    else:
        checks.append(Check("hook log", OK, f"No failure in the last {_LOG_DAYS} days."))
    healthy = all(check.state != PROBLEM for check in checks)
    return Diagnosis(healthy, checks, logged[-10:], str(failures.log_file()))


def _run(name: str, check: Callable[..., Findings], *arguments: object) -> list[Check]:
    found = []
    try:
        for state, message in check(*arguments):
            found.append(Check(name, state, message))
    except (LoreError, OSError, ValueError) as error:
        found.append(Check(name, PROBLEM, str(error)))
    return found


def _probe(probe: Callable[[str, Workspace], str], program: str, workspace: Workspace) -> Findings:
    yield OK, probe(program, workspace)


def _settings(workspace: Workspace) -> Findings:
    modes = [
        f"guard.{key} is on"
        for key in ("block", "deny_note_reads")
        if workspace.user_settings.flag(
            f"guard.{key}", workspace.repo_settings.flag(f"guard.{key}")
        )
    ]
    yield OK, f"Readable{''.join(f'; {mode}' for mode in modes)}."
    if os.environ.get(OFF_SWITCH):
        yield WARNING, f"{OFF_SWITCH} is set, which silences every hook; unset it."


def _index(workspace: Workspace) -> Findings:
    found = status(workspace)
    sessions = count(sum(found.sessions.values()), "session")
    held = f"{sessions}, {count(sum(found.notes.values()), 'active note')}"
    if not found.scanned:
        yield WARNING, f"{held}; never scanned, so run `lore scan`."
    elif not found.fresh:
        yield WARNING, f"{held}; there are newer commits or transcripts, so run `lore scan`."
    else:
        yield OK, f"{held}; scanned {local_time(found.scanned, clock=True)}."
    for problem in found.broken_notes:
        yield WARNING, f"No agent is shown {problem}"
    for path, cause in found.unreadable.items():
        yield WARNING, f"Cannot read {path}: {cause}."


def _agent(workspace: Workspace, agent: Agent) -> Findings:
    project, home = Scope(workspace), Scope(None)
    scopes = [scope for scope in (project, home) if is_installed(scope, agent)]
    if not scopes:
        if agent.name == "claude-code" and _has_plugin(agent, project, home):
            yield OK, "lore's plugin is enabled."
        elif agent.is_present(project):
            Plan(project).add(agent.parts(project))  # an unreadable config is the greater news
            yield WARNING, f"lore's hooks are not installed; run `lore setup --agent {agent.name}`."
        return
    plans = [_plan(scope, agent) for scope in scopes]
    yield from ((PROBLEM, warning) for plan in plans for warning in plan.warnings.values())
    pending = [{role for change in plan.changes() for role in change.roles} for plan in plans]
    outdated = set.intersection(*pending)
    roles = list(dict.fromkeys(part.role for part in agent.parts(project)))
    where = " and ".join("this project" if x.workspace else "your home" for x in scopes)
    if present := [role for role in roles if role not in outdated]:
        yield OK, f"In {where}: {', '.join(present)}."
    if lacking := [role for role in roles if role in outdated]:
        command = "lore setup" if scopes[0].workspace else "lore setup --global"
        yield WARNING, f"Missing or out of date: {', '.join(lacking)}; run `{command}`."
    if agent.name == "codex":
        yield from _codex_trust(agent, scopes[0])
    for path, settings in _claude_settings(agent, project, home):
        if settings.get("disableAllHooks"):
            yield PROBLEM, f"disableAllHooks is set in {path}; remove it."


def _plan(scope: Scope, agent: Agent) -> Plan:
    plan, parts = Plan(scope), agent.parts(scope)
    # The copy of the hooks for subfolders is each user's own, so a clone rightly lacks it.
    plan.add(x for x in parts if x.path.name not in ("settings.local.json", "exclude"))
    return plan


def _claude_settings(agent: Agent, *scopes: Scope) -> Iterator[tuple[str, Document]]:
    for scope in scopes if agent.name == "claude-code" else ():
        for name in ("settings.json", "settings.local.json"):
            path = agent.folder(scope) / name
            yield scope.name(path), _json(path)


def _has_plugin(agent: Agent, *scopes: Scope) -> bool:
    listings = (found.get("enabledPlugins") for _, found in _claude_settings(agent, *scopes))
    plugins = (item for found in listings if isinstance(found, dict) for item in found.items())
    return any(name.startswith("lore@") and enabled for name, enabled in plugins)


def _codex_trust(agent: Agent, scope: Scope) -> Findings:
    """Whether trust was ever given. Only Codex can tell if a hook has changed since."""
    path = agent.home() / "config.toml"
    try:
        config = tomllib.loads(File(path, "").before or "")
    except ValueError as error:
        raise LoreError(f"Cannot read {path} ({error}); correct it.", "unreadable") from error
    states = config.get("hooks", {}).get("state", {})
    file = agent.folder(scope) / "hooks.json"
    untrusted = []
    for event, groups in (_json(file).get("hooks") or {}).items():
        spelled = "".join(f"_{x.lower()}" if x.isupper() else x for x in event).lstrip("_")
        for place, group in enumerate(groups):
            if isinstance(group, dict) and any(map(is_lore_hook, group.get("hooks", ()))):
                state = states.get(f"{file}:{spelled}:{place}:0", {})
                if not state.get("trusted_hash") or state.get("enabled") is False:
                    untrusted.append(event)
    if untrusted:
        step = agent.left_to_user if scope.workspace else agent.left_to_user_globally
        yield WARNING, f"Not trusted yet ({', '.join(untrusted)}): {step}"


def _json(path: Path) -> Document:
    try:
        return Document(File(path, "").before or "")
    except ValueError as error:
        raise LoreError(f"Cannot read {path} ({error}); correct it.", "unreadable") from error
