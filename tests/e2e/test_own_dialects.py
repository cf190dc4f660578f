"""The real agents whose hooks have a dialect of their own. Each run shows much at once."""

import json

import pytest

from eval.harness.script import Batch, Edit, Mcp, Read, Say, Shell, Write
from tests.agents.hooks.test_deliberate import FENCE, FIRST, INSISTED, build
from tests.e2e.test_agents import BRIEF, EDIT, NEW, only

pytestmark = [pytest.mark.agents, only("gemini-cli", "qwen-code", "copilot-cli", "droid")]

INSTRUCTIONS = "This project keeps its memory in lore"
SEA = ("note", "--kind", "decision", "--title", "Ship by sea", "--body", "Air spoils tea")
RECALL = Mcp("lore_ask", {"question": "ship by sea"})


def news(run, words):
    """The number of each request that has these words once more than the one before."""
    counts = [0, *(request.text.count(words) for request in run.requests)]
    return [n for n in range(len(run.requests)) for _ in range(counts[n + 1] - counts[n])]


def test_from_the_brief_to_why(project):
    agent = project.sandbox.agent
    project.set_up("--block", "--agent", f"{agent},claude-code")  # Copilot runs the hooks of both
    project.lore("note", "--kind", "constraint", "--title", "No new modules", "--files", "*.txt")
    project.lore("note", "--kind", "rejected-approach", "--title", "Redis", "--body", "Went stale")
    project.lore(*SEA)
    prompt = "We decided to give loyal customers a discount. Could Redis help?"
    steps = [
        Read("src/cart.py"),
        EDIT,
        Batch([Write("a.txt", "A\n"), Write("b.txt", "B\n")]),
        Write("adapted.txt", "C\n"),
        RECALL,
        Say("Done."),
    ]

    run = project.ask(prompt, steps)

    assert news(run, BRIEF) == [0]
    assert run.requests[0].mentions(INSTRUCTIONS)
    assert run.requests[0].mentions("lore-onboard")
    assert news(run, "Went stale") == [0] * (agent != "droid")  # `droid exec` has no such hook
    assert news(run, project.reason) == [1]
    assert news(run, "lore stopped this edit") == [3, 3]
    assert [path.name for path in project.repo.path.glob("*.txt")] == ["adapted.txt"]
    assert news(run, "Air spoils tea")[0] == 5
    assert news(run, "seems to have settled") == [6]

    project.wait_for_scan()
    (best, *_) = json.loads(project.lore("why", "src/cart.py:3", "--json"))["attributions"]
    assert (best["session_id"], best["agent"], best["prompt"]) == (run.session_id, agent, prompt)
    diagnosis = json.loads(project.lore("doctor", "--json"))
    assert [x for x in diagnosis["checks"] if x["state"] != "ok" and x["name"] != "index"] == []


def test_global_setup_a_deliberate_line_and_a_shell_command(project):
    build(project.repo)
    project.set_up("--global")
    project.lore(*SEA)
    steps = [Shell("cat src/cart.py"), Edit("pay.py", FIRST + FENCE, FIRST), RECALL]
    if project.sandbox.agent == "qwen-code":  # it edits only what it has read
        steps[1] = Shell("sed -i '/wait_for_settlement/d' pay.py")

    run = project.ask("Tidy up", steps)

    assert news(run, BRIEF) == news(run, INSTRUCTIONS) == [0]
    assert news(run, project.reason) == [1]
    assert news(run, INSISTED) == [2]
    assert FENCE not in project.repo.read("pay.py")
    assert news(run, "Air spoils tea")[0] == 3


def test_teammate_without_lore(project):
    project.set_up("--agent", f"{project.sandbox.agent},claude-code")
    project.leave_lore_out()

    run = project.ask("Discount", [Read("src/cart.py"), EDIT, Write("big.txt", "line\n" * 40_000)])

    assert NEW in project.repo.read("src/cart.py")
    assert (project.repo.path / "big.txt").exists()
    assert not run.requests[-1].mentions(BRIEF)
    assert "lore-why: " not in run.out + run.err + run.requests[-1].text
