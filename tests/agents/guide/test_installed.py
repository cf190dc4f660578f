"""The real agents find what `lore setup` makes of a project's guide."""

import pytest

from eval.harness.install import AGENTS
from eval.harness.sandbox import Sandbox
from lore_why.agents.guide import skill_files

pytestmark = pytest.mark.agents
GUIDE = """\
# Instructions

Ask lore before touching the till.

# Skill: lore-release

Cut a release: use when asked for "a tag".

Tag it.
"""


@pytest.mark.parametrize("agent", AGENTS)
def test_skills_instructions_and_the_command_reach_the_model(agent, repo):
    repo.commit(files={".lore/guide.md": GUIDE})
    with Sandbox(agent) as sandbox:
        assert sandbox.run(["lore-why", "setup", "--agent", agent], cwd=repo.path).code == 0
        if agent == "opencode":
            run = sandbox.ask("only the cart", [], cwd=repo.path, options=["--command", "gca"])
        else:
            run = sandbox.ask("/gca only the cart", [], cwd=repo.path)
    request = run.requests[0]
    assert request.mentions("Ask lore before touching the till.")
    assert request.mentions("lore-release")
    assert all(request.mentions(path.partition("/")[0]) for path in skill_files(None))
    if agent != "codex":  # which has no project commands
        assert request.mentions("Never delegate it")
        assert request.mentions("only the cart")
