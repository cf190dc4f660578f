import json
import os
import sys
import time

import pytest

from eval.harness.install import AGENTS
from eval.harness.sandbox import Sandbox

CART = "def total(prices):\n    return sum(prices)\n"


class Project:
    """A repository with one constraint, set up for one real agent."""

    title = "Totals stay in integer cents"
    reason = "The payment provider truncates fractions"  # guard gives this; the brief does not

    def __init__(self, repo, sandbox):
        self.repo, self.sandbox = repo, sandbox
        repo.commit("Start", {"src/cart.py": CART, "README.md": "A shop.\n"})
        note = ["--kind", "constraint", "--title", self.title, "--body", self.reason]
        self.lore("note", *note, "--files", "src/cart.py")

    def lore(self, *arguments):
        run = self.sandbox.run(["lore-why", *arguments], cwd=self.repo.path)
        assert run.code == 0, run.out + run.err
        return run.out

    def set_up(self, *options):
        report = json.loads(self.lore("setup", "--json", *options))
        assert self.sandbox.agent in report["agents"]
        self.sandbox.trust_hooks(self.repo.path)

    def ask(self, prompt, steps, folder=".", **options):
        run = self.sandbox.ask(prompt, steps, cwd=self.repo.path / folder, **options)
        assert run.code == 0, run.out + run.err
        return run

    def leave_lore_out(self):
        folders = self.sandbox.env["PATH"].split(os.pathsep)
        folders.remove(os.path.dirname(sys.executable))
        self.sandbox.env["PATH"] = os.pathsep.join(folders)

    def wait_for_scan(self):
        """`status` only looks, so whatever it finds was scanned by a hook."""
        for _ in range(200):
            archived = (self.repo.path / ".git/lore/hook-running.lock").exists()
            status = json.loads(self.lore("status", "--json")) if archived else {}
            if self.sandbox.agent in status.get("sessions", ()):
                return
            time.sleep(0.3)
        raise AssertionError(self.lore("doctor"))


@pytest.fixture(params=[*AGENTS, "opencode-2"])
def project(request, repo):
    with Sandbox(request.param) as sandbox:
        yield Project(repo, sandbox)
