import re
from pathlib import Path

import pytest

from lore_why.viewer.api import ROUTES


def test_search_is_ask(shop):
    found = shop.viewer.get("search", q="charge timed out", limit=5)["results"]
    assert shop.retry.id in [result["id"] for result in found]
    assert found == shop.repo.json("ask", "charge timed out")["results"]


def test_a_bad_request_gets_a_sentence(shop):
    for route, parameters, status in [
        ("story", {"limit": "0"}, 400),
        ("story", {"offset": "-1"}, 400),
        ("map", {"until": "soon"}, 400),
        ("file", {}, 400),
        ("file", {"file": "a\0b"}, 400),
        ("why", {"file": "src/cart.py", "line": 99}, 404),
        ("commit", {"sha": "--all"}, 404),
        ("session", {"id": "nobody"}, 404),
        ("graph", {"focus": "period:x"}, 404),
        ("note", {"id": "nothing"}, 404),
        ("nowhere", {}, 404),
    ]:
        assert shop.viewer.get(route, status, **parameters)["error"].endswith(".")


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_is_documented(route):
    page = (Path(__file__).parents[2] / "docs/viewer.md").read_text("utf-8")
    assert re.search(rf"^\| `{route}` \|", page, re.MULTILINE)
