import json

import pytest


def sent(call):
    return call["messages"][-1]["content"]


def test_a_note_works_at_once_and_stays_private_until_accepted(shop, cents, model, rule):
    model.replies = [[rule]]
    status = shop.git("status", "--porcelain")

    result = shop.lore(*model.flags)

    [call] = model.calls
    size = sum(len(message["content"]) for message in call["messages"])
    assert f"1 session to mock at {model.url}: about {size:,} characters" in result.err
    assert (call["path"], "tools" in call) == ("/v1/chat/completions", False)
    [note] = shop.json("why", "cart.py:1")["notes"]
    assert (note["source"], note["reviewed"], note["session_id"]) == ("distilled", False, cents.id)
    assert note["message"] == json.loads(cents.file.read_text().split("\n")[0])["uuid"]
    assert shop.git("status", "--porcelain") == status
    shop.lore("note", "accept", note["id"])
    assert ".lore/notes/money-is" in shop.git("status", "--porcelain", "-uall")


def test_only_what_is_new_is_sent_even_after_the_index_is_lost(shop, cents, model):
    shop.lore(*model.flags)
    (shop.path / ".lore/lore.db").unlink()
    assert shop.lore(*model.flags).out == "No session is new.\n"
    cents.ask("Now round half to even")

    shop.lore(*model.flags)

    assert len(model.calls) == 2
    assert "half to even" in sent(model.calls[1])
    assert "long invoices" not in sent(model.calls[1])


def test_notes_that_the_transcript_does_not_bear_out_are_dropped(shop, cents, model, rule):
    unfounded = [
        {**rule, "quote": "floats are banned by the auditors"},
        {**rule, "quote": "Count money … on long invoices"},
        {**rule, "quote": "in"},
        {**rule, "kind": "fact"},
        {**rule, "title": None},
        "a note",
    ]
    sound = {**rule, "quote": "“Floats  drift on long invoices.”", "message": 2}
    sound["files"] = ["../outside", "invented.py", "**", ".", 7]
    model.replies = [
        f"Here {{you}} go:\n```json\n{json.dumps({'notes': [*unfounded, sound]})}\n```"
    ]

    result = shop.json(*model.flags)

    assert len(result["sessions"][0]["dropped"]) == len(unfounded)
    assert [note["anchors"] for note in result["notes"]] == [["cart.py"]]


@pytest.mark.parametrize("accepted", [False, True])
def test_a_later_note_supersedes_but_a_reviewed_one_waits(shop, cents, model, rule, accepted):
    model.replies = [[rule]]
    [old] = shop.json(*model.flags)["notes"]
    if accepted:
        shop.lore("note", "accept", old["id"])
    shop.session("Switch to Decimal, we need tenths of a cent")
    new = {"kind": "decision", "title": "Money is Decimal", "quote": "we need tenths of a cent"}
    model.replies = [[{**new, "supersedes": [old["id"], "invented"]}]]

    [note] = shop.json(*model.flags)["notes"]

    assert old["id"] in sent(model.calls[1])
    assert (note["supersedes"], note["anchors"]) == ([old["id"]], ["cart.py"])
    assert shop.json("note", "show", old["id"])["status"] == (
        "active" if accepted else "superseded"
    )
    shop.lore("note", "accept", note["id"])
    assert shop.json("note", "show", old["id"])["status"] == "superseded"


def test_secrets_home_folders_and_tool_output_stay_here(shop, model):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    shop.session(f"Deploy with {token} from /home/ann/keys").shell("env", "TOOL OUTPUT")
    preview = shop.json(*model.flags, "--dry-run")
    assert not model.calls

    shop.lore(*model.flags)

    text = sent(model.calls[0])
    assert text == preview["sessions"][0]["text"]
    assert "Deploy with [REDACTED] from ~/keys" in text
    assert "TOOL OUTPUT" not in text


def test_a_long_session_is_cut_to_size_and_keeps_the_user_s_words(shop, cents, model):
    for number in range(60):
        cents.reply(f"Step {number}. " + "Reading more files. " * 200)

    shop.lore(*model.flags, "--max-chars", 5000)

    assert sum(len(message["content"]) for message in model.calls[0]["messages"]) <= 5000
    assert "floats drift on long invoices" in sent(model.calls[0])


def test_max_sessions_takes_the_oldest(shop, cents, model):
    shop.session("A later request")
    assert shop.json(*model.flags, "--max-sessions", 1)["remaining"] == 1
    assert ["floats" in sent(call) for call in model.calls] == [True]


def test_a_run_resumes_after_a_failure(shop, cents, model, rule):
    shop.session("A second request")
    shop.session("A third request")
    model.replies = [429, "I cannot help with that.", [rule], 500, 500, 500, []]

    failed = shop.lore(*model.flags)

    assert (failed.code, len(model.calls)) == (1, 7)
    assert "HTTP 500" in failed.err
    assert shop.lore(*model.flags).code == 0
    assert ["second" in sent(call) for call in model.calls[7:]] == [True]
    assert len(shop.json("note", "list")["notes"]) == 1


def test_failures_are_bounded_within_and_across_runs(shop, cents, model):
    shop.session("A second request")
    shop.session("A third request")
    model.replies = [400] * 6

    codes = [shop.lore(*model.flags).code for _ in range(5)]

    assert (codes, len(model.calls)) == ([1, 1, 1, 0, 0], 7)
    assert len(shop.json(*model.flags, "--retry")["sessions"]) == 2


def test_a_forgotten_session_is_never_sent(shop, cents, model):
    assert shop.lore("forget", cents.id, "--yes").code == 0
    assert (shop.lore(*model.flags).code, model.calls) == (0, [])


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "upgrade"), ("{", "damaged")])
def test_an_unreadable_ledger_stops_the_run(shop, cents, model, text, cause):
    shop.write(".git/lore/distilled.json", text)
    assert cause in shop.lore(*model.flags).err
    assert not model.calls
