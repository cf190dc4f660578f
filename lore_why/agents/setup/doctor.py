"""Checks each link between a note and an agent's model, and changes no setting."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lore_why.agents.configs.plan import SetupPlan
from lore_why.agents.configs.scope import Scope
from lore_why.agents.hooks import failures
from lore_why.agents.hooks.call import is_on
from lore_why.agents.hooks.runner import OFF_SWITCH
from lore_why.agents.setup import probes
from lore_why.agents.setup.install import NOT_ON_PATH, is_installed, is_present
from lore_why.agents.supported import NAMES, SupportedAgent, all_supported
from lore_why.errors import LoreError
from lore_why.programs import find_program
from lore_why.queries.status import status
from lore_why.scan.mending import damage_warnings, find_damage
from lore_why.store.archive import Archive
from lore_why.store.clones import find_clone, known_clones
from lore_why.store.decisions import damaged_files
from lore_why.store.mistakes import setting_doubts, setting_mistakes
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
    checks = _run("git version", _git, workspace)
    checks += _run("settings", _settings, workspace) + _run("index", _index, workspace)
    checks += _run("privacy", _privacy, workspace) + _run("archive", _archive, workspace)
    for agent in all_supported():
        checks += _run(agent.name, _agent, workspace, agent)
    if not any(check.name in NAMES for check in checks):
        checks.append(Check("agents", WARNING, "None was found; see `lore setup --help`."))
    if program := find_program("lore-why"):
        checks += _run("guard", _probe, probes.try_guard, program, workspace)
        checks += _run("mcp", _probe, probes.try_mcp, program, workspace)
    else:
        in_use = any(check.name in NAMES and check.state == OK for check in checks)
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


def _git(workspace: Workspace) -> Findings:
    yield OK, f"{workspace.git_version()}."


def _settings(workspace: Workspace) -> Findings:
    modes = [key for key in ("guard.block", "guard.deny_note_reads") if is_on(workspace, key)]
    yield OK, f"Readable{''.join(f'; {mode} is on' for mode in modes)}."
    if os.environ.get(OFF_SWITCH):
        yield WARNING, f"{OFF_SWITCH} is set, which silences every hook; unset it."


def _privacy(workspace: Workspace) -> Findings:
    yield from ((PROBLEM, mistake) for mistake in setting_mistakes(workspace))
    yield from ((WARNING, doubt) for doubt in setting_doubts(workspace))
    if waiting := len(workspace.policy.unconfirmed):
        rules = count(waiting, "rule")
        yield WARNING, f"{rules} of the repository, hiding but not erasing; see `lore rules`."


def _archive(workspace: Workspace) -> Findings:
    """Every byte is checked, of the archive and of its copy."""
    folder = workspace.private_folder
    own, archive = find_clone(folder, known_clones()), Archive(folder)
    archives = [archive, Archive(own.copy)] if own else [archive]
    damaged = [each.folder / name for each in archives for name in find_damage(each)]
    damaged += [folder / name for name in damaged_files(folder)]
    for path in damaged:
        yield PROBLEM, f"{path} is damaged; run `lore scan`, which mends what it can."
    lost = damage_warnings(archive)
    yield from ((PROBLEM, warning) for warning in lost)
    if not damaged and not lost:
        yield OK, f"{count(len(archive.names()), 'file')} checked, and none is harmed."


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
    yield from ((WARNING, f"{store}.") for store in found.unread_stores)
    for problem in found.broken_notes:
        yield WARNING, f"No agent is shown {problem}"
    for path, cause in found.unreadable.items():
        if cause != "damaged":
            yield WARNING, f"Cannot read {path}: {cause}."


def _agent(workspace: Workspace, agent: SupportedAgent) -> Findings:
    project, home = Scope(workspace), Scope(None)
    scopes = [scope for scope in (project, home) if is_installed(scope, agent)]
    if not scopes:
        if agent.has_plugin([project, home]):
            yield OK, "lore's plugin is enabled."
        elif is_present(project, agent):
            SetupPlan(project).add(agent.parts(project))  # an unreadable config is greater news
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
        command = scopes[0].setup_command
        yield WARNING, f"Missing or out of date: {', '.join(lacking)}; run `{command}`."
    yield from ((WARNING, warning) for warning in agent.warnings(scopes[0]))
    yield from ((PROBLEM, problem) for problem in agent.problems([project, home]))


def _plan(scope: Scope, agent: SupportedAgent) -> SetupPlan:
    plan = SetupPlan(scope)
    plan.add(part for part in agent.parts(scope) if part.path.name not in agent.personal_files)
    return plan
