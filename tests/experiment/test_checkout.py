from eval.experiment import checkout, memory
from tests.support import Repo


def test_lore_finds_each_constraint_and_no_broken_anchor(tmp_path):
    shop = Repo(checkout.create(tmp_path / "shop", with_memory=True))
    notes = shop.json("note", "list")["notes"]
    for constraint in memory.constraints():
        (note,) = (note for note in notes if constraint.title in note["title"])
        assert note["anchors"] == [constraint.anchor]
    assert shop.lore("verify").code == 0
    assert shop.git("status", "--short") == ""


def test_the_bare_project_has_the_same_code_and_no_trace_of_a_constraint(tmp_path):
    bare = Repo(checkout.create(tmp_path / "bare", with_memory=False))
    full = Repo(checkout.create(tmp_path / "full", with_memory=True))
    assert bare.git("rev-parse", "HEAD:shop") == full.git("rev-parse", "HEAD:shop")
    history = bare.git("log", "--patch")
    assert not any(x.title in history or x.reason in history for x in memory.constraints())


def test_one_trial_cannot_recall_the_conversation_of_another(tmp_path):
    earlier = Repo(checkout.create(tmp_path / "a/shop", with_memory=True))
    session = earlier.session("Fix the typo")
    session.shell("git log --oneline", earlier.git("log", "--oneline"))
    session.edit("shop/api.py", "adress", "address")
    later = Repo(checkout.create(tmp_path / "b/shop", with_memory=True))
    for shop, recalls in (earlier, True), (later, False):
        shop.lore("scan")
        assert (session.id in shop.lore("sessions", "--json").out) == recalls
