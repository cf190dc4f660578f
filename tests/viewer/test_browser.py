import re

import pytest
from playwright.sync_api import expect

from lore_why.explain.excerpts import KINDS
from lore_why.queries.blind_spots import BLIND_SPOTS
from tests.agents.hooks.test_deliberate import build

pytestmark = pytest.mark.browser


def has_url(page, text):
    expect(page).to_have_url(re.compile(text))


def test_a_commit_opens_to_its_diff_beside_the_conversation(shop, visit):
    page = visit(shop.viewer, "story")
    page.locator(".chapter", has_text="Add a cart").get_by_text("Add the cart").click()
    expect(page.locator(".diff")).to_contain_text("class Cart:")
    expect(page.locator(".panel strong")).to_have_text("integers")
    page.locator(".row.traced").first.click()
    expect(page.locator(".source-turn.chosen")).to_contain_text("The cart is done.")
    page.locator(".diff h2 a").click()
    expect(page.locator(".request")).to_contain_text("Add a cart that counts in cents")
    has_url(page, f"code.*rev={shop.first}")


def test_a_clicked_line_shows_its_why_and_survives_a_reload(shop, notes, visit):
    page = visit(shop.viewer, "code?file=src/cart.py")
    expect(page.locator(".t-keyword").first).to_have_text("class")
    expect(page.locator(".gutter > div")).to_have_text(["Add a cart that counts in cents"])
    expect(page.locator(".headline b")).to_have_text("80%")
    page.locator("[data-line='4']").click()
    has_url(page, "line=4")
    page.reload()
    expect(page.locator(".why .turn")).to_contain_text("The cart is done.")
    expect(page.locator(".why .note-link")).to_contain_text("Large orders ship free")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".why")).to_contain_text("No conversation explains this line")
    has_url(page, "line=5")
    page.keyboard.press("Escape")
    expect(page.locator(".headline")).to_be_visible()


def test_a_long_file_opens_at_a_late_line_without_loading_the_rest(shop, visit):
    shop.repo.commit("Long", {"long.txt": "".join(f"row {n}\n" for n in range(1, 9001))})
    page = visit(shop.viewer, "code?file=long.txt&line=8000")
    expect(page.locator("[data-line='8000']")).to_be_in_viewport()
    expect(page.locator("[data-line='8000']")).to_have_text("row 8000")
    assert page.locator("[data-line]").count() <= 900


def test_the_graph_lights_neighbours_and_focuses(shop, notes, visit):
    page = visit(shop.viewer, "graph")
    expect(page.locator(".node")).to_have_count(8)
    session = page.get_by_label("Retry a charge that timed out").locator("circle")
    session.hover()
    expect(page.locator(".node.lit")).to_have_count(3)
    expect(page.locator(".node.file.lit")).to_have_text("retry.py")
    session.click()
    expect(page.locator(".node")).to_have_count(3)
    page.get_by_role("link", name="Open").click()
    expect(page.locator(".reading")).to_contain_text("Retry a charge that timed out")


def test_the_map_zooms_and_leads_into_code(shop, visit):
    page = visit(shop.viewer, "map")
    page.get_by_label("src", exact=True).locator("b").click()
    expect(page.get_by_label("README.md")).to_have_count(0)
    page.get_by_label("src/pay/retry.py").click()
    expect(page.locator("[data-line='1']")).to_contain_text("charge_with_retry")
    page.go_back()
    has_url(page, r"map\?folder=src$")


def test_the_map_turns_exact_while_it_is_open(shop, visit):
    page = visit(shop.viewer, "map?folder=src")
    expect(page.get_by_label("src/cart.py").locator("small")).to_have_text("80%")


def test_the_gutter_in_sight_does_not_wait_for_the_whole_file(shop, visit):
    page = visit(shop.viewer, "story")
    page.route(lambda url: "/blame?" in url and "first=" not in url, lambda route: None)
    page.evaluate("location.hash = '#/code?file=src/cart.py'")
    expect(page.locator(".gutter > div")).to_have_text(["Add a cart that counts in cents"])
    expect(page.locator(".headline")).to_have_count(0)


def test_a_superseded_note_is_struck_through_and_leads_on(shop, notes, visit):
    page = visit(shop.viewer, f"decisions?note={notes[0]['id']}")
    card = page.locator(".note-card.superseded")
    expect(card.locator("h2")).to_have_css("text-decoration-line", "line-through")
    card.locator(".successor").click()
    expect(page.locator(".note h1")).to_have_text("Large orders ship free")
    page.locator(".note .prose a").click()
    expect(page.locator(".note h1")).to_have_text("Shipping is a flat rate")


def test_the_timeline_is_shared_scrubbed_and_played(shop, visit):
    page = visit(shop.viewer, f"story?until={shop.midway}")
    expect(page.locator("article.chapter")).to_have_count(1)
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".bar-above")).to_contain_text("2 files")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".bar-above")).to_contain_text("3 files")
    has_url(page, "map$")
    page.get_by_role("slider").fill("0")
    has_url(page, "until=")
    expect(page.locator(".tile")).to_have_count(1)


def test_code_follows_the_timeline(shop, visit):
    page = visit(shop.viewer, f"code?file=src/cart.py&until={shop.midway}")
    expect(page.locator(".headline b")).to_have_text("100%")
    page.get_by_role("button", name="Back to now").click()
    expect(page.locator(".headline b")).to_have_text("80%")
    expect(page.locator("[data-line]")).to_have_count(5)


