import asyncio
import contextlib
import functools
import os
import subprocess
import sys
import threading

import pytest

from lore_why.tui.app import Browser
from lore_why.tui.page import Target

CART = """\
# Written by a person, long before any agent.
CURRENCY = "EUR"
"""
TOTAL = """\
def total_in_cents(prices):
    rounded_prices = [round(price * 100) for price in prices]
    cents_total = sum(rounded_prices)
    return cents_total
"""
REQUEST = "Round each price first, so the invoice matches"
MARKUP = "[b]x[/b] [/] [@click=app.quit]y[/]"


def note(repo, kind, title, *options):
    return repo.json("note", "--kind", kind, "--title", title, *options)["id"]


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"src/cart.py": CART, "src/empty.py": "", "logo.png": b"\0\1"})
    session = repo.session(REQUEST).reply("I will round to whole cents.")
    session.edit("src/cart.py", CART, CART + TOTAL).commit("Sum in cents")
    return repo


@pytest.fixture
def noted(shop):
    floats = note(shop, "rejected-approach", "Floats for money", "--body", "They drift.")
    details = ["--body", f"See [[{floats}]].", "--files", "src/cart.py::total_in_cents"]
    note(shop, "constraint", "Money is integer cents", *details)
    return shop


def piloted(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


async def see(pilot, *keys):
    """Press keys, wait for what they load, and read the screen."""
    for key in (None, *keys):
        await pilot.press(*[key] * bool(key))
        await pilot.pause()
        while not all(worker.is_finished for worker in pilot.app.workers):
            await pilot.pause(0.02)
            await pilot.pause()
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())


async def search(pilot, words):
    await pilot.press("slash", *words)
    return await see(pilot, "enter")


def browse(repo, size=(170, 44), **options):
    return Browser(repo.path, **options).run_test(size=size, notifications=True)


@piloted
async def test_notes_are_listed_opened_and_followed_there_and_back(noted):
    async with browse(noted) as pilot:
        home = await see(pilot)
        assert home.index("Money is integer cents") < home.index("Floats for money")
        assert "They drift." not in await see(pilot, "enter")
        linked = await see(pilot, "enter")
        assert "They drift." in linked
        assert "linked from Money is integer cents" in linked
        assert "See [[" in await see(pilot, "escape")
        code = await see(pilot, "down", "enter")
        assert "▸3 ▌ def total_in_cents" in code
        assert REQUEST in code
        assert "Money is integer cents" in code
        assert await see(pilot, "escape", "escape") == home


@piloted
async def test_a_link_in_the_text_can_be_clicked(noted):
    async with browse(noted) as pilot:
        rows = (await see(pilot)).split("\n")
        y = next(number for number, row in enumerate(rows) if "See [[" in row)
        await pilot.click(offset=(rows[y].index("[[") + 3, y))
        assert "They drift." in await see(pilot)


@piloted
async def test_search_finds_notes_conversations_commits_and_files(noted):
    async with browse(noted) as pilot:
        assert "They drift." in await search(pilot, "drift")
        await see(pilot, "escape")
        assert "I will round to whole cents." in await search(pilot, "invoice")
        assert "Turn 1 of 1" in await see(pilot, "enter")
        await see(pilot, "escape", "escape")
        assert "commit      Sum in cents" in await search(pilot, "sum")
        assert "Nothing found" in await search(pilot, 'zq" OR (')
        await search(pilot, "cart.py:4")
        assert "Why line 4" in await see(pilot, "enter")


@pytest.mark.parametrize("size", [(170, 44), (80, 40)])
@piloted
async def test_each_line_has_its_why_and_leads_to_its_turn(shop, size):
    async with browse(shop, size, start=Target("file", "src/cart.py")) as pilot:
        first = await see(pilot)
        assert "older than every transcript" in first
        assert "4 of 6 lines traced" in first
        assert REQUEST in await see(pilot, "n")
        assert "Why line 6" in await see(pilot, "end")
        assert "Turn 1 of 1" in await see(pilot, "enter")
        assert "Why line 6" in await see(pilot, "escape")
        commit = await see(pilot, "tab", "tab", "down", "enter")
        assert "claude-code, 4 lines" in commit


@pytest.mark.parametrize(
    ("anchor", "expected"),
    [
        ("src/", "2 files"),
        ("src/c*.py", "1 file"),
        ("entity:Cart", "What is bought"),
        ("src/empty.py", "src/empty.py is empty"),
        ("logo.png", "is a binary file"),
        ("gone.py", "no file gone.py"),
        ("src/cart.py::gone", "no longer defines"),
    ],
)
@piloted
async def test_every_kind_of_anchor_leads_somewhere_or_says_why_not(shop, anchor, expected):
    shop.lore("entity", "create", "Cart", "-d", "What is bought")
    note(shop, "decision", "Anchored", "--files", anchor)
    async with browse(shop) as pilot:
        assert expected in await see(pilot, "enter", "enter")


@piloted
async def test_an_anchor_follows_its_file_and_a_note_its_successor(shop):
    old = note(shop, "decision", "Round at the end", "--files", "src/cart.py")
    note(shop, "decision", "Round each line", "--supersedes", old)
    shop.git("mv", "src/cart.py", "src/basket.py")
    shop.commit("Rename")
    async with browse(shop) as pilot:
        assert "replaced by Round each line" in await see(pilot, "down", "enter")
        assert "def total_in_cents" in await see(pilot, "down", "enter")


@piloted
async def test_untrusted_text_stays_text(repo):
    session = repo.session(f"Please total the prices {MARKUP} \x1b[31m\x1b]0;title\x07")
    session.write("[b]cart.py", f"{TOTAL}# {MARKUP} \x1b[2J\n").commit(f"Add {MARKUP}")
    note(repo, "constraint", MARKUP, "--body", MARKUP, "--files", "[b]cart.py")
    async with browse(repo) as pilot:
        screens = [await see(pilot)] + [await see(pilot, "enter") for _ in range(3)]
        screens.append(await search(pilot, "prices [/]"))
    assert "[b]cart.py ─" in screens[2]
    for screen in screens:
        assert MARKUP in screen
        assert "\x1b" not in screen


@piloted
async def test_an_empty_repository_says_what_to_do_and_reloads(repo):
    async with browse(repo) as pilot:
        assert "lore note create" in await see(pilot, "enter", "down")
        note(repo, "decision", "Start small")
        assert "Start small" in await see(pilot, "r")


def test_without_a_terminal_it_names_another_way(repo):
    result = repo.lore("tui")
    assert result.code == 1
    assert "needs a terminal" in result.err


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_the_command_opens_a_line_in_a_real_terminal_and_quits(shop):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "lore_why", "tui", "cart.py:4"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=shop.path / "src", **streams) as process:
        os.close(theirs)
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            shown = b""
            while b"Why line 4" not in shown:
                shown += (chunk := os.read(ours, 65536))
                assert chunk
            os.write(ours, b"q")
            with contextlib.suppress(OSError):  # how Linux ends a pseudo-terminal
                while os.read(ours, 65536):
                    pass
            assert process.wait() == 0
        finally:
            watchdog.cancel()
            process.kill()
            os.close(ours)
