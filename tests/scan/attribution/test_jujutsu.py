"""Sessions in Jujutsu's workspaces, which git does not know of."""

import shutil
import subprocess

import pytest

from tests.samples import authors, by, function
from tests.support import Repo

TAX = function("tax")


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"README": "A shop.\n"})


def add_workspace(repo, folder, pointer):
    """The two files that jj leaves to say where the commits are."""
    repo.write(".jj/repo/store/git_target", "../../../.git")
    repo.write(".git/info/exclude", ".jj\ninner\n")
    (folder / ".jj").mkdir(parents=True)
    (folder / ".jj/repo").write_text(str(pointer))
    (folder / "src").mkdir()


@pytest.mark.parametrize(
    ("place", "pointer"), [("second", "../../shop/.jj/repo"), ("shop/inner", None)]
)
def test_a_session_in_another_workspace_belongs_here(repo, tmp_path, place, pointer):
    add_workspace(repo, folder := tmp_path / place, pointer or repo.path / ".jj/repo")
    session = repo.session("Add tax", root=folder, directory=folder / "src").write("src/a.py", TAX)
    repo.commit("Tax")
    assert authors(repo, "src/a.py") == by(session, TAX)


@pytest.mark.parametrize("pointer", ["../../other/.jj/repo", "../../nowhere", "\0"])
def test_a_workspace_of_another_repository_or_of_none_does_not(repo, tmp_path, pointer):
    other = Repo(tmp_path / "other", repo.clock)
    other.commit("Another", {"other": "Else.\n"})
    add_workspace(other, tmp_path / "second", pointer)
    repo.session("Add tax", root=tmp_path / "second").write("a.py", TAX)
    repo.commit("Tax")
    assert authors(repo, "a.py") == by(None, TAX)


@pytest.mark.skipif(not shutil.which("jj"), reason="needs jj")
@pytest.mark.parametrize("is_removed", [False, True])
def test_with_the_real_program(repo, tmp_path, is_removed):
    def jj(folder, *arguments):
        command = ["jj", "--config=user.name=Test", "--config=user.email=test@example.com"]
        done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, check=True)
        return done.stderr.decode()

    jj(repo.path, "git", "init", "--colocate")
    jj(repo.path, "workspace", "add", folder := tmp_path / "second")
    session = repo.session("Add tax", root=folder).write("a.py", TAX)
    (repo.path / "a.py").rename(folder / "a.py")
    session.shell("jj describe -m Draft", jj(folder, "describe", "-m", "Draft"))
    session.shell("jj commit -m Tax", jj(folder, "commit", "-m", "Tax"))
    jj(repo.path, "new", "second@-")
    if is_removed:
        shutil.rmtree(folder)
    answer = repo.json("why", "a.py:2")
    assert [(x["session_id"], x["via"]) for x in answer["attributions"]] == [(session.id, "sha")]
    assert "refs/jj/" in repo.git("for-each-ref")
    assert repo.json("scan")["commits"] == 2
