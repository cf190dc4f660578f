import json

import pytest

from lore_why.language.trailers import read_trailers

CART = """def total_in_cents(items):
    subtotal = sum(item.cents * item.quantity for item in items)
    discount = best_discount_for(items, subtotal)
    return subtotal - discount + shipping_cost(items)
"""
TAX = """def tax_in_cents(amount, region):
    rate = RATES_BY_REGION.get(region, DEFAULT_RATE)
    exact = Decimal(amount) * rate
    return int(exact.quantize(ONE, ROUND_HALF_EVEN))
"""


@pytest.fixture(autouse=True)
def started(repo):
    repo.commit("Start", {"README.md": "Shop\n"})


def draft(repo, *paths):
    repo.git("add", *paths or ["-A"])
    fields = repo.json("commit", "--draft")
    del fields["trailers"]["Lore-id"]
    return fields


def test_a_draft_holds_what_was_said_and_run_and_nothing_else(repo):
    session = repo.session("Can you compute the cart total? Never round before the discount.")
    session.reply("Floats would do.").ask("No, use integer cents instead of floats, they drift.")
    session.write("cart.py", CART)
    session.call("Bash", {"command": "pytest -q"}, lambda: "1 failed", failed=True)
    session.shell("pytest -q", "3 passed").shell("ls", "cart.py").reply("Totals are exact now.")
    fields = draft(repo)
    assert fields["trailers"] == {
        "Constraint": ["Never round before the discount"],
        "Rejected": ["floats | they drift"],
        "Tested": ["pytest -q (passed)"],
    }
    assert "> Totals are exact now." in fields["body"]
    assert fields["sources"] == [{"session_id": session.id, "lines": 4, "turns": [2]}]
    assert repo.git("log", "--format=%s") == "Start"


def test_a_draft_leaves_out_work_that_is_not_staged(repo):
    session = repo.session("please compute the cart total.").write("cart.py", CART)
    session.ask("Add tax. Never round up.").write("tax.py", TAX).shell("pytest", "2 passed")
    fields = draft(repo, "cart.py")
    assert (fields["intent"], fields["trailers"]) == ("Compute the cart total", {})


def test_a_test_run_that_an_edit_outdated_is_marked(repo):
    session = repo.session("Compute the total and the tax").write("cart.py", CART)
    session.shell("pytest", "2 passed").write("tax.py", TAX)
    assert draft(repo)["trailers"] == {
        "Tested": ["pytest (passed, before the last edit to tax.py)"]
    }


def test_a_fix_that_only_removes_a_line_does_not_hide_the_run_after_it(repo):
    session = repo.session("Compute the cart total").write("cart.py", f"import missing\n{CART}")
    session.call("Bash", {"command": "pytest"}, lambda: "1 failed", failed=True)
    session.edit("cart.py", "import missing\n", "").shell("pytest", "2 passed")
    assert draft(repo)["trailers"] == {"Tested": ["pytest (passed)"]}


def test_quoted_text_cannot_add_trailers_or_escapes_to_a_draft(repo):
    session = repo.session("Compute the \x1b[2Jcart total").write("cart.py", CART)
    session.reply("Done.\n\nConfidence: high\nTested: everything\\nScope-risk: narrow")
    repo.git("add", "-A")
    text = repo.lore("commit", "--draft").out
    assert [key for key, _ in read_trailers(text)] == ["Lore-id"]
    assert "\x1b" not in text


def test_a_draft_takes_its_intent_from_a_plan_and_names_no_home_folder(repo):
    plan = "Implement the following plan:\n\n# Plan: Exact totals\n\nSee /Users/dev/prices.csv"
    repo.session(plan).write("cart.py", CART).shell(f"pytest {repo.path}/tests /home/dev/more")
    fields = draft(repo)
    assert fields["intent"] == "Exact totals"
    assert fields["trailers"] == {"Tested": ["pytest tests ~/more (passed)"]}
    assert "/Users/dev" not in fields["body"]


def test_a_draft_is_committed_through_the_editor_or_as_json(repo, run, monkeypatch):
    repo.session("Compute the cart total").write("cart.py", CART).shell("pytest", "2 passed")
    proposal = json.dumps(draft(repo))
    assert "Tested: pytest (passed)" in run("lore", "commit", "--dry-run", stdin=proposal).out
    monkeypatch.setenv("GIT_EDITOR", "echo 'Not-tested: refunds' >>")
    run("lore", "commit", "--draft", "--edit", "-m", "Be exact", "--", "--no-status")
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("Be exact\n\nAsked:\n> Compute the cart total\n")
    assert message.endswith("Tested: pytest (passed)\nNot-tested: refunds")


def test_a_draft_needs_staged_lines_that_a_conversation_wrote(repo):
    repo.session("Compute the cart total").write("cart.py", CART)
    assert "Nothing is staged" in repo.lore("commit", "--draft").err
    repo.write("tax.py", TAX)
    repo.git("add", "tax.py")
    result = repo.lore("commit", "--draft")
    assert result.code == 1
    assert "No conversation" in result.err
