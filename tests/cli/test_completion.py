"""Tab completion, with today's scripts and with those that 0.1.0 printed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import lore


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("lore bla", ["blame"]),
        ("lore-why share pu", ["push", "pull"]),
        ("lore why --inc", ["--include-weak"]),
        ("lore note list --kind con", ["constraint"]),
        ("lore guard --hook --bl", ["--block"]),
        ("lore blame ca", []),  # left to bash's own file names
    ],
)
def test_in_bash(typed, offered):
    program, *words = typed.split()
    script = f"""{lore("completion", "bash").out}
        COMP_WORDS=({typed}) COMP_CWORD={len(words)}
        _{program.replace("-", "_")}_completion {program}
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")


@pytest.mark.parametrize(
    ("shell", "typed", "current", "answer"),
    [
        ("bash", "lore share pul", "2", "plain,pull\n"),
        ("bash", "lore blame ca", "2", "file,ca\n"),
        ("zsh", "lore why --js", "2", "plain\n--json\nPrint JSON.\n"),
        ("zsh", "lore blame ca", "2", "file\nca\n_\n"),
        ("fish", "lore share pul", "pul", "plain,pull\n"),
        ("fish", "lore completion ", "", "plain,bash\nplain,zsh\nplain,fish\n"),
    ],
)
def test_a_saved_script_of_the_first_release(monkeypatch, shell, typed, current, answer):
    monkeypatch.setenv("_LORE_COMPLETE", f"{shell}_complete")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", current)
    assert lore().out == answer