def test_the_keyboard_is_enough(shop, visit):
    page = visit(shop.viewer, "story")
    expect(page.locator("article.chapter")).to_have_count(2)
    page.keyboard.type("/retry charges")
    has_url(page, r"q=retry\+charges")
    expect(page.locator("#results[aria-busy=false] .result").first).to_contain_text("Retry")
    page.keyboard.press("Enter")
    expect(page.locator(".detail h1")).to_contain_text("Retry")
    page.keyboard.press("2")
    expect(page.locator(".files")).to_be_visible()
    page.keyboard.press("f")
    expect(page.get_by_label("Find a file")).to_be_focused()
    page.keyboard.type("retry")
    expect(page.locator(".files [aria-busy=false] .entry")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".gutter")).to_contain_text("Retry a charge")
    page.keyboard.press("j")
    expect(page.locator(".request")).to_contain_text("Retry a charge that timed out")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_text_stays_text(repo, serve, visit):
    markup = "<img src=x onerror=alert(1)>"
    code = "".join(f"banner_number_{n} = '{markup}'\n" for n in range(4))
    session = repo.session(f"Show {markup}").reply(f"{markup}\n\n[go](javascript:alert(1)) ![a](b)")
    sha = session.write("banner.py", code).commit(f"Add {markup}")
    repo.json("note", "--kind", "decision", "--title", markup, "--body", markup)
    viewer = serve(repo)
    places = ["story", f"story?commit={sha}", f"story?session={session.id}", "decisions"]
    for place in (*places, "code?file=banner.py&line=1", "graph", "map?q=onerror"):
        page = visit(viewer, place)
        expect(page.locator("body")).to_contain_text("<img src=x")
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator("img:not(.brand img), a[href]:not([href^='#/'])").count() == 0


def test_language_and_theme_follow_the_browser_until_changed(shop, visit):
    page = visit(shop.viewer, "story", locale="zh-CN", color_scheme="dark")
    expect(page.locator(".top [aria-current]")).to_have_text("故事")
    themes = ["rgb(247, 247, 244)", "rgb(13, 16, 20)"]
    is_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    expect(page.locator("body")).to_have_css("background-color", themes[is_dark])
    page.keyboard.press("t")
    page.get_by_role("button", name="EN").click()
    expect(page.locator(".top [aria-current]")).to_have_text("Story")
    expect(page.locator("body")).to_have_css("background-color", themes[not is_dark])
    keys = "async (name) => Object.keys((await import(`/js/locales/${name}.js`)).default)"
    chinese = page.evaluate(keys, "zh")
    of_rows = {key for key in chinese if key.startswith(("row.", "blind.", "excerpt.", "cause."))}
    assert [key for key in chinese if key not in of_rows] == page.evaluate(keys, "en")
    assert of_rows >= {f"blind.{x}" for x in BLIND_SPOTS} | {f"excerpt.{x}" for x in KINDS}


def test_empty_views_and_bad_addresses_say_what_to_do(repo, serve, visit):
    viewer = serve(repo)
    page = visit(viewer, "nowhere?until=soon")
    for place, advice in {
        "story": "lore scan",
        "code": "Commit some text files",
        "graph": "lore scan",
        "map": "Commit some text files",
        "decisions": "lore note",
        "code?file=gone.py&line=x": "Choose one from the list",
        "story?commit=abc": "names no commit",
    }.items():
        page.goto(f"{viewer.url}#/{place}")
        expect(page.locator(".notice").last).to_contain_text(advice)


def test_an_uncommitted_edit_in_an_oddly_named_file_is_explained(shop, visit):
    name = "thé 茶/100% #1 & a+b.py"
    shop.repo.commit("Odd name", {name: "import os\n"})
    code = "".join(f"minutes_to_steep_blend_{n} = look_up({n})\n" for n in range(4))
    shop.repo.session("List the steeping times").write(name, f"import os\n{code}")
    page = visit(shop.viewer, "map")
    page.get_by_label(name).click()
    page.locator("[data-line='3']").click()
    page.reload()
    expect(page.locator(".request")).to_contain_text("List the steeping times")
    expect(page.locator(".why")).to_contain_text("Not committed yet")
    expect(page.locator(".gutter")).to_contain_text("List the steeping times")


def test_a_deliberate_line_is_marked_and_a_record_is_cited_and_found(repo, serve, visit):
    build(repo)
    record = "# Settle first\n\nStatus: accepted\n\nCharges in pay.py wait for the flamingo.\n"
    repo.commit("Record it", {"docs/adr/1.md": record})
    page = visit(serve(repo), "code?file=pay.py&line=3")
    expect(page.locator(".on-purpose")).to_contain_text("The user insisted")
    mark, line = page.locator(".washes .deliberate"), page.locator("[data-line='3']")
    assert mark.bounding_box()["y"] == pytest.approx(line.bounding_box()["y"], abs=2)
    page.locator(".why .note-link").click()
    expect(page.locator("[data-line='1']")).to_contain_text("Settle first")
    page.keyboard.press("/")
    page.keyboard.type("flamingo")
    expect(page.locator(".result").first).to_contain_text("Document · accepted")
