import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support import Result


@pytest.fixture
def run(repo, monkeypatch):
    """Runs a real process in the repository, since git and its hooks write past `sys.stdout`."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])

    def process(program, *arguments, stdin="", cwd=repo.path):
        start = [sys.executable, "-m", "lore_why"] if program == "lore" else [program]
        done = subprocess.run(
            [*start, *arguments], input=stdin, cwd=cwd, capture_output=True, encoding="utf-8"
        )
        return Result(done.returncode, done.stdout, done.stderr)

    return process
