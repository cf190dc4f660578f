"""Decisions in a browser."""

import pytest
from playwright.sync_api import expect

from lore_why.text import iso_time
from tests.support import PRIVATE_NOTE

pytestmark = pytest.mark.browser
DECISION = ("note", "--kind", "decision", "--title")


def test_stepping_back_stops_where_a_superseded_note_held(shop, visit):
    start = shop.repo.clock.now + 200 * 86_400
    old = shop.repo.json(*DECISION, "Flat rate", "--valid-from", iso_time(start))
    later = ("--valid-from", iso_time(start + 5), "--supersedes", old["id"])
    shop.repo.json(*DECISION, "Free shipping", *later)
    page = visit(shop.viewer, f"decisions?note={old['id']}")
    expect(page.locator(".note.superseded .note-link").first).to_have_text("Free shipping")
    expect(page.locator(".timeline")).to_be_visible()
    page.keyboard.press(",")
    expect(page.locator(".note-card")).to_have_class(["note-card active chosen"])
    expect(page.locator(".note.active")).not_to_contain_text("Superseded")
    expect(page.locator(".note-card")).not_to_contain_text("Superseded")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".note-card")).to_have_count(0)
    expect(page.locator(".panel")).to_contain_text("not there yet")
    page.keyboard.press(".")
    expect(page.locator(".note.active h1")).to_have_text("Flat rate")


def test_a_superseded_title_finds_the_note_and_its_successor(shop, notes, visit):
    page = visit(shop.viewer, "story?q=flat+rate")
    expect(page.locator(".result b")).to_have_text([note["title"] for note in notes])
    expect(page.locator(".result").first).to_contain_text("Superseded")


def test_a_broken_note_is_reported_and_an_empty_filter_is_not_an_empty_project(shop, notes, visit):
    text = "---\nkind: decision\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> side\n---\n"
    shop.repo.write(".lore/notes/clash.md", text)
    page = visit(shop.viewer, "decisions?kind=constraint")
    expect(page.get_by_role("alert")).to_contain_text(".lore/notes/clash.md:3")
    expect(page.locator(".note-list")).to_contain_text("None of this kind")


def test_the_start_of_a_session_id_names_the_session_everywhere(shop, visit):
    repo = shop.repo
    note = repo.json("note", *PRIVATE_NOTE, "Cents", "--session", shop.cart.id[:8])  # before a scan
    page = visit(shop.viewer, "story")
    expect(page.locator("article.chapter")).to_have_count(2)
    page.goto(f"{shop.viewer.url}#/decisions?note={note['id']}")
    page.get_by_role("link", name="Whole session").click()
    expect(page.locator(".reading")).to_contain_text("Add a cart that counts in cents")
    assert repo.json(*DECISION, "Tea", "--session", shop.cart.id[:8])["session_id"] == shop.cart.id
    assert repo.json("forget", shop.cart.id, "--yes")["notes"] == [note["id"]]
