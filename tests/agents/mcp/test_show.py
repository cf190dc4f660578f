import random

import pytest

from lore_why.agents.evidence import RANK, tokens
from tests.agents.mcp.client import REQUEST


def test_it_opens_the_turn_that_a_hit_names(agent):
    [hit] = agent.json("ask", question="invoice lines", type="conversation")["results"]
    text = agent.call("show", session=hit["command"].split()[-1])
    assert text.index(RANK) < text.index(REQUEST)
    assert text.index(REQUEST) < text.index("whole cents") < text.index("src/cart.py")
    assert "page 1 of 1" in text


@pytest.mark.parametrize("budget", [200, 700])
@pytest.mark.parametrize("as_json", [False, True])
def test_pages_keep_to_the_budget_and_leave_nothing_out(agent, shop, budget, as_json):
    choose = random.Random(budget).choice
    words = [f"{choose(['word', '<user>', '价格', 'a-b'])}{n}x" for n in range(400)]
    session = shop.session("Explain").reply(" ".join(words))
    shop.json("scan")
    asked = {"session": session.id, "max_tokens": budget, "json": as_json}
    pages = [agent.call("show", **asked)]
    while "Call again" in pages[-1] or (as_json and '"next_page":null' not in _tight(pages[-1])):
        pages.append(agent.call("show", page=len(pages) + 1, **asked))
    assert len(pages) > 1
    assert max(map(tokens, pages)) <= budget
    assert [n for n in range(400) if f"{n}x" not in "".join(pages)] == []
    assert f"has {len(pages)} pages" in agent.error("show", page=len(pages) + 1, **asked)


def _tight(text):
    return "".join(text.split())


def test_what_is_not_there_is_named(agent, shop):
    [session] = shop.json("sessions")["sessions"]
    assert "No session" in agent.error("show", session="ffffffff:1")
    assert "turns 1 to 1" in agent.error("show", session=session["session_id"], turn=9)
