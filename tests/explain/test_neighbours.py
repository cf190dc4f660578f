import pytest

LIMITS = "GATEWAY_TIMEOUT = 30\nMAX_BASKET_ITEMS = 99\nDEFAULT_CURRENCY = 'EUR'\n"
CART = """\
class Cart:
    def total(self):
        return sum(item.price for item in self.items)

    def clear(self):
        self.items = make_empty_basket()


class Order:
    def clear(self):
        self.lines = make_empty_order()
"""
DROP = "Wholesale customers need baskets of any size."


@pytest.fixture
def dropped(repo):
    repo.commit("Start", {"limits.py": LIMITS})
    session = repo.session(DROP).edit("limits.py", "MAX_BASKET_ITEMS = 99\n", "")
    return session, repo.commit("Lift the limit")


def test_why_a_line_was_removed(repo, dropped):
    session, sha = dropped
    for place in ([], [repo.path / "limits.py"]):
        answer = repo.json("why", "--removed", "MAX_BASKET", *place)
        assert (answer["commit"]["sha"], answer["line"], answer["removed"]) == (sha, 2, True)
        assert [(x["session_id"], x["prompt"]) for x in answer["attributions"]] == [
            (session.id, DROP)
        ]
    assert "Removed by" in repo.lore("why", "--removed", "MAX_BASKET").out


@pytest.mark.parametrize("text", ["GATEWAY_TIMEOUT", "never there", "", "a\nb", "--all"])
def test_text_that_was_never_removed_is_an_error(repo, dropped, text):
    result = repo.lore("why", f"--removed={text}")
    assert result.code != 0
    assert "No commit removed" in result.err or "one line" in result.err


def test_a_persons_later_removal_is_not_the_sessions(repo, dropped):
    repo.commit("Back", {"limits.py": LIMITS})
    sha = repo.commit("Gone again", {"limits.py": LIMITS.replace("MAX_BASKET_ITEMS = 99\n", "")})
    answer = repo.json("why", "--removed", "MAX_BASKET")
    assert (answer["commit"]["sha"], answer["attributions"]) == (sha, [])


def test_history_show_and_review_have_a_request_that_only_removed(repo, dropped):
    [request] = repo.json("history", repo.path / "limits.py")["commits"][0]["requests"]
    assert (request["prompt"], request["lines"], request["removed"]) == (DROP, 0, 1)
    assert repo.json("show", "HEAD")["requests"] == [request]
    assert "removed 1 line" in repo.lore("show", "HEAD").out
    assert DROP in repo.lore("review", "HEAD~..HEAD").out


@pytest.mark.parametrize(
    ("command", "prompts"), [("git rm limits.py", [DROP]), ("cat limits.py", [])]
)
def test_a_file_that_a_command_deleted(repo, command, prompts):
    repo.commit("Start", {"limits.py": LIMITS, "README": "shop\n"})
    repo.session(DROP).shell(command)
    repo.git("rm", "-q", "limits.py")
    repo.commit("No limits")
    latest = repo.json("history", repo.path / "limits.py")["commits"][0]
    assert [each["prompt"] for each in latest["requests"]] == prompts
    assert [x["prompt"] for x in repo.json("why", "--removed", "EUR")["attributions"]] == prompts


def test_a_touched_up_line_says_what_it_was_and_why(repo):
    repo.commit("Start", {"README": "shop\n"})
    first = repo.session("Set the shop's limits.").write("limits.py", LIMITS)
    sha = repo.commit("Limits")
    repo.commit(
        "By hand", {"limits.py": LIMITS.replace("30", "45").replace("DEFAULT_CURRENCY", "x")}
    )
    before = repo.json("why", f"{repo.path}/limits.py:1")["before"]
    assert (before["text"], before["commit"]["sha"]) == ("GATEWAY_TIMEOUT = 30", sha)
    assert before["attribution"]["session_id"] == first.id
    assert "Before  GATEWAY_TIMEOUT = 30" in repo.lore("why", f"{repo.path}/limits.py:1").out
    assert [repo.json("why", f"{repo.path}/limits.py:{n}")["before"] for n in (2, 3)] == [None] * 2


def test_a_symbols_reason_and_history(repo):
    first = repo.commit("Cart", {"cart.py": CART})
    second = repo.commit("Tax", {"cart.py": CART.replace("item.price", "item.price_with_tax")})
    cart = repo.path / "cart.py"
    assert repo.json("why", f"{cart}::total") == repo.json("why", f"{cart}:2-3")
    for place, shas in (("::Cart.total", [second, first]), ("::Order", [first]), (":5-6", [first])):
        assert [each["sha"] for each in repo.json("history", f"{cart}{place}")["commits"]] == shas
    assert "fits Cart.clear, Order.clear" in repo.lore("why", f"{cart}::clear").err
    assert "did you mean total" in repo.lore("why", f"{cart}::totl").err
    assert "no line 40" in repo.lore("history", f"{cart}:40-50").err


def test_an_excluded_file_is_never_quoted_as_what_was(repo):
    repo.commit(
        "Start", {"secret.py": LIMITS, ".lore/config.toml": '[exclude]\npaths = ["secret.py"]\n'}
    )
    repo.git("mv", "secret.py", "limits.py")
    repo.commit("Publish", {"limits.py": LIMITS.replace("30", "45")})
    assert repo.json("why", f"{repo.path}/limits.py:1")["before"] is None
    assert "No commit removed" in repo.lore("why", "--removed", "TIMEOUT = 30").err
