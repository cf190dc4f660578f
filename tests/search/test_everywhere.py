"""`ask --all`."""

import json
import shlex
import shutil

import pytest

from tests.support import Repo, lore

ASKED = {"shop": "Rotate the signing key monthly", "mail": "The signing key lives in the vault"}


@pytest.fixture
def repos(tmp_path, monkeypatch):
    found = [Repo(tmp_path / name) for name in ASKED]
    for repo in found:
        repo.commit("Start", {"a.txt": repo.path.name})
        repo.session(ASKED[repo.path.name])
        repo.lore("scan")
    monkeypatch.chdir(tmp_path)
    return found


def test_it_searches_them_all_from_anywhere_and_each_command_opens_its_hit(repos):
    results = json.loads(lore("ask", "--all", "signing key", "--json").out)["results"]
    assert {x["repo"]: x["title"] for x in results} == {
        str(x.path): ASKED[x.path.name] for x in repos
    }
    for result in results:
        assert result["title"] in lore(*shlex.split(result["command"])[1:]).out
    assert "More fit" in lore("ask", "--all", "signing key", "-n", "1").out


def test_one_that_is_gone_stops_no_other(repos):
    shutil.move(repos[0].path, "elsewhere")
    result = lore("ask", "--all", "signing key")
    assert (result.code, ASKED["mail"] in result.out, "is gone" in result.err) == (0, True, True)
    assert "Nothing found in 1 repository" in lore("ask", "--all", "ostrich").out


def test_a_path_belongs_to_one_repository(repos):
    assert lore("ask", "--all", "key", "--file", "a.txt").code == 2
