"""Code and Graph in a browser, and the ways between them."""

import pytest
from playwright.sync_api import expect

from tests.viewer.conftest import CART, RETRY
from tests.viewer.test_browser import has_url
from tests.viewer.test_story_page import code

pytestmark = pytest.mark.browser


def test_a_click_on_a_file_that_has_changed_lists_it_anew(shop, visit):
    page = visit(shop.viewer, "code?file=src/cart.py")
    expect(page.locator(".headline b")).to_have_text("80%")
    shop.repo.write("src/cart.py", "# one\n# two\n" + CART)
    page.locator("[data-line='1']").click()
    expect(page.locator(".banner")).to_contain_text("changed on the disk")
    expect(page.locator("[data-line='1']")).to_have_text("# one")
    expect(page.locator(".headline b")).to_have_text("67%")
    page.locator("[data-line='3']").click()
    expect(page.locator(".quoted")).to_have_text("class Cart:")


@pytest.mark.parametrize("key", ["Enter", "j", "k"])
def test_after_paging_a_key_chooses_a_line_in_sight(shop, visit, key):
    shop.repo.session("List the prices").write("long.py", code("price", 900)).commit("Long")
    page = visit(shop.viewer, "code?file=long.py&line=1")
    expect(page.locator(".request")).to_be_visible()
    for _ in range(3):
        page.keyboard.press("PageDown")
    page.keyboard.press(key)
    has_url(page, r"line=\d{2,3}$")
    expect(page.locator(".cursor")).to_be_in_viewport()
    expect(page.locator("[data-line='60']")).not_to_be_in_viewport()


def test_the_finder_takes_arrows_and_a_line(shop, visit):
    shop.repo.session("Test it").write("test_long.py", code("check", 700)).commit("Test")
    shop.repo.commit("Long", {"long.py": code("price", 600)})
    page = visit(shop.viewer, "code?file=README.md")
    finder = page.get_by_label("Find a file")
    finder.fill("long.py:500")
    finder.press("Enter")
    expect(page.locator(".quoted")).to_contain_text("price_of_number_499")
    expect(page.locator("[data-line='500']")).to_be_in_viewport()
    finder.fill("long.py")
    expect(page.locator(".files [aria-busy=false] .entry")).to_have_count(2)
    finder.press("ArrowDown")
    finder.press("Enter")
    has_url(page, "file=test_long.py$")
    finder.fill(":300")
    finder.press("Enter")
    expect(page.locator(".quoted")).to_contain_text("check_of_number_299")


@pytest.mark.parametrize("folder", ["", "flat/"])
def test_a_group_opens_to_its_own_files(repo, serve, visit, folder):
    session = repo.session("Write many modules")
    for number in range(100):
        session.write(f"{folder}m{number}.py", code(f"m{number}", 3))
    session.commit("Many")
    page, seen = visit(serve(repo), "graph"), set()
    for files, grouped in ((22, "78"), (60, "18"), (18, None)):
        expect(page.locator(".node.file")).to_have_count(files)
        seen |= {x.get_attribute("aria-label") for x in page.locator(".node.file").all()}
        if grouped:
            expect(page.locator(".node.folder .count")).to_have_text(grouped)
            page.locator(".node.folder rect").click()
    assert len(seen) == 100


def test_from_code_through_graph_to_the_turns_that_wrote_a_file(repo, serve, visit):
    session = repo.session("Add a cart").write("cart.py", CART)
    session.ask("Now retry the charges").write("old.py", RETRY).ask("Thanks, commit").commit("Both")
    repo.git("mv", "old.py", "retry.py")
    repo.commit("Rename")
    page = visit(serve(repo), "code?file=retry.py")
    page.locator("section.file").get_by_role("link", name="Graph").click()
    expect(page.locator(".node.file.focus")).to_have_text("retry.py")
    page.locator(".node.session circle").click()
    expect(page.locator(".node.session.focus")).to_be_visible()
    page.get_by_role("link", name="Open").click()
    expect(page.locator(".turn .message.user .prose")).to_have_text(["Now retry the charges"])
    page.get_by_role("link", name="Whole session").click()
    expect(page.locator(".turn")).to_have_count(3)


@pytest.mark.parametrize("branch", ["main", "side"])
def test_a_file_that_is_gone_opens_as_it_last_was(shop, visit, branch):
    repo = shop.repo
    if branch == "side":
        repo.git("switch", "-qc", "older", shop.first)
    else:
        repo.git("rm", "-q", "src/pay/retry.py")
        repo.commit("Drop it")
    page = visit(shop.viewer, "graph?focus=file:src/pay/retry.py")
    page.get_by_role("link", name="Open").click()
    expect(page.locator(".banner")).to_contain_text(f"as it last was, in {shop.second[:7]}")
    expect(page.locator(".gutter")).to_contain_text("Retry a charge")
    page.locator("[data-line='2']").click()
    expect(page.locator(".request")).to_contain_text("Retry a charge that timed out")
