"""Story and search in a browser: what is opened is what `lore show` has, and is in sight."""

import pytest
from playwright.sync_api import expect

from tests.viewer.conftest import CART, RETRY

pytestmark = pytest.mark.browser
DAY = 86_400
FILLER = "".join(f"Paragraph {n} has nothing to do with it, and goes on.\n\n" for n in range(60))


def code(name, lines):
    return "".join(f"{name}_of_number_{n} = work_out({n})\n" for n in range(lines))


def test_a_commit_leads_with_its_request_and_not_with_go_ahead(repo, serve, visit):
    session = repo.session("Tidy the stylesheet of the blog").reply("Done.")
    session.ask("Charges time out at the gateway. How would you retry them safely?")
    session.reply("I would retry with one idempotency key. Shall I?").ask("go ahead")
    sha = session.write("retry.py", RETRY).commit("Retry")
    [request] = repo.json("show", sha)["requests"]
    assert "Charges time out" in request["prompt"]
    page = visit(serve(repo), f"story?commit={sha}")
    expect(page.locator(".panel > :first-child")).to_contain_text(request["prompt"])
    page.locator(".request button").click()
    expect(page.locator(".source-turn.chosen")).to_contain_text("go ahead")


def test_a_few_late_lines_do_not_move_a_session(repo, serve, visit):
    early = repo.session("Add a cart").write("cart.py", CART + code("price", 30))
    early.commit("Add the cart")
    idle = repo.session("Add retries").write("retry.py", RETRY)
    repo.clock.tick(6 * DAY)
    early.ask("Add the fee").write("fee.py", code("fee", 3))
    repo.commit("Later")
    page = visit(serve(repo), "story", timezone_id="UTC")
    expect(page.locator(".day > h2")).to_have_text(["Jan 1, 2026"])
    card = page.locator(f".chapter:has([href*='{early.id}'])")
    expect(card.locator(".commit-link time")).to_have_text(["Jan 7, 2026", "Jan 1, 2026"])
    expect(page.locator(f".chapter:has([href*='{idle.id}']) time")).to_have_text("Jan 7, 2026")


def test_a_copied_address_opens_at_the_chosen_turn_and_its_lines(repo, serve, visit):
    session = repo.session()
    for name in "abcdef":
        session.ask(f"Write the module {name} for the shop").reply(FILLER[:1200])
        session.write(f"{name}.py", code(name, 200)).reply(FILLER[:1200])
    sha, viewer = session.commit("All"), serve(repo)
    page = visit(viewer, f"story?commit={sha}")
    page.locator(".request", has_text="module e").locator("button").click()
    for tab in (page, visit(viewer, page.url.partition("#/")[2])):
        expect(tab.locator(".row.chosen").first).to_contain_text("e_of_number_0")
        tab.wait_for_load_state("networkidle")
        expect(tab.locator(".row.chosen").first).to_be_in_viewport()
        expect(tab.locator(".source-turn.chosen").get_by_text("module e")).to_be_in_viewport()


@pytest.mark.parametrize("kind", ["Conversation", "Commit", "Note", "Document"])
def test_a_search_hit_opens_at_its_passage(repo, serve, visit, kind):
    passage = "The **flamingo** waits in `pond_7` until the gateway has settled."
    text = f"{FILLER}{passage}\n\n{FILLER}"
    texts = {name: text if name == kind else "Plain." for name in ("Conversation", "Commit")}
    repo.session("Look into charges").reply(FILLER).write("a.py", RETRY).reply(
        texts["Conversation"]
    )
    if kind == "Note":
        repo.json("note", "--kind", "decision", "--title", "Waiting", "--body", text)
    files = {"docs/adr/1.md": f"# Waiting\n\n{text}"} if kind == "Document" else {}
    repo.commit(f"Charge\n\n{texts['Commit']}", files)
    page = visit(serve(repo), "story?q=flamingo")
    page.locator(".result", has_text=kind).click()
    if kind == "Document":
        expect(page.locator(".quoted")).to_contain_text("flamingo")
    found = page.locator("[data-line]" if kind == "Document" else "mark.found", has_text="flamingo")
    expect(found).to_be_in_viewport()


def test_a_merge_is_not_said_to_lack_a_conversation(shop, visit):
    repo = shop.repo
    repo.git("switch", "-qc", "side", shop.first)
    repo.commit("Side", {"side.txt": "side\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "side")
    sha = repo.commit("Merge", {"side.txt": "side\nadded while merging\n"})
    page = visit(shop.viewer, "code?file=side.txt&line=2")
    expect(page.locator(".unexplained p")).to_have_text(repo.json("why", "side.txt:2")["reason"])
    page.locator(".why .commit-link", has_text=sha[:7]).click()
    expect(page.locator(".panel")).to_contain_text("This is a merge")


def test_after_paging_j_begins_with_what_is_in_sight(repo, serve, visit):
    for number in range(15):
        repo.session(f"Write module {number}").write(f"{number}.py", code(f"m{number}", 4))
        repo.commit(f"Add {number}")
    page = visit(serve(repo), "story")
    expect(page.locator("article.chapter")).to_have_count(15)
    page.keyboard.press("PageDown")
    page.keyboard.press("j")
    expect(page.locator("a:focus")).to_be_in_viewport()
    expect(page.locator("article.chapter").first).not_to_be_in_viewport()
