import ast
import doctest
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pytest

import lore_why
from lore_why import Lore, LoreError, errors
from lore_why.demo import build
from tests.share.team import CART, CART_REQUEST

MANUAL = Path(__file__).parents[1] / "docs/python.md"


@pytest.fixture
def shop(repo):
    repo.session(CART_REQUEST).write("src/cart.py", CART)
    repo.commit("Add the cart\n\nConstraint: Money is integer cents", {"logo.png": b"\0"})
    return repo


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(build(tmp_path / "demo"))
    outcome = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 10) == (0, True)


def test_the_manual_has_every_error_code():
    source = ast.walk(ast.parse(Path(errors.__file__).read_text()))
    codes = next(
        node.slice
        for node in source
        if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"
    )
    table = MANUAL.read_text().partition("| `code` | Cause |")[2]
    listed = re.findall(r"`([\w-]+)`", " ".join(re.findall(r"(?m)^\| (.+?) \|", table)))
    assert sorted(listed) == sorted(ast.literal_eval(codes))


def test_values_have_the_fields_of_the_json(shop):
    api = Lore(shop.path)
    assert asdict(api.scan()).keys() == shop.json("scan").keys()
    for value, command in (
        (api.why("src/cart.py", 2), ("why", "src/cart.py:2")),
        (api.why("src/cart.py", 1, 3, rev="HEAD"), ("why", "src/cart.py:1-3", "--rev", "HEAD")),
        (api.blame("src/cart.py"), ("blame", "src/cart.py")),
        (api.history("src/cart.py"), ("history", "src/cart.py")),
        (api.ask("loyalty discount"), ("ask", "loyalty discount")),
        (api.ask("", file="src/cart.py"), ("ask", "--file", "src/cart.py")),
    ):
        assert type(value).__name__ in lore_why.__all__
        assert asdict(value) == shop.json(*command)
    assert api.why("src/cart.py", 2).commit.trailers[0].key == "Constraint"


def test_a_file_is_found_however_it_is_named_and_wherever_the_program_runs(shop, monkeypatch):
    monkeypatch.chdir(shop.path / "src")
    api = Lore()
    monkeypatch.chdir(shop.path.parent)
    for name in ("cart.py", "src/cart.py", Path("src/cart.py"), shop.path / "src/cart.py"):
        assert api.why(name, 2).credit.prompt == CART_REQUEST


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda api: Lore(api.root.parent), "no-repository"),
        (lambda api: api.why("../outside.py", 1), "no-repository"),
        (lambda api: api.why("gone.py", 1), "not-found"),
        (lambda api: api.why("src/cart.py", 0), "not-found"),
        (lambda api: api.why("src/cart.py", 3, 1), "invalid"),
        (lambda api: api.blame("src/cart.py", rev="nowhere"), "not-found"),
        (lambda api: api.blame("logo.png"), "binary"),
        (lambda api: api.history("src/cart.py", limit=-1), "invalid"),
        (lambda api: api.ask(" "), "invalid"),
        (lambda api: api.scan(transcripts=["nowhere"]), "not-found"),
    ],
)
def test_errors_have_codes(shop, call, code):
    with pytest.raises(LoreError) as caught:
        call(Lore(shop.path))
    assert caught.value.code == code


def test_threads_share_one_and_a_damaged_index_is_rebuilt(shop):
    api = Lore(shop.path)
    api.scan()
    (shop.path / ".lore/lore.db").write_bytes(b"not a database" * 100)
    assert api.why("src/cart.py", 2).credit.prompt == CART_REQUEST
    with ThreadPoolExecutor(4) as pool:
        prompts = pool.map(lambda line: api.why("src/cart.py", line).credit.prompt, range(1, 5))
    assert list(prompts) == [CART_REQUEST] * 4


def test_importing_the_package_loads_no_query():
    program = "import sys, lore_why; print('lore_why.api' in sys.modules, lore_why.Lore.__name__)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False Lore\n"
