import pytest

from lore_why.explain.candidates import quotables
from lore_why.explain.excerpts import LIMIT

ASKED = "Make the checkout more robust."
REASON = "The gateway bills twice after a timeout, so every retry must reuse the idempotency key."
TIMEOUTS = "GATEWAY_TIMEOUT = 30\nMAX_BASKET_ITEMS = 99\nDEFAULT_CURRENCY = 'EUR'\n"
LOOKED = "Let me look at the project's layout first."


def credit(repo, place="pay.py:2"):
    [found] = repo.json("why", f"{repo.path}/{place}")["attributions"]
    return found


def shown(repo, *words):
    result = repo.lore(*words)
    assert result.code == 0, result.err
    return " ".join(result.out.split())


def think(session, text):
    return session.row("assistant", [{"type": "thinking", "thinking": text}])


def report(session, text):
    return session.call("Task", {"prompt": "Explore the checkout."}, lambda: text)


@pytest.mark.parametrize(
    ("kind", "source", "tell"),
    [
        ("said", "the agent", lambda session, text: session.reply(text)),
        ("thought", "the agent's reasoning", think),
        ("report", "a subagent's report", report),
    ],
)
def test_the_reason_leads_and_says_whose_it_is(repo, pay, kind, source, tell):
    session = repo.session(ASKED).reply(LOOKED)
    pay(tell(session, REASON)).reply("Done.")
    repo.commit()
    because = credit(repo)["because"]
    assert (because["text"], because["kind"], because["turn"]) == (REASON, kind, 1)
    text = shown(repo, "why", f"{repo.path}/pay.py:2")
    assert text.index(f"Because {REASON} ({source})") < text.index("Asked")
    assert REASON in shown(repo, "show", f"{session.id}:1")
    assert "bills twice" in shown(repo, "ask", "gateway bills twice after a timeout")


def test_with_no_reason_it_says_so_and_quotes_nothing(repo, pay):
    pay(repo.session(ASKED).reply(LOOKED)).reply("Done.")
    repo.commit()
    assert (credit(repo)["because"], credit(repo)["excerpts"]) == (None, [])
    assert "Because No reason for this line was found." in shown(
        repo, "why", f"{repo.path}/pay.py:2"
    )


def test_a_quotation_ends_at_a_sentence_or_shows_its_cut():
    text = f"{REASON} {'very long and ' * 40}done. It needs these:\n\n```\ncode\n```"
    found = [each.text for each in quotables(text)]
    assert len(found) > 2
    assert all(each[-1] in ".…" and len(each) <= LIMIT + 1 for each in found)


def test_a_subagents_task_and_report_are_probable_and_no_attribution(repo, pay):
    repo.commit("Start", {"README": "shop\n"})
    session = repo.session(ASKED)
    said = f"Files created: shop/pay.py\n\n{REASON}"
    session.call("Task", {"prompt": "Implement retries in shop/pay.py."}, lambda: said)
    repo.commit("Retry", {"shop/pay.py": "key = make_idempotency_key(cents)\n"})
    answer = repo.json("why", f"{repo.path}/shop/pay.py:1")
    assert answer["attributions"] == []
    assert (answer["probable"]["session_id"], answer["probable"]["prompt"]) == (session.id, ASKED)
    assert any(REASON in each["text"] for each in answer["probable"]["excerpts"])
    assert "Probably claude-code" in shown(repo, "why", f"{repo.path}/shop/pay.py:1")
    assert repo.json("blame", f"{repo.path}/shop/pay.py")["lines"][0]["session_id"] is None


@pytest.mark.parametrize(
    ("command", "wrote"),
    [
        ("python gen.py > shop/limits.py", True),
        ("cp ../old/limits.py shop/limits.py && make", True),
        ("cp shop/limits.py ../old/copy.py", False),
        ("cat shop/limits.py", False),
        ("python gen.py > other/limits.py", False),
    ],
)
def test_a_command_is_probable_only_if_it_wrote_the_file(repo, command, wrote):
    repo.commit("Start", {"README": "shop\n"})
    repo.session(ASKED).shell(command)
    repo.commit("Limits", {"shop/limits.py": TIMEOUTS})
    found = repo.json("why", f"{repo.path}/shop/limits.py:1")["probable"]
    assert (found and found["excerpts"][0]["text"]) == (command if wrote else None)


def test_work_that_an_earlier_commit_took_is_not_probable(repo):
    repo.commit("Start", {"README": "shop\n"})
    repo.session(ASKED).shell("python gen.py > shop/limits.py")
    repo.commit("Limits", {"shop/limits.py": TIMEOUTS})
    repo.commit("By hand", {"shop/limits.py": f"{TIMEOUTS}SHIPPING_DAYS = 4\n"})
    assert repo.json("why", f"{repo.path}/shop/limits.py:4")["probable"] is None


def test_the_branch_commit_behind_a_squash_is_probable(repo):
    repo.commit("Start", {"README": "shop\n"})
    repo.git("checkout", "-qb", "limits")
    repo.write("limits.py", TIMEOUTS)
    session = repo.session(ASKED)
    sha = session.commit("Limit the basket")
    repo.git("checkout", "-q", "-")
    repo.git("merge", "-q", "--squash", "limits")
    repo.commit("Limits (#4)")
    found = repo.json("why", f"{repo.path}/limits.py:2")["probable"]
    assert found["session_id"] == session.id
    assert sha[:7] in found["evidence"]


def test_the_reason_for_a_rejection_is_the_reason_for_what_follows(recording):
    because = credit(recording("claude-code"), "shop/orders.py:2")["because"]
    assert (because["role"], because["text"][:17]) == ("user", "No inline imports")
