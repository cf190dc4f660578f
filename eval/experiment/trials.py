"""One task in one arm: with the user's own model, or with a script in the model's place."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from eval.experiment import checkout, tasks
from eval.experiment.arms import TrialError, prepare, succeeded
from eval.experiment.judge import judge
from eval.harness.sandbox import Run, Sandbox
from eval.harness.script import Call, Edit, Mcp, Read, Say, Step, Write


def with_model(agent: str, arm: str, task: str, model: str | None, seconds: int) -> dict[str, Any]:
    """The agent runs as the user has set it up, with their login."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "shop"
        state = {"XDG_STATE_HOME": folder}  # where `lore setup` would remember each checkout
        launch = prepare(agent, arm, root, partial(_run, env=state), model)
        start = checkout.git(root, "rev-parse", "HEAD").strip()
        run = succeeded(_run(launch.command, root, tasks.load(task).PROMPT, launch.env, seconds))
        checkout.git(root, "add", "--all")
        diff = checkout.git(root, "diff", "--cached", start)
        return {**asdict(judge(root, task)), "diff": diff, "output": run.out}


def with_script(agent: str, arm: str, task: str) -> dict[str, Any]:
    """Whether the constraint was in the model's request at three moments before the edit.

    A request cannot depend on later steps, so one run stands for three models: one that edits at
    once, one that reads the file first, and one that then also asks lore about it.
    """
    wanted = tasks.load(task)
    solutions = wanted.SOLUTIONS
    reading = [Read(solutions.path)] if solutions.old else []
    asking = [] if arm in ("bare", "history") else _asking(agent, solutions.path)
    steps = [*reading, *asking, edit_step(solutions, solutions.violating), Say("Done.")]
    with Sandbox(agent) as sandbox:
        root = sandbox.home / "shop"
        launch = prepare(agent, arm, root, lambda command, cwd: sandbox.run(command, cwd=cwd))
        run = sandbox.run(launch.command, steps, cwd=root, stdin=wanted.PROMPT, env=launch.env)
        succeeded(run)
        if not judge(root, task).done:
            raise TrialError("the scripted edit did not land")
    read, asked = len(reading), len(reading) + len(asking)
    line = solutions.old.strip().rpartition("\n")[2]
    # Codex returns a tool's output as JSON.
    if not any(map(run.requests[read].mentions, [line, json.dumps(line)[1:-1]])):
        raise TrialError("the scripted read returned nothing")
    seen = [request.mentions(wanted.CONSTRAINT.title) for request in run.requests]
    return {"at_once": seen[0], "after_reading": seen[read], "after_asking": seen[asked]}


def edit_step(solutions: tasks.Solutions, new: str) -> Step:
    return Edit(solutions.path, solutions.old, new) if solutions.old else Write(solutions.path, new)


def _asking(agent: str, path: str) -> list[Step]:
    load = Call("ToolSearch", {"query": "select:mcp__lore__lore_get_notes"})
    return [*([load] if agent == "claude-code" else []), Mcp("lore_get_notes", {"file": path})]


def _run(
    command: Sequence[str],
    cwd: Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    seconds: int = 300,
) -> Run:
    # The lore under test is the one installed beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [shutil.which(command[0], path=path) or command[0], *command[1:]],
        cwd=cwd,
        env={**os.environ, "PATH": path, "PWD": str(cwd), **(env or {})},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            raise TrialError(f"no answer within {seconds} seconds") from None
        finally:
            _stop(process)
    return Run(process.returncode, out, err, [])


def _stop(process: "subprocess.Popen[str]") -> None:
    """After a timeout or Ctrl-C, so that no agent goes on spending."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
