"""Sessions are found wherever the repository was when they ran."""

import shutil

import pytest

from tests.samples import authors, by, function
from tests.support import Repo, lore, needs_links

TAX = function("tax")


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"README": "A shop.\n", "src/money.py": function("money")})


@pytest.mark.parametrize("where", ["../elsewhere", ".claude/worktrees/tax", "scratch"])
def test_worktree_since_removed(repo, where):
    repo.git("worktree", "add", "-qb", "tax", where)
    worktree = Repo((repo.path / where).resolve(), repo.clock)
    session = worktree.session("Add tax").write("src/cart.py", TAX)
    session.commit("Add tax")
    repo.git("worktree", "remove", where)
    repo.git("merge", "-q", "tax")
    assert authors(repo, "src/cart.py") == by(session, TAX)


def test_worktrees_share_one_index(repo, tmp_path):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    repo.git("worktree", "add", "-q", tmp_path / "second")
    assert authors(Repo(tmp_path / "second"), "cart.py") == by(session, TAX)
    assert (repo.path / ".lore/lore.db").exists()
    assert not (tmp_path / "second/.lore").exists()


@pytest.mark.parametrize("scanned", [True, False])
def test_repository_that_was_moved(repo, tmp_path, scanned):
    session = repo.session("Add tax").write("src/cart.py", TAX)
    if scanned:
        repo.lore("scan")
        repo.commit("Add tax")
    else:
        session.commit("Add tax")
    moved = Repo(repo.path.rename(tmp_path / "store"))
    shutil.rmtree(moved.path / ".lore", ignore_errors=True)
    assert authors(moved, "src/cart.py") == by(session, TAX)


def test_repository_that_was_moved_and_whose_commits_a_person_made(repo, tmp_path):
    session = repo.session("Add tax").write("src/cart.py", TAX)
    session.write("src/money.py", function("money") + function("rounding"))
    repo.commit("Add tax")
    moved = Repo(repo.path.rename(tmp_path / "store"))
    # Equal code proves nothing, so only the user can say that the folder was this repository.
    assert authors(moved, "src/cart.py") == by(None, TAX)
    assert f"--moved-from {repo.path}" in moved.lore("status").out
    assert moved.json("scan", "--moved-from", repo.path)["sessions"] == 1
    assert authors(moved, "src/cart.py") == by(session, TAX)
    assert "--moved-from" not in moved.lore("status").out


@needs_links
def test_repository_reached_through_a_link(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.path)
    session = repo.session("Add tax", root=tmp_path / "link").write("cart.py", TAX)
    repo.commit("Add tax")
    assert authors(repo, "cart.py") == by(session, TAX)
    assert session.id in lore("why", tmp_path / "link/cart.py:2", "--json", "--repo", repo.path).out


@pytest.mark.parametrize("start", ["src", ".."])
def test_session_started_in_a_subfolder_or_the_parent(repo, start):
    session = repo.session("Add tax", directory=(repo.path / start).resolve())
    session.write("src/cart.py", TAX)
    repo.commit("Add tax")
    assert authors(repo, "src/cart.py") == by(session, TAX)


def test_another_clone(repo, tmp_path):
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone", repo.clock)
    session = clone.session("Add tax").write("cart.py", TAX)
    clone.commit("Add tax")
    repo.git("pull", "-q", clone.path, "main")
    assert authors(repo, "cart.py") == by(session, TAX)


def test_submodule_edited_from_its_parent(repo, tmp_path):
    library = Repo(tmp_path / "library", repo.clock)
    library.commit("Begin", {"LICENSE": "Free.\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.path, "lib")
    session = repo.session("Add tax").write("lib/cart.py", TAX)
    inner = Repo(repo.path / "lib", repo.clock)
    inner.commit("Add tax")
    repo.commit("Update the library")
    assert authors(inner, "cart.py") == by(session, TAX)
    assert f"--repo {inner.path}" in repo.lore("why", "lib/cart.py:2").err


@pytest.mark.parametrize("root", ["C:\\Users\\dev\\Shop", "/mnt/c/Users/dev/shop", "/Users/d/shop"])
def test_transcript_from_another_machine(repo, tmp_path, home, root):
    session = repo.session("Add tax", root=root).write("src/cart.py", TAX)
    session.commit("Add tax")
    copy = (home / ".claude").rename(tmp_path / "laptop")
    assert repo.json("scan")["sessions"] == 0
    assert repo.json("scan", "--transcripts", copy)["sessions"] == 1
    assert authors(repo, "src/cart.py") == by(session, TAX)


@pytest.mark.parametrize("mount", ["/workspace", "/usr/src/app"])
def test_in_a_folder_that_projects_share_each_session_needs_its_own_evidence(repo, tmp_path, mount):
    payroll = Repo(tmp_path / "payroll", repo.clock)
    payroll.commit("Begin", {"README": "Pay.\n"})
    maker = repo.session("Add tax", root=mount).write("cart.py", TAX)
    maker.commit("Add tax")
    repo.lore("scan")
    writer = repo.session("Add a fee", root=mount).write("fee.py", function("fee"))
    repo.commit("A person's commit")
    payroll.session("Who is leaving?", root=mount)
    payroll.session("Reword it", root=mount).write("README", "The payroll, and who is leaving.\n")
    payroll.session("Add notice", root=mount).write("cart.py", function("notice")).commit("Notice")
    repo.lore("scan")
    assert {x["session_id"] for x in repo.json("sessions")["sessions"]} == {maker.id, writer.id}
