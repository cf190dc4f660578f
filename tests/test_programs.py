"""No program is run from the repository, even where the system would look there first."""

import os
import subprocess
import sys

import pytest

from tests.share.conftest import ana, team

__all__ = ["ana", "team"]


@pytest.mark.skipif(os.name != "posix", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize("entry", [".", "", "bin"])
def test_a_committed_program_is_not_run(ana, tmp_path, entry):
    ana.work()
    for name in ("git", "lore-why", "git-upload-pack", "claude"):
        ana.write(f"{entry or '.'}/{name}", f"#!/bin/sh\necho $0 >> {tmp_path}/ran\n")
        (ana.path / entry / name).chmod(0o755)
    env = {**os.environ, "PATH": f"{entry}:{os.environ['PATH']}"}
    for words in (["why", "cart.py:2"], ["share", "push", "--yes"], ["doctor"]):
        command = [sys.executable, "-m", "lore_why", *words]
        done = subprocess.run(command, cwd=ana.path, env=env, capture_output=True, text=True)
        assert done.stdout, done.stderr
    assert not (tmp_path / "ran").exists()
