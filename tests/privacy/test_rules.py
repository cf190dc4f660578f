"""The repository's rules hide until they are confirmed, and a mistake in a rule is never silent."""

import io

import pytest

from tests.samples import authors, function
from tests.share.conftest import ana, team
from tests.support import PRIVATE_NOTE, Repo, everything_stored, own_config

__all__ = ["ana", "team"]
RULES = {
    "pattern": '[redact]\npatterns = ["Wonder[a-z]+"]\n',
    "session": '[exclude]\nsessions = ["{id}"]\n',
}


@pytest.fixture
def session(repo):
    session = repo.session("Add tax for Wonderland").write("cart.py", function("tax"))
    session.commit("Add tax")
    repo.lore("scan")
    return session


def shown(repo):
    questions = (["why", "cart.py:2"], ["sessions"], ["ask", "tax"], ["export"], ["note", "list"])
    return "".join(repo.lore(*words).out for words in questions)


@pytest.mark.parametrize("kind", RULES)
def test_it_hides_with_no_scan_and_dropping_it_brings_all_back(repo, session, kind):
    repo.write(".lore/config.toml", RULES[kind].format(id=session.id[:8]))
    assert "Wonderland" not in shown(repo)
    session.ask("And more for Wonderful people")
    repo.lore("scan")
    session.file.unlink()
    (repo.path / ".lore/config.toml").unlink()
    assert "Wonderland" in shown(repo)
    assert "Wonderful" in repo.lore("show", session.id).out


@pytest.mark.parametrize(
    ("kind", "amount"), [("pattern", "1 of 5 records"), ("session", "1 whole session")]
)
def test_it_erases_only_after_a_yes_to_how_much(repo, session, monkeypatch, kind, amount):
    repo.write(".lore/config.toml", RULES[kind].format(id=session.id))
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    refused = repo.lore("rules", "--erase")
    assert (refused.code, amount in refused.err) == (1, True)
    assert b"Wonderland" in everything_stored(repo)
    assert repo.json("rules", "--erase", "--yes")["hidden"] is None
    (repo.path / ".lore/config.toml").unlink()
    session.ask("More for Wonderland")
    repo.lore("scan")
    assert b"Wonderland" not in everything_stored(repo)
    assert repo.json("rules", "--release")["rules"] == []


def test_the_main_branchs_rules_hold_on_an_older_branch(repo, session):
    repo.git("branch", "older")
    repo.commit("Rules", {".lore/config.toml": RULES["pattern"]})
    repo.git("switch", "-q", "older")
    repo.lore("scan")
    assert "Wonderland" not in shown(repo)
    repo.git("switch", "-q", "main")
    repo.write(".lore/config.toml", "")
    assert "Wonderland" in shown(repo)


def test_another_worktrees_mistake_is_told_and_stops_nothing(repo, session, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    Repo(tmp_path / "tree").write(".lore/config.toml", "[redact")
    done = repo.lore("scan")
    assert (done.code, "tree/.lore/config.toml" in done.err) == (0, True)


def test_the_repository_makes_no_exception_to_the_users_rule(repo, session):
    own_config('[exclude]\npaths = ["*.py", "!README.py"]\n')
    repo.write(".lore/config.toml", '[exclude]\npaths = ["*.txt", "!cart.py"]\n')
    assert set(authors(repo, "cart.py")) == {None}


def test_notes_are_hidden_and_only_erased_by_an_erasing_rule(repo, session):
    repo.lore("note", *PRIVATE_NOTE, "Wonderland pays late", "--files", "cart.py")
    [file] = (repo.path / ".git/lore/notes").iterdir()
    file.with_name(f"{file.name}.restored").write_bytes(file.read_bytes())
    (repo.path / ".git/lore/.restore-killed").mkdir()
    (repo.path / ".git/lore/.restore-killed/a.md").write_text("Wonderland")
    (repo.path / ".lore/lore.db-vectors").write_text("Wonderland")
    repo.write(".lore/config.toml", RULES["pattern"])
    assert "[REDACTED] pays late" in repo.lore("guard", "cart.py").out
    assert "Wonderland" in file.read_text()
    own_config(f'{RULES["pattern"]}[exclude]\nsessions = ["{session.id}"]\n')
    repo.lore("scan")
    assert b"onderland" not in everything_stored(repo)
    assert "pays late" in repo.lore("note", "list").out


def test_a_shared_session_leaves_the_remote_and_returns_with_the_rule(ana, team):
    session = ana.work()
    ana.push()
    ana.write(".lore/config.toml", RULES["session"].format(id=session.id))
    assert ana.push()["withdrawn"] == [session.id]
    assert session.id not in team.published()
    ana.write(".lore/config.toml", "")
    ana.push()
    assert session.id in team.published()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[redact]\npattern = ["a1"]', "redact.patterns?"),
        ('[excludes]\npaths = ["a"]', "exclude.paths?"),
        ('[Exclude]\nSessions = ["a"]', "exclude.sessions?"),
        ('patterns = ["a1"]', "redact.patterns?"),
        ('[redact]\npatterns = ["\\\\bacme\\b"]', "backspace"),
        ('[exclude]\npaths = ["./secrets"]', "matches nothing"),
        ('[exclude]\nsessions = ["6a1c"]', "too short"),
        ('[exclude]\nsessions = ["6a1c2c0f"]', "none that lore has seen"),
    ],
)
def test_a_mistake_is_told(repo, session, text, said):
    own_config(text)
    assert said in repo.lore("scan").err
    assert said in repo.lore("doctor").out
