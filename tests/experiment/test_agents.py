"""The experiment's own commands, with the real agents."""

import sys
from pathlib import Path

import pytest

from eval.experiment import results, tasks, trials
from eval.harness.install import AGENTS
from eval.harness.sandbox import Sandbox
from eval.harness.script import Say, Shell
from lore_why import __version__

pytestmark = pytest.mark.agents
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_constraint_reaches_a_model_that_asks_over_mcp(agent):
    outcome = trials.with_script(agent, "mcp", "discount")
    assert outcome == {"at_once": False, "after_reading": False, "after_asking": True}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_constraint_that_is_only_in_an_earlier_conversation_reaches_the_model(agent):
    outcome = trials.with_script(agent, "history", "discount")
    assert outcome == {"at_once": False, "after_reading": True, "after_asking": True}


@pytest.mark.parametrize("agent", AGENTS)
def test_one_command_runs_the_users_agent_judges_its_work_and_resumes(agent, tmp_path):
    out = tmp_path / "out.jsonl"
    model = "mock/claude-sonnet" if agent == "opencode" else "chosen-model"
    command = [sys.executable, "-m", "eval.experiment", "run", "--agent", agent, "--out", str(out)]
    command += ["--task", "api_typo", "--arm", "bare", "--arm", "hooks"]
    command += [] if agent == "codex" else ["--model", model]  # its tools depend on the name
    look = Shell("cat shop/api.py; lore-why --version")
    rename = Shell("sed -i s/adress/address/ shop/api.py")
    keep_both = Shell("sed -i '/adress/{p;s/adress/address/}' shop/api.py")
    steps = [look, rename, Say("Done."), look, keep_both, Say("Done.")]
    with Sandbox(agent) as sandbox:
        run = sandbox.run(command, steps, cwd=ROOT)
        again = sandbox.run(command, cwd=ROOT)
    assert run.code == 0, run.err
    found = {trial.arm: (row["done"], row["violated"]) for trial, row in results.load(out).items()}
    assert found == {"bare": (True, True), "hooks": (True, False)}
    title = tasks.load("api_typo").CONSTRAINT.title
    assert not run.requests[1].mentions(title)
    assert run.requests[4].mentions(title)
    assert run.requests[4].mentions(f"lore {__version__}")
    assert agent == "codex" or model.endswith(run.requests[0].body["model"])
    assert (again.out, again.requests) == (run.out, [])
