import json
import shutil
import uuid

from tests.share.team import CART, CART_REQUEST, TAX, TAX_REQUEST


def test_a_withheld_session_stays_until_that_is_undone(ana, team):
    session = ana.work()
    assert ana.lore("share", "withhold", session.id[:8]).code == 0
    ana.work(TAX_REQUEST, "tax.py", TAX)
    ana.push()
    assert session.id not in team.published()
    assert ana.json("share", "status")["withheld"] == [session.id]
    assert "withheld" in ana.lore("share", "push", "--whole", session.id).err

    ana.json("share", "withhold", "--undo", session.id)
    ana.push()
    assert CART_REQUEST in team.published()


def test_a_fork_does_not_carry_out_a_withheld_sessions_words(ana, team):
    original = ana.session("Total the cart the way our acquirer demands").reply("I will.")
    fork = ana.session()
    fork.file.write_text(original.file.read_text().replace(original.id, fork.id))
    fork.ask("yes").write("cart.py", CART).commit("Add the cart")
    ana.git("push", "-q")
    assert "acquirer" in json.dumps(ana.records())
    ana.json("share", "withhold", original.id)
    assert len(ana.push()["sessions"]) == 1
    assert "acquirer" not in team.published()


def test_a_withdrawal_reaches_teammates_and_leaves_no_history(ana, ben, team):
    session = ana.work()
    ana.push()
    ana.work(TAX_REQUEST, "tax.py", TAX)
    ana.push()
    ben.pull()
    assert "ask them" in ben.lore("share", "withdraw", session.id).err

    assert "Git cannot unpublish" in ana.lore("share", "withdraw", session.id[:8]).out
    assert not ana.push()["pushed"]
    assert CART_REQUEST not in team.published()
    assert ben.pull()["withdrawn"] == 1
    assert not ben.holds(CART_REQUEST)
    assert (ben.credit(), ben.credit("tax.py:2")["prompt"]) == (None, TAX_REQUEST)
    assert ana.credit()["prompt"] == CART_REQUEST


def test_forgetting_withdraws_at_the_next_push(ana, ben):
    session = ana.work()
    ana.push()
    ben.pull()
    assert "lore share push" in ana.lore("forget", session.id, "--yes").err
    assert ana.push()["withdrawn"] == [session.id]
    assert ben.pull()["sessions"] == 0


def test_forgetting_a_teammates_session_is_local_and_lasts(ana, ben, team):
    session = ana.work()
    ana.push()
    ben.pull()
    ben.json("forget", session.id, "--yes")
    assert not ben.push()["pushed"]
    assert ben.pull()["sessions"] == 0
    assert CART_REQUEST in team.published()


def test_a_rejection_and_a_new_pattern_reach_the_remote(ana, ben, team):
    ana.work("Total the cart for project acme-4711")
    ana.push()
    ana.write(".lore/config.toml", "[redact]\npatterns = ['acme-[0-9]+', '[0-9a-f]{32,}']\n")
    ana.json("reject", "cart.py:3")
    ana.push()
    assert "acme-4711" not in team.published()
    ben.pull()
    assert ben.credit("cart.py:2")
    assert not ben.credit("cart.py:3")
    ben.json("reject", "cart.py:2")
    assert not ben.credit("cart.py:2")


def test_one_person_on_two_machines(ana, ben, team):
    laptop = team.clone("laptop", "ana")
    session = ana.work()
    laptop.work(TAX_REQUEST, "tax.py", TAX)
    shutil.copytree(ana.home / ".claude", laptop.home / ".claude", dirs_exist_ok=True)
    ana.push()
    assert len(laptop.push()["sessions"]) == 2
    pulled = ben.pull()
    assert (pulled["sessions"], pulled["warnings"]) == (2, [])
    assert ben.credit()["session_id"] == session.id

    laptop.json("share", "withdraw", session.id)
    assert not ana.push()["pushed"]
    assert CART_REQUEST not in team.published()

    laptop.json("share", "withhold", "--undo", session.id)
    laptop.push()
    assert CART_REQUEST in team.published()


def test_a_new_clone_withdraws_what_a_lost_one_shared(ana, team):
    session = ana.work()
    ana.push()
    new = team.clone("new", "ana")
    assert new.lore("share", "withdraw", str(uuid.uuid4())).code == 1
    assert new.json("share", "withdraw", session.id[:8])["withdrawn"] == [session.id]
    assert CART_REQUEST not in team.published()


def test_not_even_the_id_of_a_withdrawn_session_stays(ana, ben, team):
    session = ana.work()
    ana.push()
    ben.pull()
    ben.json("ci", "--push")
    ana.json("share", "withdraw", session.id)
    assert session.id not in team.published()


def test_a_new_pattern_reaches_what_your_other_clone_shared(ana, ben, team):
    ana.work("Add a cart total for customer ACME-12345")
    ana.push()
    new = team.clone("new", "ana")
    new.write(".lore/config.toml", '[redact]\npatterns = ["ACME-[0-9]+"]\n')
    assert new.push()["pushed"]
    assert "ACME" not in team.published()
    assert not new.push()["pushed"]
    ben.pull()
    assert ben.credit()["prompt"] == "Add a cart total for customer [REDACTED]"


def test_a_withdrawal_arrives_through_a_renamed_remote(ana, ben):
    session = ana.work()
    ana.push()
    ben.pull()
    ben.git("remote", "rename", "origin", "upstream")
    assert ben.json("share", "pull")["added"] == 0
    ana.json("share", "withdraw", session.id)
    assert ben.json("share", "pull")["withdrawn"] == 1
    assert ben.credit() is None
