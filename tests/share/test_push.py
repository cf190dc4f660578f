import io
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.share.team import CART, CART_REQUEST, TAX, TAX_REQUEST
from tests.support import RECORDINGS, Repo


def test_a_teammate_gets_the_authors_answer_and_sees_whose_it_is(ana, ben):
    session = ana.session("What is for lunch?").reply("Soup.").ask(CART_REQUEST)
    session.reply("The discount must come off before rounding, because cents would drift.")
    session.write("cart.py", CART).reply("cart_total now applies loyalty_discount to the subtotal.")
    session.commit("Add the cart")
    ana.git("push", "-q")
    ana.push()
    assert ben.pull()["people"] == ["Ana"]

    own, theirs = ana.json("why", "cart.py:3"), ben.json("why", "cart.py:3")
    assert own["attributions"][0]["excerpts"]
    assert own["commit"]["committed_by"] == session.id
    own["attributions"][0] |= {"source": "shared", "author": "Ana", "shared_by": "Ana"}
    assert theirs == own
    assert "Ana" in ben.lore("why", "cart.py:3").out
    assert CART_REQUEST in ben.lore("show", f"{session.id}:2").out
    assert ben.git("status", "--porcelain") == ""


@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])
def test_every_line_of_a_recording_is_explained_alike(agent, recording, tmp_path, home):
    author = recording(agent)
    remote = Repo(tmp_path / "remote.git", None, "--bare")
    author.git("remote", "set-url", "origin", remote.path)
    author.git("push", "-q", "origin", "HEAD:main")
    author.json("share", "push", "--yes")
    files = author.git("-c", "core.quotePath=false", "ls-files").split("\n")
    places = [f"{x}:{n + 1}" for x in files for n in range(author.read(x).count("\n"))]

    def answers(repo):
        credits = (repo.json("why", place)["attributions"] for place in places)
        left_out = dict.fromkeys(["title", "source", "author", "shared_by"])
        return [[{**credit, **left_out} for credit in found] for found in credits]

    own = answers(author)
    for folder in (RECORDINGS / agent / "home").iterdir():
        shutil.rmtree(home / folder.name)
    remote.git("clone", "-q", remote.path, tmp_path / "fresh")
    fresh = Repo(tmp_path / "fresh")
    assert not fresh.json("share", "pull")["warnings"]
    assert any(own)
    assert answers(fresh) == own


def test_only_what_explains_committed_lines_leaves(ana, team):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    session = ana.session("Draft a letter to my landlord").reply("Dear landlord")
    session.shell("cat notes", "tool-output-marker")
    session.ask(f"Total the cart in {ana.path}/cart.py like /Users/ana.p/old/cart.py using {token}")
    session.write("cart.py", CART + "draft_line_never_committed = True\npin = 'first-value'\n")
    session.write("scratch.txt", "a scratch file that nobody commits\n")
    (ana.path / "scratch.txt").unlink()
    ana.commit("Add the cart", {"cart.py": CART + "pin = 'other-value'\n"})
    ana.session("An unrelated question about payroll").reply("Ask accounting.")
    ana.git("push", "-q")
    assert len(ana.push()["sessions"]) == 1

    published = team.published()
    assert "Total the cart in cart.py like ~/old/cart.py using [REDACTED]" in published
    private = ("landlord", "tool-output", "draft_line", "first-value", "scratch", "payroll")
    assert [x for x in (*private, token, str(ana.home), "ana.p") if x in published] == []


def test_the_preview_shows_the_text_and_nothing_leaves_unasked(ana, team, monkeypatch):
    ana.work()
    for typed, way_out in (("", "--yes"), ("n\n", "withhold")):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        result = ana.lore("share", "push")
        assert (result.code, CART_REQUEST in result.out, way_out in result.err) == (1, True, True)
    assert not ana.json("share", "push", "--dry-run")["pushed"]
    records = ana.records()
    assert team.remote.git("for-each-ref", "refs/lore") == ""

    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert ana.lore("share", "push").code == 0
    sent = [x[1:] for x in team.published().split("\n") if x.startswith('+{"type"')]
    assert list(map(json.loads, sent)) == records
    assert "Nothing to share" in ana.lore("share", "push").out


def test_a_branch_that_the_remote_lacks_stays_unless_asked_for(ana, team):
    session = ana.work()
    ana.git("switch", "-qc", "secret")
    sha = session.ask(TAX_REQUEST).write("tax.py", TAX).commit("Add a secret tax")
    assert ana.push()["unpushed_commits"] == [sha]
    assert "tax" not in team.published()

    assert sha[:7] in ana.lore("share", "push", "--include-unpushed", "--yes").out
    assert TAX_REQUEST in team.published()
    assert not ana.push()["pushed"]


