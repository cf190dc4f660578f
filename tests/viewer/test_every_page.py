"""What holds for every view: small windows, no transcripts, errors and a stopped server."""

import pytest
from playwright.sync_api import expect

from tests.viewer.conftest import CART

pytestmark = pytest.mark.browser
# What sticks out of the window, other than inside a pane that is meant to scroll or clip it.
_TOO_WIDE = """() => [...document.querySelectorAll("#app *")].filter((x) =>
    !x.parentElement.closest(".listing, svg, pre, table, .clip, .crumbs, .ticks, .track, .tile")
    && x.getBoundingClientRect().right > innerWidth + 1).map((x) => x.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("width", [800, 375])
def test_a_small_window_has_readable_code_and_nothing_beyond_its_edge(shop, notes, visit, width):
    page = visit(shop.viewer, "story", viewport={"width": width, "height": 700})
    for place, wanted in {
        "story": ".commit-link",
        f"story?commit={shop.first}": ".row.traced span",
        f"story?session={shop.cart.id}": ".turn",
        "code?file=src/pay/retry.py&line=2": ".why .turn",
        "graph?focus=file:src/pay/retry.py": ".node",
        "map": ".tile",
        "decisions": ".note h1",
        "decisions?q=cart": ".result",
    }.items():
        page.goto(f"{shop.viewer.url}#/{place}")
        expect(page.locator(wanted).first).to_be_visible()
        assert page.evaluate(_TOO_WIDE) == [], place
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if "commit" in place:
            assert page.locator(wanted).first.bounding_box()["width"] > width * 0.7
        elif "code" in place:
            assert page.locator(".text").bounding_box()["x"] < width * 0.2
            assert page.locator(".listing").bounding_box()["width"] == width


def test_without_transcripts_each_view_says_what_to_do(repo, serve, visit):
    repo.commit("By hand", {"cart.py": CART})
    viewer = serve(repo)
    for place in ("story", "code", "graph", "map", "decisions?q=cart"):
        page = visit(viewer, place)
        expect(page.locator("body")).to_contain_text("lore share pull")
        expect(page.locator(".loading")).to_have_count(0)
        expect(page.locator("main")).not_to_contain_text("0%")


def test_errors_are_in_the_readers_language(shop, visit):
    page = visit(shop.viewer, "story", locale="zh-CN")
    for place in ("story?commit=abc", "story?session=x", "graph?focus=x", "decisions?note=nothing"):
        page.goto(f"{shop.viewer.url}#/{place}")
        expect(page.get_by_role("alert")).to_contain_text("请检查地址")


@pytest.mark.parametrize("how", ["scroll", "more", "view", "search"])
def test_a_stopped_server_is_reported_wherever_a_request_fails(shop, visit, how):
    sha = shop.repo.commit("Long", {"long.txt": "".join(f"row {n}\n" for n in range(3000))})
    page = visit(shop.viewer, f"story?commit={sha}" if how == "more" else "code?file=long.txt")
    expect(page.locator(".row, .headline").first).to_be_visible()
    page.wait_for_load_state("networkidle")
    shop.viewer.stop()
    if how in ("scroll", "more"):
        page.locator(".changes, .listing > .scroll").evaluate("(x) => x.scrollTo(0, 1e6)")
    else:
        page.keyboard.type("3" if how == "view" else "/row")
    expect(page.locator("#app > .banner")).to_contain_text("The server has stopped")
