"""A slip gets the command or the path that was meant."""

import pytest

from tests.samples import function
from tests.support import lore


@pytest.fixture(autouse=True)
def shop(repo, monkeypatch):
    repo.commit("Start", {"src/cart.py": function("cart"), "docs/guide.md": "Hello\n"})
    monkeypatch.chdir(repo.path)


@pytest.mark.parametrize(
    ("typed", "code", "advice"),
    [
        ("wyh", 2, "`lore why`"),
        ("stauts", 2, "`lore status`"),
        ("log", 2, "`lore history`"),
        ("help blaem", 2, "`lore blame`"),
        ("src/cart.py:2", 2, "`lore why src/cart.py:2`"),
        ("why src/cart.py", 2, "`lore blame src/cart.py`"),
        ("why floats", 2, "`lore ask`"),
        ("why cart.py:2", 1, "did you mean src/cart.py?"),
        ("why src/Cart.py:2 --rev HEAD", 1, "did you mean src/cart.py?"),
        ("blame src/catr.py", 1, "did you mean src/cart.py?"),
        ("history cart.py", 1, "did you mean src/cart.py?"),
        ("blame src", 1, "src is a folder"),
        ("blame src/cart.py:2", 1, "`lore why src/cart.py:2`"),
        ("show src/cart.py:2", 1, "`lore why src/cart.py:2`"),
        ("why nothing.c:2", 1, "There is no file nothing.c; check"),
        ("why src/cart.py:99 --rev HEAD", 1, "no line 99"),
        ("why cart.py:2 --rev nope", 1, "nope names no commit"),
    ],
)
def test_advice(typed, code, advice):
    result = lore(*typed.split())
    assert (result.code, result.out) == (code, "")
    assert advice in result.err


def test_a_suggested_path_works_from_the_working_directory(repo, monkeypatch):
    monkeypatch.chdir(repo.path / "docs")
    meant = lore("blame", "src/cart.py").err.split()[-1].rstrip("?")
    assert "def " in lore("blame", meant).out


@pytest.mark.parametrize("names", [[], ["why"], ["share", "push"]])
def test_help_is_also_a_command(names):
    assert lore("help", *names) == lore(*names, "--help")


def test_a_merge_points_to_what_it_brought_in(repo):
    repo.git("switch", "-c", "side")
    repo.commit("Side", {"side.py": function("side")})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "-m", "Merge", "side")
    command = lore("show", "HEAD").out.split("`")[1].split()
    assert "side.py" in lore(*command[1:]).out
