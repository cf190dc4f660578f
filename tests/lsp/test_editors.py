"""Real editors, set up as docs/editors.md says."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from eval.code_server import code_server, install_lore, line_end, open_at, show_hover
from eval.viewer import launched
from tests.agents.hooks.test_deliberate import INSISTED, PAY

pytestmark = pytest.mark.editors
MANUAL = Path(__file__).parents[2] / "docs/editors.md"
IN_NEOVIM = """
local seen = {}
local function await(name, look)
  assert(vim.wait(60000, function() seen[name] = look(); return seen[name] end, 50), name)
end
local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\\n")
end
local function hint_at(line)
  local hint = vim.diagnostic.get(0, { lnum = line - 1, severity = "HINT" })[1]
  return hint and hint.message
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(x) return x.title:find(title) end })
end

vim.cmd.edit("pay.py")
local code = vim.api.nvim_get_current_buf()
await("hint", function() return hint_at(3) end)
vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# unsaved", "# 未保存" })
await("moved hint", function() return hint_at(5) end)
vim.api.nvim_win_set_cursor(0, { 5, 6 })
vim.cmd.normal("K")
await("hover", function()
  local window = vim.b[code].lsp_floating_preview
  return window and text(vim.api.nvim_win_get_buf(window))
end)
for name, title in pairs({ turn = "whole turn", note = "record a note" }) do
  vim.cmd.buffer(code)
  vim.api.nvim_win_set_cursor(0, { 5, 6 })
  act(title)
  await(name, function() return vim.api.nvim_get_current_buf() ~= code and text(0) end)
end
vim.fn.writefile({ vim.json.encode(seen) }, arg[1])
"""


def test_neovim(repo, pay, tmp_path):
    (tmp_path / "init.lua").write_text(re.findall(r"(?s)```lua\n(.*?)```", MANUAL.read_text())[0])
    (tmp_path / "use.lua").write_text(IN_NEOVIM)
    command = ["nvim", "-n", "-u", tmp_path / "init.lua", "-l", tmp_path / "use.lua", "../seen"]
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads((tmp_path / "seen").read_text())
    assert all(INSISTED in seen[name] for name in ("hint", "moved hint", "hover", "turn"))
    assert "**Written by** claude-code" in seen["hover"]
    assert "status: draft" in seen["note"]
    assert "pay.py::charge" in seen["note"]


@pytest.fixture
def page():
    with launched() as browser:
        yield browser.new_page(viewport={"width": 1300, "height": 800})


def act(page, title):
    page.keyboard.press("Control+.")
    page.locator(".action-widget").get_by_text(title).wait_for()
    while title not in page.locator(".action-widget .focused").inner_text():
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def test_vs_code(repo, pay, home, page):
    install_lore(home)
    with code_server(home) as url:
        open_at(page, url, repo.path, pay.file, 3)
        line_end(page, "always wait 7 seconds")
        expect(page.locator(".squiggly-hint")).to_have_count(1, timeout=60_000)
        expect(show_hover(page)).to_contain_text(INSISTED)
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowDown")
        line_end(page, "claude-code: Add a function that charges an order")
        act(page, "record a note")
        page.get_by_text("What was chosen, and why").click()
        page.get_by_text("The point, in one line").wait_for()
        page.keyboard.type("One gateway is enough\n")
        page.locator(".notification-toast", has_text="Recorded decision").wait_for()
        [note] = repo.json("note", "list")["notes"]
        assert (note["title"], note["anchors"]) == ("One gateway is enough", ["pay.py::charge"])
        act(page, "open the whole turn")
        page.locator(".tab.active", has_text="turn-1.txt").wait_for()
        expect(page.locator(".view-lines").first).to_contain_text("edited")


def test_vs_code_makes_nothing_of_hostile_text(repo, home, page):
    hostile = "Pay [it](command:x) ![a](http://127.0.0.1/) http://127.0.0.1 $(zap) ';}"
    repo.session(hostile).write("pay.py", PAY).commit("Charge")
    install_lore(home)
    with code_server(home) as url:
        open_at(page, url, repo.path, repo.path / "pay.py", 2)
        line_end(page, hostile)
        words = show_hover(page).locator(".markdown-hover", has_text="Asked")
        expect(words).to_contain_text(hostile)
        expect(words.locator(".rendered-markdown").locator("a, img, .codicon")).to_have_count(0)


def test_vs_code_says_what_to_do_without_lore(repo, pay, home, page):
    with code_server(home) as url:
        open_at(page, url, repo.path, pay.file, 3)
        page.locator(".notification-toast", has_text="pipx install").wait_for(timeout=90_000)
        install_lore(home)
        page.get_by_role("button", name="Try again").click()
        line_end(page, "always wait 7 seconds")
