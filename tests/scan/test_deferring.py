"""In a team's repository, a scan reads only the commits that sessions may well have written."""

from types import SimpleNamespace

import pytest

from lore_why.scan import matching
from tests.samples import function

DAY = 86400


@pytest.fixture
def team(repo, monkeypatch):
    """A teammate commits the session's lines, long after, on top of another change to the file."""
    monkeypatch.setattr(matching, "MANY", 2)
    repo.commit("Start", {"cart.py": "# Cart\n"})
    session = repo.session("Add tax").write("own.py", function("own", 1))
    repo.commit("Own")
    session.write("draft.py", function("moved", 1)).write(
        "cart.py", "# Cart\n" + function("tax", 2)
    )
    repo.git("checkout", "cart.py")
    (repo.path / "draft.py").rename(repo.path / "moved.py")
    repo.commit("Under another name")
    repo.git("config", "user.name", "Teammate")
    for number in range(3):
        repo.commit("Theirs", {f"theirs{number}.py": function(f"theirs{number}", 1)})
    repo.commit("Theirs", {"cart.py": "# The cart\n"})
    repo.clock.tick(20 * DAY)
    late = repo.commit("Late", {"cart.py": "# The cart\n" + function("tax", 2)})
    repo.json("scan")
    return SimpleNamespace(repo=repo, session=session, late=late)


def test_the_users_own_commits_are_matched_and_the_teams_wait(team):
    status = team.repo.json("status")
    assert (status["coverage"]["commits_explained"], status["blind_spots"]["deferred"]) == (2, 4)
    assert status["fresh"]


@pytest.mark.parametrize(
    "question",
    [
        ("why", "cart.py:3", "--json"),
        ("blame", "cart.py", "--json"),
        ("history", "cart.py", "--json"),
        ("show", "HEAD", "--json"),
        ("review", "HEAD^!", "--json"),
        ("report", "cart.py", "--since", "2020-01-01", "--json"),
        ("export",),
    ],
    ids=lambda question: question[0],
)
def test_every_answer_is_what_it_would_be_without_deferring(team, question, monkeypatch):
    answer = team.repo.lore(*question).out
    monkeypatch.setattr(matching, "MANY", 500)
    (team.repo.path / ".lore/lore.db").unlink()
    assert "deferred" not in team.repo.json("status")["blind_spots"]
    assert team.repo.lore(*question).out == answer
    assert team.session.id in answer
