import json
import subprocess
import sys

import pytest

LORE = [sys.executable, "-m", "lore_why"]


class Agent:
    """Calls the hooks as Claude Code does: a new process, with JSON on stdin."""

    command = LORE

    def __init__(self, repo):
        self.repo = repo

    def note(self, title, files="cart.py", kind="constraint", body=""):
        anchors = ["--files", files] if files else []
        options = ["--kind", kind, "--title", title, "--body", body, "--force"]
        return self.repo.json("note", *options, *anchors)

    def raw(self, arguments, stdin):
        done = subprocess.run(
            [*LORE, *arguments.split()], input=stdin, capture_output=True, cwd=self.repo.path
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def send(self, arguments, **fields):
        call = {"session_id": "one", "cwd": str(self.repo.path), **fields}
        return self.raw(arguments, json.dumps(call).encode())

    def answer(self, arguments, **fields):
        out = self.send(arguments, **fields)
        return json.loads(out)["hookSpecificOutput"] if out else {}

    def context(self, arguments, **fields):
        answer = self.answer(arguments, **fields)
        assert "permissionDecision" not in answer
        return answer.get("additionalContext", "")

    def read(self, path="cart.py", **fields):
        arguments = {"file_path": str(self.repo.path / path)}
        return self.context("guard --hook", tool_name="Read", tool_input=arguments, **fields)

    def use(self, tool, session_id="one", **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "session_id": session_id}
        return self.answer("guard --hook", **call)

    def brief(self, **fields):
        return self.context("brief --format hook-json", **fields)

    def failures(self):
        from lore_why.agents.hooks.failures import recent

        return [failure.message for failure in recent(1)]


@pytest.fixture
def agent(repo):
    repo.commit("Start", {"cart.py": "total = 0\n", "tax.py": "rate = 19\n"})
    return Agent(repo)
