import pytest

from lore_why.git.repository import Repository
from lore_why.git.stamps import head_stamp


@pytest.mark.parametrize("linked", [False, True])
def test_the_stamp_follows_head(repo, tmp_path, linked):
    repo.commit("Start")
    if linked:
        repo.git("worktree", "add", "-q", tmp_path / "linked")
        repo.path = tmp_path / "linked"
    git = Repository.find(repo.path)
    stamps = [head_stamp(git)]
    assert head_stamp(git) == stamps[0]
    for _ in range(2):
        repo.commit("More")
        stamps.append(head_stamp(git))
    repo.commit("Packed")
    repo.git("pack-refs", "--all")
    assert len({*stamps, head_stamp(git)}) == 4
