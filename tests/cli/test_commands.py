"""The commands around `why`, as a user or a script meets them."""

import json

import pytest

from lore_why.cli.app import COMMANDS
from tests.samples import function
from tests.support import Repo, lore, remove_clone

TAX = function("tax")


@pytest.fixture
def session(repo):
    repo.commit("Start", {"old.py": function("old")})
    session = repo.session("Add tax \x1b]0;title\x07\x1b[31mto the cart").write("cart.py", TAX)
    session.reply("Tax is in.").commit("Add tax")
    session.ask("Thanks, now explain it").reply("It looks up four fields.")
    return session


def test_export_follows_the_contract(repo, session):
    (row,) = map(json.loads, repo.lore("export", "--format", "jsonl").out.splitlines())
    expected = {"commit": repo.git("rev-parse", "HEAD"), "path": "cart.py", "tier": "strong"}
    expected |= {"session_id": session.id, "confidence": 1.0, "lines": [[1, 6]]}
    assert row.items() >= expected.items()


def test_status_explains_blind_spots_and_notices_new_commits(repo, session):
    repo.commit("By hand", {"mine.py": function("mine")})
    repo.lore("scan")
    status = repo.json("status")
    assert (status["fresh"], status["sessions"]) == (True, {"claude-code": 1})
    assert status["blind_spots"] == {"older": 1, "no-session": 1}
    repo.commit("More", {"more.py": function("more")})
    assert "1 commit and 0 transcripts are newer" in repo.lore("status").out


def test_status_without_any_transcript(repo):
    repo.commit("By hand", {"mine.py": function("mine")})
    repo.lore("scan")
    assert repo.json("status")["blind_spots"] == {"no-transcripts": 1}


def test_a_second_scan_reads_nothing(repo, session):
    first, second = repo.json("scan", "--broad", "--no-graph"), repo.json("scan")
    assert (first["sessions_updated"], first["commits_new"]) == (1, 2)
    assert (second["sessions_updated"], second["commits_matched"]) == (0, 0)


def test_max_commits_leaves_older_ones_for_later(repo, session):
    repo.commit("By hand", {"mine.py": function("mine")})
    assert repo.json("scan", "--max-commits", 1)["commits_matched"] == 1
    assert repo.json("why", "cart.py:2")["attributions"][0]["session_id"] == session.id


def test_scan_all_skips_a_repository_that_is_gone(repo, session, tmp_path):
    other = Repo(tmp_path / "other")
    other.lore("scan")
    repo.lore("scan")
    remove_clone(other.path)
    result = lore("scan", "--all", "--json")
    assert [each["repo"] for each in json.loads(result.out)["repositories"]] == [str(repo.path)]
    assert (result.code, "is gone" in result.err) == (0, True)


def test_show_a_session_a_turn_and_a_commit(repo, session):
    whole, turn, commit = (
        repo.lore("show", name).out for name in (session.id[:8], f"{session.id[:8]}:2", "HEAD")
    )
    assert [("Tax is in." in out, "four fields" in out) for out in (whole, turn, commit)] == [
        (True, True),
        (False, True),
        (True, False),
    ]


def test_why_at_an_older_revision_and_from_a_subfolder(repo, session, monkeypatch):
    repo.commit("Rewrite", {"cart.py": function("other"), "docs/a.md": "A\n"})
    monkeypatch.chdir(repo.path / "docs")
    answer = json.loads(lore("why", "../cart.py:2", "--rev", "HEAD~", "--json").out)
    assert (answer["file"], answer["attributions"][0]["session_id"]) == ("cart.py", session.id)


@pytest.mark.parametrize(
    "command",
    ["why cart.py:2", "blame cart.py", "history cart.py", "show HEAD", "sessions", "sample"],
)
def test_control_sequences_never_reach_the_output(repo, session, command):
    out = repo.lore(*command.split()).out
    assert ("to the cart" in out, "\x1b" in out, "\x07" in out) == (True, False, False)


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("why cart.py:99", 1, "has 6 lines"),
        ("why gone.py:1", 1, "no file gone.py"),
        ("why ../outside.py:1", 1, "outside"),
        ("why cart.py:2 --rev nowhere", 1, "names no commit"),
        ("why cart.py", 2, "FILE:LINE"),
        ("why cart.py:5-2", 2, "FILE:"),
        ("sessions -n 0", 2, "0 is not in the range x>=1"),
        ("sessions -n 1.0", 2, "not a valid integer"),
        ("serve --port 65536", 2, "not in the range 0<=x<=65535"),
        ("ask tax --type x", 2, "'x' is not one of 'note'"),
        ("ask tax --no-drafts", 2, "No such option"),
        ("validate -F .", 2, "is a directory"),
        ("show nothing", 1, "neither a session nor a commit"),
        ("scan --transcripts /no/such/folder", 1, "does not exist"),
    ],
)
def test_bad_input_names_its_cause(repo, session, command, code, cause):
    result = repo.lore(*command.split())
    assert (result.code, result.out) == (code, "")
    assert cause in result.err


def test_outside_a_repository(tmp_path):
    result = lore("status", "--repo", tmp_path)
    assert (result.code, "not in a git repository" in result.err) == (1, True)


@pytest.mark.parametrize("name", [name for section in COMMANDS.values() for name in section])
def test_every_command_has_help_with_examples(name):
    result = lore(name, "--help")
    assert (result.code, "Examples:" in result.out) == (0, True)
