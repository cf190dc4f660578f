"""Anyone who can push can write what a pull reads."""

import copy
import json

import pytest

from tests.share.team import CART_REQUEST, TAX, TAX_REQUEST


@pytest.fixture
def records(ana):
    ana.work()
    return ana.records()


def edit_of(records):
    return next(record for record in records if record["type"] == "edit")


def with_request(records, text):
    return [{**x, "text": text} if x["type"] == "passage" else copy.deepcopy(x) for x in records]


def test_bad_records_cost_only_themselves(records, ana, ben):
    edit, name = edit_of(records), records[0]["id"]
    paths = ("../outside.py", "/etc/hosts", "c:/x.py", ".git/config", "a\nb", "")
    bad = [{**edit, "path": path} for path in paths]
    bad += [{**edit, "time": 1e300}, {**edit, "turn": 2**70}, {**edit, "hunks": "text"}]
    bad += [{"type": "new"}, [], b"{cut short", b"\xff\xfe", b"[" * 100_000, b'"\\ud800"']
    odd = {**edit, "id": "0" * 20, "accounts": [], "hunks": [{"added": []}]}
    odd["runs"] = [[edit["runs"][0][0], 5, 10**8, 1, "sha", "exact", 1]]
    documents = {
        name: [records[0], *bad, *records[1:], edit, odd],
        "empty": [],
        "renamed": records,
        "newer": [{**records[0], "id": "newer", "version": 2}],
        "escaping": [{**records[0], "id": "../escaping"}],
    }
    ana.publish("one", documents)
    ana.publish("two", {}, b"not json")
    ana.publish("three", {}, {"version": 2})
    ana.git("push", "-q", "origin", "HEAD:refs/lore/shared/code", "HEAD^{tree}:refs/lore/shared/x")

    pulled = ben.pull()
    assert (pulled["sessions"], len(pulled["warnings"])) == (1, 9)
    assert any(f"{len(bad)} invalid records" in warning for warning in pulled["warnings"])
    assert sum("upgrade lore-why" in warning for warning in pulled["warnings"]) == 2
    assert ben.credit()["prompt"] == CART_REQUEST
    assert json.loads(ben.lore("export", "--format", "jsonl").out)["lines"] == [[1, 4]]


def test_controls_and_secrets_are_not_stored(records, ana, ben):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    text = f"Total \x1b]0;title\x07\x1b[2Jit with {token[:9]}\x00{token[9:]}"
    manifest = {"version": 1, "name": "\x1b[31mEve\nAdams", "email": ""}
    ana.publish("one", {records[0]["id"]: with_request(records, text)}, manifest)
    ben.pull()
    credit = ben.credit()
    assert (credit["prompt"], credit["shared_by"]) == ("Total it with [REDACTED]", "Eve Adams")
    assert not ben.holds(token[9:])


def test_an_oversized_document_is_skipped(records, ana, ben, monkeypatch):
    monkeypatch.setattr("lore_why.share.pull.MAX_BYTES", 100)
    ana.push()
    pulled = ben.pull()
    assert (pulled["sessions"], len(pulled["warnings"])) == (0, 1)


@pytest.mark.parametrize("same_id", [True, False])
def test_a_pulled_record_never_displaces_your_own(records, ana, same_id):
    own = ana.json("why", "cart.py:2")
    forged = with_request(records, "Something that nobody asked for")
    forged[0]["id"] = records[0]["id"] if same_id else "0-first-in-any-order"
    edit_of(forged)["time"] += 1
    ana.publish("one", {forged[0]["id"]: forged})
    assert ana.pull()["sessions"] == (0 if same_id else 1)
    assert ana.json("why", "cart.py:2") == own


def test_a_session_cannot_be_taken_over_by_another_name(records, ana, ben):
    ana.push()
    ben.pull()
    ana.publish("0", {records[0]["id"]: with_request(records, "Something else")})
    assert "Ana has shared" in ben.pull()["warnings"][0]
    assert ben.credit()["prompt"] == CART_REQUEST


def test_a_ref_that_cannot_be_read_withdraws_nothing(records, ana, ben):
    clone = ana.push()["ref"].rpartition("/")[2]
    ben.pull()
    ana.publish(clone, {}, {"version": 2})
    assert ben.pull()["sessions"] == 1
    assert "newer lore" in ana.lore("share", "push", "--yes").err


def test_pulled_records_outlast_the_index_and_are_not_pushed_on(records, ana, ben):
    ana.push()
    ben.pull()
    own = ben.work(TAX_REQUEST, "tax.py", TAX)
    assert [each["session_id"] for each in ben.push()["sessions"]] == [own.id]
    for path in ben.path.glob(".lore/lore.db*"):
        path.unlink()
    assert (ben.credit()["shared_by"], ben.credit("tax.py:2")["shared_by"]) == ("Ana", None)


def test_a_partial_clone_can_pull(records, ana, team):
    ana.push()
    team.remote.git("config", "uploadpack.allowFilter", "true")
    partial = team.clone("cy", None, "--filter=blob:none")
    partial.pull()
    assert partial.credit()["prompt"] == CART_REQUEST


@pytest.mark.parametrize("clone", ["0", "z"])
def test_a_contested_session_goes_to_the_author_of_its_commits(clone, team):
    team.monkeypatch.delenv("GIT_AUTHOR_EMAIL", raising=False)
    ana = team.clone("ana")
    session = ana.work()
    forged = [{**x, "text": "Forged"} if x["type"] == "passage" else x for x in ana.records()]
    ana.push()
    ana.publish(clone, {session.id: forged})
    new = team.clone("new")
    assert "Other" in new.pull()["warnings"][0]
    assert (new.credit()["shared_by"], new.credit()["prompt"]) == ("Ana", CART_REQUEST)
