"""Nobody is credited with what they did not write."""

import pytest

from tests.samples import authors, by, function
from tests.support import Repo, remove_clone

TAX, SHIPPING = function("tax"), function("shipping")
WEAK = "--include-weak"


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"README": "A shop.\n"})


def test_reading_a_file_or_printing_a_sha(repo):
    session = repo.session("Explain the cart").write("notes.md", "Some notes.\n")
    session.call("Read", {"file_path": f"{repo.path}/cart.py"}, lambda: TAX)
    session.shell("cat cart.py", TAX)
    sha = repo.commit("Add tax", {"cart.py": TAX})
    session.shell("git log --oneline -1", f"{sha[:7]} Add tax")
    session.shell("cat old.log", f"[main {sha[:7]}] Add tax")
    assert authors(repo, "cart.py", WEAK) == by(None, TAX)
    assert repo.json("why", "cart.py:2")["commit"]["committed_by"] is None


def test_failed_edit(repo):
    repo.session("Add tax").write("cart.py", TAX, failed=True)
    repo.commit("Add tax", {"cart.py": TAX})
    assert authors(repo, "cart.py", WEAK) == by(None, TAX)


@pytest.mark.parametrize(("hours", "options"), [(0, []), (13, [WEAK])])
def test_edit_after_the_commit(repo, hours, options):
    """One that comes soon after looks the same as one before a commit on a slow clock."""
    repo.commit("Add tax", {"cart.py": TAX})
    repo.clock.tick(hours * 3600)
    (repo.path / "cart.py").unlink()
    repo.session("Restore the cart").write("cart.py", TAX)
    assert authors(repo, "cart.py", *options) == by(None, TAX)


@pytest.mark.parametrize("deleted", [False, True])
def test_sibling_repository_with_the_same_code(repo, tmp_path, deleted):
    sibling = Repo(tmp_path / "shop-two", repo.clock)
    sibling.session("Add tax").write("cart.py", TAX).commit("Tax for the other shop")
    repo.commit("Add tax", {"cart.py": TAX})
    if deleted:
        remove_clone(sibling.path)
    assert authors(repo, "cart.py", WEAK) == by(None, TAX)
    assert repo.json("sessions")["sessions"] == []


def test_boundary_of_a_shallow_clone_until_it_is_deepened(repo, tmp_path):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    repo.commit("Later", {"other.py": SHIPPING})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow", repo.clock)
    answer = shallow.json("why", "cart.py:2", WEAK)
    assert (answer["attributions"], answer["blind_spot"]) == ([], "shallow")
    shallow.git("fetch", "-q", "--unshallow")
    assert authors(shallow, "cart.py") == by(session, TAX)


def test_lines_that_a_whole_file_write_carried_over(repo):
    repo.write("cart.py", TAX)
    session = repo.session("Add shipping").write("cart.py", f"{TAX}\n{SHIPPING}")
    session.commit("Add both")
    assert authors(repo, "cart.py") == by(None, TAX) + by(session, SHIPPING)


def test_a_persons_copy_of_committed_code(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    repo.commit("Copy", {"cart.py": f"{TAX}\n{SHIPPING}\n{TAX}", "copy.py": TAX})
    assert authors(repo, "cart.py") == by(session, TAX) + by(None, SHIPPING + TAX)
    assert authors(repo, "copy.py") == by(None, TAX)


def test_a_stray_common_line(repo):
    repo.session("Try something").write("cart.py", f"import os\n\n{SHIPPING}")
    repo.commit("My own way", {"cart.py": f"import os\n\n{TAX}"})
    assert set(authors(repo, "cart.py")) == {None}


def test_fewer_than_three_lines_are_weak_without_an_anchor(repo):
    code = "ORDER_LIMIT = 25\nRETRY_SECONDS = 40\n"
    session = repo.session("Add limits").write("limits.py", code)
    repo.commit("Add limits")
    assert repo.json("why", "limits.py:1")["blind_spot"] == "weak"
    assert authors(repo, "limits.py", WEAK) == by(session, code)


def test_a_rejection_outlasts_a_rebuild_and_can_be_undone(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    assert repo.lore("reject", "cart.py:2-3").code == 0
    repo.git("clean", "-fdx")
    assert authors(repo, "cart.py") == [session.id, None, None] + [session.id] * 3
    assert repo.lore("reject", "cart.py:2-3", "--undo").code == 0
    assert authors(repo, "cart.py") == by(session, TAX)
