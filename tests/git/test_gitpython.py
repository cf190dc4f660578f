import os
import subprocess
import sys

import pytest

from lore_why.errors import LoreError
from lore_why.git.gitpython import gitpython
from lore_why.git.remotes import remote_names
from lore_why.git.repository import GitError
from lore_why.git.writing import set_ref, unbundle
from tests.support import Repo


def test_inherited_variables_do_no_harm_and_are_put_back(repo, git, tmp_path, monkeypatch):
    sha, other = repo.commit("Start", {"cart.py": "one\n"}), Repo(tmp_path / "other")
    repo.git("remote", "add", "ours", tmp_path)
    repo.git("bundle", "create", "-q", tmp_path / "shop.bundle", "HEAD")
    (tmp_path / "copy").mkdir()
    before = sorted(other.path.rglob("*"))
    inherited = {
        "GIT_DIR": other.path / ".git",
        "GIT_COMMON_DIR": other.path / ".git",
        "GIT_WORK_TREE": other.path,
        "GIT_INDEX_FILE": other.path / "index",
        "GIT_OBJECT_DIRECTORY": other.path / ".git/objects",
    }
    with monkeypatch.context() as hook:
        for name, value in inherited.items():
            hook.setenv(name, str(value))
        environment = dict(os.environ)
        assert remote_names(git) == ["ours"]
        set_ref(git, "refs/lore/mark", sha)
        unbundle(tmp_path / "shop.bundle", tmp_path / "copy")
        assert dict(os.environ) == environment
    assert repo.git("rev-parse", "refs/lore/mark") == sha
    assert Repo(tmp_path / "copy").git("ls-files") == "cart.py"
    assert sorted(other.path.rglob("*")) == before


def test_nothing_is_fetched_unless_asked(repo, partial_clone):
    repo.commit("Start", {"cart.py": "one\n"})
    repo.commit("Change", {"cart.py": "two\n"})
    clone = partial_clone()
    with pytest.raises(GitError, match="git show failed"), gitpython(clone.root) as git:
        git.show("HEAD^:cart.py")
    with gitpython(clone.root, network=True) as git:
        assert git.show("HEAD^:cart.py") == "one"


def test_git_is_missing(git, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LoreError, match="git was not found") as raised:
        remote_names(git)
    assert raised.value.code == "environment"


@pytest.mark.parametrize(
    "command", [["scan"], ["why", "cart.py:1"], ["ask", "cart"], ["hook", "stop"]]
)
def test_quick_commands_do_not_load_it(repo, command):
    repo.session("Add a cart").write("cart.py", "cart = make_the_cart()\n").commit("Add a cart")
    lore = [sys.executable, "-X", "importtime", "-m", "lore_why", *command]
    done = subprocess.run(lore, cwd=repo.path, input="{}", capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "lore_why.git.repository" in loaded) == (0, True)
    assert loaded.isdisjoint({"git", "unidiff"})
