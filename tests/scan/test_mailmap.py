"""Authors are named as `git log` names them."""

import pytest

RENAMED = "Maintainer <test@example.com>\n"


@pytest.fixture(autouse=True)
def scanned(repo):
    repo.commit("Add the cart", {"cart.py": "total = 0\n"})
    assert names(repo) == {"Test"}


def names(repo):
    commits = [repo.json("why", "cart.py:1")["commit"], *repo.json("history", "cart.py")["commits"]]
    return {commit["author"] for commit in commits}


def test_the_worktrees_file_counts_as_soon_as_it_comes_changes_or_goes(repo):
    repo.write(".mailmap", RENAMED)
    assert names(repo) == {"Maintainer"}
    repo.write(".mailmap", "Owner <test@example.com>\n")
    repo.commit("More", {"cart.py": "total = 0\nmore = 1\n"})
    assert names(repo) == {"Owner"}
    assert "commit by Owner" in repo.lore("ask", "cart").out
    (repo.path / ".mailmap").unlink()
    assert names(repo) == {"Test"}


@pytest.mark.parametrize(("key", "value"), [("file", "people"), ("blob", "HEAD:people")])
def test_one_that_the_settings_name_counts_from_the_next_scan(repo, key, value):
    repo.git("config", f"mailmap.{key}", value)
    repo.json("scan")
    repo.commit("People", {"people": RENAMED})
    repo.json("scan")
    assert names(repo) == {"Maintainer"}
