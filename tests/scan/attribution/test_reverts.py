"""Lines that a revert brings back go to whoever wrote them."""

import pytest

from tests.samples import function, notebook, writers_of
from tests.scan.attribution.agents import AGENTS

BASE, TAX, OWN = function("base", 1), function("tax", 2), function("own", 2)
WEEK = 7 * 86400


@pytest.fixture
def writer(repo):
    """It wrote the tax, and a person their own function. Weeks later both are dropped."""
    repo.commit("Start", {"fees.py": BASE + OWN})
    session = repo.session("Add tax").write("fees.py", BASE + OWN + TAX)
    session.commit("Tax")
    repo.clock.tick(3 * WEEK)
    repo.commit("Drop the rules (#7)", {"fees.py": BASE})
    repo.clock.tick(WEEK)
    return session


def credits(repo, name="fees.py"):
    return [writers_of(repo, name, words) for words in ("own_step1", "tax_step1")]


def test_a_persons_revert_is_looked_through(repo, writer):
    wrote = repo.git("rev-parse", "HEAD^")
    repo.git("revert", "--no-edit", "HEAD")
    assert credits(repo) == [{None}, {writer.id}]
    answer = repo.json("why", "fees.py:9")
    assert answer["commit"]["sha"] == wrote
    assert [step["change"] for step in answer["steps"]] == ["restored"]
    assert repo.json("report")["explained"] == TAX.count("\n")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_session_that_reverts_gets_none_of_the_lines(repo, writer, agent):
    remover = repo.git("rev-parse", "HEAD")
    session = agent(repo, "Undo that").write("fees.py", BASE + OWN + TAX)
    session.commit(f"Revert {remover[:8]}")
    assert credits(repo) == [{None}, {writer.id}]


def test_a_revert_of_a_revert(repo):
    session = repo.session("Add tax").write("fees.py", TAX)
    repo.commit("Rules", {"fees.py": OWN + TAX})
    for _ in range(4):
        repo.clock.tick(WEEK)
        repo.git("revert", "--no-edit", "HEAD")
    assert credits(repo) == [{None}, {session.id}]


@pytest.mark.parametrize(
    "message",
    [
        "We need them after all\n\nThey went in {short}.",
        "Tidy up (#9)\n\n* Add more\n\n* Undo\n\nThis reverts commit {sha}.",
        'Revert "Drop the rules" (#9)\n\nReverts shop/shop#7',
        'Revert "Drop the rules (#7)"\n\nThis reverts commit ' + "ab" * 20,
    ],
)
def test_a_squashed_or_reworded_revert_leaves_new_lines_to_their_writer(repo, writer, message):
    sha, fee = repo.git("rev-parse", "HEAD"), function("fee", 9)
    repo.git("revert", "--no-commit", sha)
    session = repo.session("Add a fee").write("fees.py", BASE + OWN + TAX + fee)
    repo.commit(message.format(sha=sha, short=sha[:7]))
    assert credits(repo) == [{None}, {writer.id}]
    assert writers_of(repo, "fees.py", "fee_step1") == {session.id}


def test_a_revert_that_is_not_committed_yet(repo, writer):
    repo.git("revert", "--no-commit", "HEAD")
    assert credits(repo) == [{None}, {writer.id}]


def test_a_revert_after_the_file_was_renamed(repo, writer):
    repo.git("mv", "fees.py", "rules.py")
    repo.commit("Rename")
    repo.git("revert", "--no-edit", "HEAD^")
    assert credits(repo, "rules.py") == [{None}, {writer.id}]


def test_a_revert_of_a_merge(repo, writer):
    repo.git("branch", "side")
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("merge", "-q", "--no-ff", "side")
    repo.git("revert", "--no-edit", "-m1", "HEAD")
    assert credits(repo) == [{None}, {writer.id}]


def test_a_value_that_is_changed_back(repo):
    session = repo.session("Add tax").write("fees.py", f"n = 3\n{TAX}")
    session.commit("Tax")
    repo.clock.tick(WEEK)
    repo.session("Raise it").edit("fees.py", "n = 3", "n = 4").commit("Raise")
    repo.git("revert", "--no-edit", "HEAD")
    assert writers_of(repo, "fees.py", "n = 3") == {session.id}


def test_a_commit_that_names_another_and_shares_an_idiom_with_it_is_no_revert(repo, writer):
    idiom = TAX.splitlines(keepends=True)[2]
    message = f"Follow up on {repo.git('rev-parse', 'HEAD')}"
    repo.commit(message, {"fees.py": BASE + function("fee") + idiom})
    assert writers_of(repo, "fees.py", "tax_step1") == {None}


def test_a_commit_of_another_branch_is_not_undone(repo, writer):
    remover = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-qb", "other", "HEAD~2")
    repo.commit(f"This reverts commit {remover}.", {"fees.py": BASE + OWN + TAX})
    assert repo.json("why", "fees.py:9")["steps"] == []


def test_a_cell_that_a_revert_brought_back_keeps_its_writers(repo):
    repo.commit("Start", {"a.ipynb": notebook(OWN, as_lists=False)})
    session = repo.session("Add tax").write("a.ipynb", notebook(OWN + TAX, as_lists=False))
    session.commit("Tax")
    repo.clock.tick(3 * WEEK)
    repo.commit("Clear it", {"a.ipynb": notebook("pass")})
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit("Open it in Jupyter", {"a.ipynb": notebook(OWN + TAX)})
    assert credits(repo, "a.ipynb") == [{None}, {session.id}]
