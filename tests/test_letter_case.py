"""On Windows and macOS, `SRC/cart.py` opens `src/Cart.py`."""

import json
import subprocess
import sys

import pytest

from lore_why.privacy.exclusion import PathFilter
from lore_why.store.workspace import Workspace
from tests.support import own_config, stored

CART = "subtotal = sum(prices)\ndiscount = loyalty(subtotal)\ntotal = subtotal - discount\n"


@pytest.fixture
def shop(repo):
    """On any other disk, the name by which lore tells is put there."""
    if not (repo.path / ".GIT").exists():
        repo.write(".GIT", "")
        repo.write(".git/info/exclude", ".GIT\n")
    repo.commit("Start", {"src/Cart.py": "total = 0\n"})
    return repo


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("src/Cart.py", "src/Cart.py"),
        ("SRC/cart.PY", "src/Cart.py"),
        ("Src", "src"),
        ("SRC/New/Fee.py", "src/New/Fee.py"),
        ("../SHOP/src/cart.py", "src/Cart.py"),
        (".", ""),
    ],
)
def test_a_path_gets_the_spelling_of_git_or_else_of_the_disk(shop, given, meant):
    assert Workspace(shop.path).relative_path(given, shop.path) == meant


def test_gits_spelling_wins_over_the_disks(shop):
    (shop.path / "src/Cart.py").rename(shop.path / "src/CART.py")
    for given in ("src/Cart.py", "src/cart.py"):
        assert Workspace(shop.path).relative_path(given, shop.path) == "src/Cart.py"


def test_a_disk_that_tells_them_apart_is_believed(repo):
    repo.commit("Start", {"Cart.py": ""})
    expected = "Cart.py" if (repo.path / "cart.py").exists() else "cart.py"
    assert Workspace(repo.path).relative_path("cart.py", repo.path) == expected


def test_guard_gives_the_constraint(shop):
    note = ("note", "--kind", "constraint", "--title", "Prices are cents")
    shop.json(*note, "--files", "src/Cart.py")
    call = {"session_id": "one", "cwd": str(shop.path), "tool_name": "Read"}
    call["tool_input"] = {"file_path": str(shop.path / "SRC/cart.py")}
    command = [sys.executable, "-m", "lore_why", "guard", "--hook"]
    done = subprocess.run(command, input=json.dumps(call).encode(), capture_output=True, check=True)
    assert b"Prices are cents" in done.stdout


def test_an_edit_and_a_question_in_other_cases_meet(shop):
    session = shop.session("Add the discount")
    session.call("Write", {"file_path": str(shop.path / "Src/cart.py"), "content": CART})
    shop.commit("Discount", {"src/Cart.py": CART})
    [found] = shop.json("why", "SRC/CART.PY:2")["attributions"]
    assert found["session_id"] == session.id


def test_an_excluded_file_stays_out_in_any_case(shop):
    own_config('[exclude]\npaths = ["Secrets/"]\n')
    session = shop.session("Look at the key")
    session.call("Read", {"file_path": "C:\\shop\\SECRETS\\key.txt"}, lambda: "HIDDEN")
    assert "Look at the key" in (kept := stored(shop))
    assert "HIDDEN" not in kept
    assert PathFilter(["Secrets/"]).excludes("/shop/SECRETS/key") == (sys.platform != "linux")
