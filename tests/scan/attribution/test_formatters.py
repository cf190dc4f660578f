"""What real formatters do. The fixtures were formatted by `ruff format` and by Prettier."""

from pathlib import Path

import pytest

from tests.samples import authors, by, function

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"README": "A shop.\n"})


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("name", ["basket.py", "cart.tsx", "cart.css", "shipping.md"])
def test_every_line_keeps_its_author(repo, name, later):
    written, formatted = ((FIXTURES / f"{name}.{x}").read_text() for x in ("written", "formatted"))
    session = repo.session("Write it").write(name, written)
    if later:
        repo.commit("Write it")
    repo.commit("Format", {name: formatted})
    assert authors(repo, name) == by(session, formatted)


def test_imports_sorted_in_a_later_commit(repo):
    imports = "from shop import Cart, Basket\nimport requests\nimport os\n"
    session = repo.session("Add tax").write("cart.py", imports + function("tax"))
    session.commit("Add tax")
    tidy = "import os\n\nimport requests\n\nfrom shop import Basket, Cart\n" + function("tax")
    repo.commit("Sort imports", {"cart.py": tidy})
    assert authors(repo, "cart.py") == by(session, tidy)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.ts", 'const version = "1.1";', 'const version = "1.10";'),
        ("a.ts", "const allowed = admin || owner;", "const allowed = admin | owner;"),
        ("a.ts", "const timeout = 10.5;", "const timeout = 1.5;"),
        ("a.py", "too_large = total > limit", "too_large = total < limit"),
        ("a.py", "colour = RED_LIGHT", "colour = red_light"),
        ("a.md", "- [ ] Ship the order", "- [x] Ship the order"),
    ],
)
def test_a_small_change_of_meaning_is_not_formatting(repo, name, old, new):
    session = repo.session("Write it").write(name, f"{old}\n{function('tax')}")
    session.commit("Write it")
    repo.commit("Change it", {name: f"{new}\n{function('tax')}"})
    assert authors(repo, name) == [None, *by(session, function("tax"))]