def test_a_whole_session_is_opt_in(ana, ben):
    session = ana.work().ask("And what about shipping?").reply("Next week.")
    ana.push()
    ben.pull()
    assert not ben.holds("shipping?")
    assert "WHOLE SESSION" in ana.lore("share", "push", "--yes", "--whole", session.id[:8]).out
    assert ben.pull()["updated"] == 1
    assert "And what about shipping?" in ben.lore("show", session.id).out
    assert ben.credit()["prompt"] == CART_REQUEST


def test_people_push_at_once_without_pulling(team):
    people = [team.clone(name) for name in ("ana", "ben", "cy")]
    for person in people:
        name = person.home.name
        person.work(f"Write {name}'s total", f"{name}.py", CART.replace("total", name), name)
    command = [sys.executable, "-m", "lore_why", "share", "push", "--yes", "--repo"]
    homes = ({**os.environ, "HOME": str(x.home), "USERPROFILE": str(x.home)} for x in people)
    pushes = [subprocess.Popen([*command, x.path], env=next(homes)) for x in people]
    assert [push.wait() for push in pushes] == [0, 0, 0]
    assert team.clone("dee").pull()["people"] == ["Ana", "Ben", "Cy"]


def test_a_copied_clone_loses_nothing_that_its_twin_pushed(ana, ben, team):
    ana.push()
    twin = team.clone("laptop", "ana")
    (twin.path / ".git/lore").mkdir()
    shutil.copy(ana.path / ".git/lore/share.json", twin.path / ".git/lore")
    ana.work()
    twin.work(TAX_REQUEST, "tax.py", TAX)
    assert ana.push()["ref"] == twin.push()["ref"]
    assert ben.pull()["sessions"] == 2


@pytest.mark.parametrize("merge", [("merge", "--squash"), ("cherry-pick", "-n")])
def test_a_line_is_explained_after_the_forge_rewrites_its_commit(merge, ana, ben, team):
    session = ana.work(branch="cart")
    ana.push()
    ben.commit("Move main on", {"README.md": "The shop\n"})
    ben.git("fetch", "-q")
    ben.git(*merge, "origin/cart")
    ben.commit("Cart (#1)")
    ben.git("push", "-q", "origin", "main", ":cart")
    ana.git("switch", "-q", "main")
    ana.git("branch", "-D", "cart")
    ana.git("branch", "-dr", "origin/cart")
    ana.push()  # before the merged commit has been fetched

    fresh = team.clone("cy")
    fresh.pull()
    credit = fresh.credit()
    assert (credit["session_id"], credit["prompt"]) == (session.id, CART_REQUEST)


def test_a_missing_or_unreachable_remote_is_one_sentence(repo, tmp_path):
    repo.commit()
    assert "no remote" in repo.lore("share", "pull").err
    assert "neither a remote nor a URL" in repo.lore("share", "pull", "--remote=--all").err
    repo.git("remote", "add", "origin", tmp_path / "gone")
    result = repo.lore("share", "push", "--yes")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "reach origin" in result.err


@pytest.mark.parametrize(
    ("before", "leaves"),
    [("My blood test came back, explain the numbers", False), ("Why is the subtotal wrong?", True)],
)
def test_the_turn_before_a_short_request_leaves_only_if_related(before, leaves, ana, team):
    session = ana.session(before).reply("I see.").ask("ok, add the total")
    session.write("cart.py", CART).commit("Add the cart")
    ana.git("push", "-q")
    ana.push()
    assert (before in team.published()) == leaves


def test_a_remote_that_has_moved_on_is_asked_what_it_has(ana, ben, team):
    session = ana.work()
    ben.work(TAX_REQUEST, "tax.py", TAX)
    ana.session("Draft the fees").write("fees.py", TAX.replace("a", "e")).commit("Not pushed")
    pushed = ana.push("--remote", team.remote.path)
    assert [each["session_id"] for each in pushed["sessions"]] == [session.id]


def test_a_ref_whose_manifest_is_not_unicode_is_skipped(ana, ben):
    ana.work()
    manifest = {"version": 1, "name": "Ana", "email": "Ana@example.com", "withdrawn": ["\ud800"]}
    ben.publish("0123456789abcdef", {"other": []}, manifest)
    assert "not in lore's format" in ana.json("share", "pull")["warnings"][0]
    assert ana.push()["pushed"]
