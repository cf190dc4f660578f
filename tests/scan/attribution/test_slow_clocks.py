"""A commit may be dated before the edit that wrote it, and an edit may repeat an older commit."""

import pytest

from tests.samples import function, notebook
from tests.scan.attribution.agents import AGENTS

BASE, TAX, FEE = function("base", 1), function("tax"), function("fee")
HOUR = 3600


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"fees.py": BASE})
    repo.clock.tick(9 * 24 * HOUR)


def behind(repo, seconds, *arguments):
    repo.git("add", "-A")
    repo.clock.tick(-seconds)
    printed = repo.git("commit", "-m", *arguments or ["Behind"])
    repo.clock.tick(seconds)
    return printed


def credit(repo, place):
    found = repo.json("why", place, "--include-weak")["attributions"]
    return [(each["session_id"], each["tier"]) for each in found]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seconds", [1200, 9 * HOUR])
def test_a_persons_commit_is_a_weak_match(repo, agent, seconds):
    session = agent(repo, "Add tax").write("fees.py", BASE + TAX).write("new.py", FEE)
    behind(repo, seconds)
    assert credit(repo, "fees.py:5") == credit(repo, "new.py:2") == [(session.id, "weak")]
    assert repo.json("why", "fees.py:5")["blind_spot"] == "weak"
    assert credit(repo, "fees.py:2") == []


def test_each_of_a_series_and_a_one_line_fix_are_too(repo):
    sessions = []
    for name, text in (("fees.py", BASE + TAX), ("fees.py", BASE + TAX + FEE)):
        sessions.append(repo.session("Add a rule").write(name, text))
        behind(repo, HOUR)
    sessions.append(repo.session("Raise it").write("fees.py", text.replace("=10", "=99", 1)))
    behind(repo, HOUR)
    found = [credit(repo, f"fees.py:{line}") for line in (5, 11, 2)]
    assert found == [[(session.id, "weak")] for session in sessions]


def test_so_is_a_notebook(repo):
    session = repo.session("Add tax").write("a.ipynb", notebook(TAX, as_lists=False))
    behind(repo, HOUR)
    assert credit(repo, "a.ipynb:8") == [(session.id, "weak")]


@pytest.mark.parametrize("seconds", [1200, 72 * HOUR])
def test_it_is_strong_for_the_session_that_saw_git_print_its_id(repo, seconds):
    session = repo.session("Add tax").write("fees.py", BASE + TAX)
    printed = behind(repo, seconds, "Tax")
    repo.json("scan")
    session.shell("git commit -am Tax", printed)
    repo.json("scan")
    assert credit(repo, "fees.py:5") == [(session.id, "strong")]


def test_a_transcript_that_arrives_after_the_scan(repo):
    session = repo.session("Add tax").write("fees.py", BASE + TAX)
    behind(repo, HOUR)
    away = session.file.rename(session.file.with_suffix(".away"))
    assert credit(repo, "fees.py:5") == []
    away.rename(session.file)
    repo.json("scan")
    assert credit(repo, "fees.py:5") == [(session.id, "weak")]


def overwrites(repo, session, sha):
    session.call("Write", {"file_path": f"{session.root}/fees.py", "content": BASE + TAX})


def indents(repo, session, sha):
    session.write("fees.py", BASE + TAX.replace("    ", "\t"))


def removes_and_writes_again(repo, session, sha):
    session.write("fees.py", BASE).write("fees.py", BASE + TAX)


def adds_a_copy_below(repo, session, sha):
    session.write("fees.py", BASE + TAX + TAX)


def adds_a_copy_above(repo, session, sha):
    session.write("fees.py", TAX + BASE + TAX)


def after(command, output=""):
    def retypes(repo, session, sha):
        repo.write("fees.py", BASE)
        session.shell(command.format(sha), output).write("fees.py", BASE + TAX)

    return retypes


def after_a_commit_removed_them(repo, session, sha):
    repo.commit("Drop it", {"fees.py": BASE})
    repo.clock.tick(600)
    session.write("fees.py", BASE + TAX)


def for_another_branch(repo, session, sha):
    repo.git("checkout", "-qb", "other", "HEAD^")
    session.write("fees.py", BASE + TAX)
    repo.json("scan")
    repo.commit("Tax here too")


@pytest.mark.parametrize(
    "retypes",
    [
        overwrites,
        indents,
        removes_and_writes_again,
        adds_a_copy_below,
        adds_a_copy_above,
        after("git show {:.9}"),
        after("git diff main", "".join(f"+{line}\n" for line in TAX.splitlines())),
        after("git checkout HEAD^ -- ."),
        after("rm fees.py"),
        after_a_commit_removed_them,
        for_another_branch,
    ],
)
def test_a_session_that_types_a_persons_commit_again_is_no_match(repo, retypes):
    sha = repo.commit("Tax", {"fees.py": BASE + TAX})
    repo.clock.tick(600)
    retypes(repo, repo.session("Go over the tax"), sha)
    repo.json("scan")
    lines = repo.json("blame", "fees.py", "--rev", sha, "--include-weak")["lines"]
    assert {line["session_id"] for line in lines} == {None}
