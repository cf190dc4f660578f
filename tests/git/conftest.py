import pytest

from lore_why.git.repository import Repository
from tests.support import Repo


@pytest.fixture
def git(repo):
    """lore's view of `repo`."""
    return Repository.find(repo.path)


@pytest.fixture
def partial_clone(repo, tmp_path):
    """Call it for a clone of `repo` that has only the files of HEAD."""

    def clone():
        repo.git("config", "uploadpack.allowFilter", "true")
        repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "partial")
        return Repository.find(Repo(tmp_path / "partial").path)

    return clone
