import pytest

from lore_why.agents.hooks.remind import touched_by

NOTES = [
    {"kind": "rejected-approach", "title": "Cache prices in Redis", "anchors": []},
    {"kind": "constraint", "title": "Never retry a failed payment", "anchors": ["src/pay.py"]},
    {"kind": "decision", "title": "Keep sessions in signed cookies", "anchors": ["src/web.py"]},
    {"kind": "constraint", "title": "价格必须使用整数", "anchors": []},
    {"kind": "constraint", "title": "KNN queries must be two-step with a filter", "anchors": []},
    {"kind": "constraint", "title": "An S3 upload streams, whatever its size", "anchors": []},
    {"kind": "rejected-approach", "title": "GraphQL for the public API", "anchors": []},
]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("could redis make this faster?", [0]),
        ("add caching for the price lookup", [0]),
        ("Add retries when payments fail", [1]),
        ("tidy up ./src/pay.py.", [1]),
        ("move the session out of the cookie", [2]),
        ("价格必须使用小数吗", [3]),
        ("add a KNN query for decisions", [4]),
        ("add a checksum to the S3 upload", [5]),
        ("should we offer GraphQL?", [6]),
        ("document the API", []),
        ("why is the query slow", []),
        ("upload to S3 " + " ".join(f"word{n}" for n in range(20)), []),
        ("yes", []),
        ("show the prices on the front page", []),
        ("never mind, keep going and fix the failed test", []),
        ("tidy up src/web.py", []),
        ("cache " + " ".join(f"word{n}" for n in range(40)) + " price", []),
    ],
)
def test_only_a_plain_touch_counts(prompt, expected):
    assert touched_by(prompt, NOTES) == [NOTES[n] for n in expected]


def test_once_and_without_standing_in_for_guard(agent):
    agent.note("Cache prices in Redis", kind="rejected-approach", body="It served stale prices")
    assert agent.context("remind --hook", prompt="Fix the typo") == ""
    assert "stale prices" in agent.context("remind --hook", prompt="Try Redis")
    assert agent.context("remind --hook", prompt="Try Redis") == ""
    assert "stale prices" in agent.read()
    assert "stale prices" in agent.repo.lore("remind", "Try Redis").out
