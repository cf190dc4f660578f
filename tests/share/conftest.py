import pytest

from tests.share.team import Team


@pytest.fixture
def team(tmp_path, monkeypatch):
    return Team(tmp_path, monkeypatch)


@pytest.fixture
def ana(team):
    return team.clone("ana")


@pytest.fixture
def ben(team):
    return team.clone("ben")
