"""Lines are numbered as on the disk, whatever git makes of the file."""

import sys
from pathlib import Path

import pytest

from lore_why.git.repository import Repository
from tests.samples import function, notebook, writers_of

NAME = "sales.ipynb"
TAX, OWN, FEE = function("tax", 2), function("own", 2), function("fee", 2)
STRIP = """import json, sys
whole = json.load(sys.stdin.buffer)
for cell in whole["cells"]:
    text = "".join(cell["source"])
    cell.update(outputs=[], execution_count=None, source={source})
print(json.dumps(whole, indent=2))
"""
POINT = r"""import hashlib, sys
data = sys.stdin.buffer.read()
facts = hashlib.sha256(data).hexdigest().encode(), len(data)
pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n" % facts
sys.stdout.buffer.write(data if data.startswith(b"version") else pointer)
"""


def clean_with(repo, script, pattern, name="strip"):
    (file := Path.home() / "clean.py").write_text(script)
    repo.git("config", f"filter.{name}.clean", f"'{sys.executable}' -S '{file}'")
    repo.write(".git/info/attributes", f"{pattern} filter={name}\n")


def line_of(repo, name, words):
    return next(n for n, x in enumerate(repo.read(name).split("\n"), 1) if words in x)


@pytest.mark.parametrize("in_git", ["text.splitlines(True)", "text"])
@pytest.mark.parametrize("as_lists", [True, False])
def test_a_notebook_whose_outputs_git_strips(repo, in_git, as_lists):
    clean_with(repo, STRIP.format(source=in_git), "*.ipynb")
    repo.commit("Start", {NAME: notebook(OWN)})
    first = repo.session("Add tax").write(NAME, notebook(OWN, TAX))
    repo.commit("Tax")
    second = repo.session("Add a fee").write(NAME, notebook(OWN, TAX, FEE))
    repo.write(NAME, notebook(OWN, TAX, FEE, printed=["result", *range(6)], as_lists=as_lists))
    found = [writers_of(repo, NAME, x) for x in ("own_step1", "tax_step1", "fee_step1")]
    assert found == [{None}, {first.id}, {second.id}]
    output = repo.json("why", f"{NAME}:{line_of(repo, NAME, 'result')}")
    assert (output["blind_spot"], output["commit"]) == ("filtered", None)
    history = repo.json("history", f"{NAME}:{line_of(repo, NAME, 'tax_step1')}")
    assert [commit["subject"] for commit in history["commits"]] == ["Tax"]


def test_a_line_that_meets_its_double_is_told_from_it(repo):
    shared = "    check_the_order(order)\n"
    clean_with(repo, "import sys; print(*[x for x in sys.stdin if x != '#\\n'], sep='')", "*.py")
    repo.commit("Start", {"fees.py": OWN + shared})
    session = repo.session("Add tax").write("fees.py", OWN + shared + TAX + shared)
    session.commit("Tax")
    repo.write("fees.py", "#\n" * 5 + repo.read("fees.py"))
    assert repo.json("why", "fees.py:10")["attributions"] == []
    assert repo.json("why", "fees.py:15")["attributions"][0]["session_id"] == session.id
    assert repo.json("why", "fees.py::own")["attributions"] == []
    assert repo.json("why", "fees.py::tax")["attributions"][0]["session_id"] == session.id
    assert "In no commit" in repo.lore("why", "fees.py:1-15").out
    parts = repo.json("why", "fees.py:1-15")["parts"]
    assert [(x["line"], x["blind_spot"]) for x in parts][:2] == [(1, "filtered"), (6, "older")]


def test_a_file_in_lfs_has_no_answer(repo):
    clean_with(repo, POINT, "*.py", "lfs")
    repo.session("Add tax").write("fees.py", TAX + FEE).commit("Tax")
    for question in (["fees.py:2"], ["fees.py:7"], ["fees.py:2", "--rev", "HEAD"]):
        answer = repo.json("why", *question)
        assert (answer["blind_spot"], answer["commit"]) == ("filtered", None)
    for options in ([], ["--rev", "HEAD"]):
        assert {x["commit"] for x in repo.json("blame", "fees.py", *options)["lines"]} == {None}
    assert "Git LFS" in repo.lore("why", "fees.py:7", "--rev", "HEAD").err
    assert "git filter" in repo.lore("history", "fees.py:2").err


@pytest.mark.parametrize(
    ("declared", "codec"),
    [("UTF-16", "utf-16"), ("UTF-16BE", "utf-16-be"), ("SHIFT-JIS", "shift_jis")],
)
def test_a_file_with_a_working_tree_encoding(repo, declared, codec):
    tax = TAX.replace("field1", "消費税")
    repo.commit("Start", {".gitattributes": f"*.py text working-tree-encoding={declared}\n"})
    session = repo.session("Add tax").write("fees.py", tax)
    repo.write("fees.py", (OWN + tax).encode(codec))
    for _ in ("untracked", "committed"):
        assert [writers_of(repo, "fees.py", x) for x in ("own_", "消費税")] == [
            {None},
            {session.id},
        ]
        assert repo.json("why", "fees.py::tax")["line"] == 5
        repo.commit("Tax")


def test_utf16_that_git_takes_for_binary_is_refused_as_such(repo):
    repo.commit("Start", {"fees.py": TAX.encode("utf-16")})
    assert "binary" in repo.lore("why", "fees.py:2").err


def test_an_ordinary_file_is_blamed_once(repo, monkeypatch):
    repo.write(".gitattributes", "*.png filter=lfs\n")
    repo.commit("Start", {"fees.py": (TAX + TAX).replace("\n", "\r\n")})
    repo.json("why", "fees.py:2")
    verbs, start = [], Repository.start
    monkeypatch.setattr(Repository, "start", lambda *x, **y: verbs.append(x[1]) or start(*x, **y))
    repo.json("why", "fees.py:2")
    assert verbs == ["blame"]
