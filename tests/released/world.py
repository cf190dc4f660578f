"""A folder of clones and homes, in which either a released lore or today's is run."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import chdir, contextmanager
from pathlib import Path
from string import Template
from unittest.mock import patch

import pytest

from tests.released.shapes import observe
from tests.support import RECORDINGS, Result, lore

HERE = Path(__file__).parent
RELEASES = sorted(folder.name for folder in HERE.glob("[0-9]*"))
# Later on the recordings' day. The story groups commits by day, so the clock would change it.
_COMMIT_TIME = "2026-12-25T15:00:00Z"


def frozen(release, name):
    return json.loads((HERE / release / f"{name}.json").read_bytes())


def clear_environment():
    """For a program, what the fixture `home` does for a test."""
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, LORE_EMBEDDINGS="off", GIT_CONFIG_NOSYSTEM="1")


class World:
    """Each person has a home in `folder`, and works in the clone `shop` within it."""

    def __init__(self, folder, released=None):
        self.folder, self.released = Path(folder).resolve(), released
        self.executable = released or Path(sysconfig.get_path("scripts"), "lore")
        self.names = {"world": self.folder, "recordings": RECORDINGS}

    @contextmanager
    def acting_as(self, person="dev", place="shop"):
        home = self.folder / person
        (home / place).mkdir(parents=True, exist_ok=True)
        (home / ".gitconfig").write_text(
            f"[user]\nname = {person.title()}\nemail = {person}@example.com\n"
            "[init]\ndefaultBranch = main\n"
        )
        # The agents that happen to be installed would change what `setup` and `doctor` find.
        path = [self.executable.parent, *os.defpath.split(os.pathsep), self._git_alone()]
        variables = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        variables |= {"PATH": os.pathsep.join(map(str, path)), "TZ": "UTC"}
        variables |= {"EDITOR": "true", "VISUAL": "true"}
        variables |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), _COMMIT_TIME)
        with patch.dict(os.environ, variables), chdir(home / place):
            yield home

    def _git_alone(self):
        if os.name == "nt":  # there it has a folder of its own
            return Path(shutil.which("git")).parent
        link = self.folder / "bin/git"
        if not link.exists():
            link.parent.mkdir()
            link.symlink_to(shutil.which("git"))
        return link.parent

    def lore(self, *words, stdin=None):
        """Today's lore runs in this process, which is quicker, unless it has input to read."""
        # A hook ends its process without unwinding.
        if self.released or stdin is not None or "--hook" in words:
            return _run([self.executable, *words], stdin)
        with open(os.devnull) as nothing, patch("sys.stdin", nothing):
            return lore(*words)

    def shell(self, script, stdin=None):
        if os.name == "nt":
            pytest.skip("these steps were recorded as scripts for a POSIX shell")
        return _run(["sh", "-ec", script], stdin)

    def fill(self, text):
        return Template(text).safe_substitute(self.names)

    def take(self, step):
        """Runs one step of a tour, as tour.py describes them."""
        stdin = step.get("stdin")
        stdin = json.dumps(stdin) if isinstance(stdin, dict) else stdin
        with self.acting_as(step.get("as", "dev"), step.get("in", "shop")):
            if "shell" in step:
                result = self.shell(self.fill(step["shell"]))
                assert result.code == 0, f"{step['shell']}: {result.err}"
                return result
            words = map(self.fill, shlex.split(step["run"]))
            result = self.lore(*words, stdin=stdin and self.fill(stdin))
        if "name" in step:
            assert result.code == 0, f"{step['run']}: {result.err}"
            self.names[step["name"]] = json.loads(result.out)["id"]
        return result

    def observe(self, step):
        result = self.take(step)
        only_prepares = "shell" in step and step.keys().isdisjoint({"keep", "pin", "says"})
        return {} if only_prepares else observe(step, result.code, result.out)


def _run(command, stdin):
    done = subprocess.run(
        command, input=stdin or "", capture_output=True, encoding="utf-8", timeout=120
    )
    return Result(done.returncode, done.stdout, done.stderr)
