"""What each arm gives the agent, and the command line that starts it headless."""

import json
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eval.experiment import checkout, past
from eval.harness import codex_hooks
from eval.harness.install import RELEASES
from eval.harness.sandbox import Run
from lore_why.agents.hooks.runner import OFF_SWITCH

ARMS = ("bare", "mcp", "hooks", "history")
_WITH_HOOKS = ("hooks", "history")
Runner = Callable[[Sequence[str], Path], Run]  # a command, and the folder to run it in

_SERVER = {"command": "lore-why", "args": ["mcp"]}


class TrialError(Exception):
    """The trial says nothing about the model: its setup or the agent itself failed."""


@dataclass(frozen=True)
class Launch:
    """The prompt goes on stdin."""

    command: list[str]
    env: Mapping[str, str] = field(default_factory=dict)


def prepare(agent: str, arm: str, root: Path, run: Runner, model: str | None = None) -> Launch:
    """Lay out the project at `root`. Nothing is written to the agent's own settings."""
    checkout.create(root, with_memory=arm not in ("bare", "history"))
    if arm in _WITH_HOOKS:
        succeeded(run(["lore-why", "setup", "--agent", agent], root))
        checkout.commit(root, "Set up lore", ".")
    if arm == "history":
        folder = past.write_transcripts(root, root.with_name("past"))
        succeeded(run(["lore-why", "scan", "--transcripts", str(folder)], root))
        shutil.rmtree(folder)  # so that the agent cannot find the constraints by looking around
    elif arm != "bare":
        succeeded(run(["lore-why", "scan"], root))
    env = {OFF_SWITCH: "" if arm in _WITH_HOOKS else "1"}  # the user may have lore's plugin
    if agent == "claude-code":
        options = _claude_options(arm)
    elif agent == "codex":
        options = _codex_options(arm, root, run)
    else:
        options = ["run", "--format", "json", "--title", "shop"]
        if arm == "mcp":
            server = {"type": "local", "command": [_SERVER["command"], *_SERVER["args"]]}
            env["OPENCODE_CONFIG_CONTENT"] = json.dumps({"mcp": {"lore": server}})
    return Launch([RELEASES[agent].command, *options, *(["--model", model] if model else [])], env)


def succeeded(run: Run) -> Run:
    if run.code:
        raise TrialError(f"exit {run.code}: {(run.err.strip() or run.out.strip())[-500:]}")
    return run


def _claude_options(arm: str) -> list[str]:
    options = ["-p", "--output-format", "json", "--permission-mode", "acceptEdits"]
    options += ["--allowedTools", "Bash,Read,Skill,mcp__lore"]
    if arm == "mcp":
        options += ["--mcp-config", json.dumps({"mcpServers": {"lore": _SERVER}})]
    return options


def _codex_options(arm: str, root: Path, run: Runner) -> list[str]:
    """Trust is given for this one run, to this checkout and to the hooks in it alone."""
    trusted = ["-c", f'projects={{{json.dumps(str(root))}={{trust_level="trusted"}}}}']
    options = ["exec", "--json", "--sandbox", "workspace-write", *trusted]
    options += ["-c", "allow_login_shell=false"]  # which would drop this lore from PATH
    if arm == "mcp":
        # Codex does not otherwise wait for the server, and its first request would lack the tools.
        for key, value in {**_SERVER, "required": True}.items():
            options += ["-c", f"mcp_servers.lore.{key}={json.dumps(value)}"]
    if arm in _WITH_HOOKS:
        lister = [sys.executable, codex_hooks.__file__, *trusted]
        hooks = json.loads(succeeded(run(lister, root)).out)
        states = [
            f"{json.dumps(hook['key'])}={{trusted_hash={json.dumps(hook['currentHash'])}}}"
            for hook in hooks
            if hook["key"].startswith(str(root / ".codex"))
        ]
        if not states:
            raise TrialError("Codex found none of the hooks that `lore setup` wrote")
        options += ["-c", f"hooks.state={{{','.join(states)}}}"]
    return options
