import os
import shutil

import pytest

from lore_why.errors import LoreError
from lore_why.git.changes import changes_by
from lore_why.git.remotes import Peer

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a script as an executable")

# As git 2.25.0 answers.
NO_OPTION = "echo \"error: unknown option 'x'\" >&2; exit 129"
NO_ARGUMENT = "echo 'fatal: unrecognized argument: --x' >&2; exit 128"


@pytest.fixture
def install(repo, tmp_path, monkeypatch):
    """Puts a git on PATH that fails at one word. Returns the file that logs its calls."""
    repo.commit("Start", {"cart.py": "total = 0\n"})

    def put(version, word, failure):
        (script := tmp_path / "git").write_text(
            f'#!/bin/sh\necho "$*" >> {tmp_path}/calls\ncase " $* " in\n'
            f'*" --version "*) echo "git version {version}"; exit;;\n*" {word} "*) {failure};;\n'
            f'esac\nexec {shutil.which("git")} "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        return tmp_path / "calls"

    return put


@pytest.mark.parametrize(
    ("word", "failure", "call"),
    [
        ("--no-write-fetch-head", NO_OPTION, lambda x: Peer(x, "file:///a").mirror("refs/a", "b")),
        ("--end-of-options", NO_OPTION, lambda git: git.commit_id()),
        ("--first-parent", NO_ARGUMENT, lambda git: changes_by(git, ["0" * 40])),
    ],
)
def test_an_old_git_is_named_also_where_a_failure_is_an_answer(git, install, word, failure, call):
    install("2.25.0", word, failure)
    with pytest.raises(LoreError, match=r"is git 2\.25\.0, and lore needs 2\.30 or newer"):
        call(git)


@pytest.mark.parametrize(
    ("version", "failure"),
    [("2.30.0.windows.1", NO_OPTION), ("3.0.0", NO_OPTION), ("2.25.0", "echo Full >&2; exit 128")],
)
def test_it_is_not_blamed_for_another_cause(git, install, version, failure):
    install(version, "ls-files", failure)
    with pytest.raises(LoreError, match="git ls-files failed"):
        git.tracks("cart.py")


def test_the_usual_path_does_not_ask(repo, install):
    calls = install("2.39.5", "nothing", "exit")
    assert repo.lore("scan").code == repo.lore("why", "cart.py:1").code == 0
    assert "blame" in calls.read_text()
    assert "--version" not in calls.read_text()


def test_doctor_says_so(repo, install):
    install("2.24.3 (Apple Git-128)", "nothing", "exit")
    result = repo.lore("doctor")
    assert (result.code, "needs 2.30" in " ".join(result.out.split())) == (1, True)
