import pytest

from lore_why.errors import LoreError
from lore_why.git.blame import blame
from tests.support import Repo


def code_of(git, path, revision=""):
    with pytest.raises(LoreError) as raised:
        blame(git, path, revision, [1])
    return raised.value.code


def test_a_file_without_history(repo, git):
    repo.write("fetch_blob.py", "one\n")  # its name has words that git's other complaints do
    assert code_of(git, "fetch_blob.py") == "untracked"
    repo.git("commit", "-q", "--allow-empty", "-m", "Start")
    assert code_of(git, "fetch_blob.py") == "untracked"


def test_a_file_of_an_inner_clone(repo, git):
    repo.commit("Start")
    Repo(repo.path / "inner").commit("Start", {"cart.py": "one\n"})
    assert code_of(git, "inner/cart.py") == "no-repository"


def test_a_clone_that_lacks_earlier_versions(repo, partial_clone):
    repo.commit("Start", {"cart.py": "one\n"})
    repo.commit("Change", {"cart.py": "one\ntwo\n"})
    assert code_of(partial_clone(), "cart.py") == "incomplete-clone"
