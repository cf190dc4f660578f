"""The real server in its own process, and pygls's client."""

from types import SimpleNamespace

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt

from eval.editor import editing
from tests.agents.hooks.test_deliberate import FENCE, INSISTED, PAY
from tests.support import Repo, everything_stored, own_config

pytestmark = pytest.mark.anyio
ASKED = "Add a function that charges an order"
CONSTRAINT = ("note", "--kind", "constraint", "--title")
REFUND = """def refund(order, gateway):
    voucher = gateway.refund(order.card, order.paid_cents)
    ledger.record_refund(order, voucher)
"""


async def test_a_hover_has_the_reason_the_request_and_the_writer_or_nothing(repo, pay):
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        editor.open(by_hand := repo.path / "notes.txt")
        first = await editor.hover(pay.file, 3)
        assert "**On purpose** The user insisted" in first
        assert INSISTED in first
        assert f"**Written by** claude-code, session {pay.session.id[:8]}" in first
        assert f"**Asked** {ASKED}" in await editor.hover(pay.file, 4)
        await editor.hints_of(pay.file)
        assert await editor.hover(pay.file, 3) == first  # now from the blame that was kept
        assert await editor.hover(by_hand, 1) is None
        assert await editor.hover(pay.file, 500) is None
        place = {"uri": pay.file.as_uri(), "line": 3}
        assert await editor.protocol.send_request_async("lore/lineEnd", place) == (
            f"claude-code: {ASKED}"
        )
        assert editor.messages == []


async def test_answers_and_hints_follow_their_lines_through_unsaved_changes(repo, pay):
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        [(line, text)] = await editor.hints_of(pay.file)
        assert (line, text) == (3, f"On purpose: the user insisted. “{INSISTED}”")
        [hint] = editor.hints[pay.file.as_uri()]
        assert hint.severity == types.DiagnosticSeverity.Hint
        typed = "# \f one\r\n# \u2028 two\r\n" + repo.read("pay.py").replace("\n", "\r\n")
        editor.type(pay.file, typed)
        assert await editor.hover(pay.file, 1) is None
        assert INSISTED in await editor.hover(pay.file, 5)
        assert INSISTED not in await editor.hover(pay.file, 3)
        await editor.hints_of(pay.file, lambda hints: hints == [(5, text)])
        editor.type(pay.file, typed.replace("seconds=7", "seconds=1"))
        assert await editor.hover(pay.file, 5) is None
        await editor.hints_of(pay.file, lambda hints: not hints)


async def test_new_sessions_commits_and_notes_need_no_restart(repo, pay):
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        await editor.hints_of(pay.file)
        session = repo.session("Let us refund an order").edit("pay.py", "def c", f"{REFUND}def c")
        assert INSISTED in await editor.hover(pay.file, 3)  # the editor has not reloaded yet
        editor.type(pay.file, repo.read("pay.py"))
        assert "Not committed yet" in await editor.hover(pay.file, 2)
        await editor.hints_of(pay.file, lambda hints: hints[0][0] == 6)
        sha = session.commit("Refund")
        shown = await editor.hover(pay.file, 2)
        assert "Let us refund an order" in shown
        assert sha[:7] in shown
        repo.json(*CONSTRAINT, "Never charge twice", "--files", f"{pay.file}::charge")
        repo.json(*CONSTRAINT, "Amounts are cents", "--files", pay.file)
        assert "Never charge twice" in await editor.hover(pay.file, 5)
        assert "Never charge twice" not in await editor.hover(pay.file, 2)
        hints = await editor.hints_of(pay.file, lambda hints: len(hints) == 3)
        assert hints[:2] == [
            (1, "Constraint: Amounts are cents"),
            (4, "Constraint: Never charge twice"),
        ]
        repo.json("deliberate", f"{pay.file}:6", "--mute")
        await editor.hints_of(pay.file, lambda now: now == hints[:2])


async def test_each_folder_answers_for_itself_and_no_other_clone_is_touched(repo, pay, tmp_path):
    other, library = Repo(tmp_path / "a b é"), Repo(tmp_path / "library")
    for each in (other, library):
        each.session(f"Charge in {each.path.name}").write("pay.py", PAY).commit(each.path.name)
    async with editing(repo.path, other.path) as editor:
        for folder in (repo.path, other.path, library.path):
            editor.open(folder / "pay.py")
        editor.open(tmp_path / "loose.txt", "in no repository")
        assert ASKED in await editor.hover(pay.file, 2)
        assert "Charge in a b é" in await editor.hover(other.path / "pay.py", 2)
        assert await editor.hover(library.path / "pay.py", 2) is None
        assert await editor.hover(tmp_path / "loose.txt", 1) is None
        assert not (library.path / ".lore").exists()
        added = [types.WorkspaceFolder(library.path.as_uri(), "library")]
        editor.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(types.WorkspaceFoldersChangeEvent(added, []))
        )
        assert "Charge in library" in await editor.hover(library.path / "pay.py", 2)


async def test_files_that_lore_may_not_or_cannot_read_are_silent(repo, pay):
    repo.commit("More", {".gitignore": "ignored.py\n", "blob": b"\0\1", "ignored.py": PAY})
    own_config('[exclude]\npaths = ["pay.py"]\n')
    async with editing(repo.path) as editor:
        for name in ("pay.py", "ignored.py", "blob", ".git/config", "new/unsaved.py"):
            editor.open(repo.path / name, PAY)
            assert await editor.hover(repo.path / name, 2) is None
            assert await editor.hints_of(repo.path / name) == []
        assert editor.messages == []


async def test_a_fault_in_the_settings_is_told_once_and_mending_it_is_enough(repo, pay):
    own_config("[exclude\n")
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        assert [await editor.hover(pay.file, line) for line in (2, 3)] == [None, None]
        [message] = editor.messages
        assert "config.toml" in message
        own_config("")
        assert INSISTED in await editor.hover(pay.file, 3)
        await editor.hints_of(pay.file, bool)


async def test_an_opened_turn_is_plain_and_is_erased_with_its_session(repo, pay):
    pay.session.reply("Done. vim: set ft=sh:\n\x1b[31mLocal Variables:\neval: (zebra)\nEnd:")
    repo.json("scan")
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        automatic = types.CodeActionTriggerKind.Automatic
        assert await editor.actions(pay.file, 3, trigger=automatic) == {}
        arguments = (await editor.actions(pay.file, 3))["lore.openTurn"]
        await editor.run("lore.openTurn", arguments)
        [file] = editor.shown
        text = file.read_text("utf-8")
        assert f"User\n  {INSISTED}\n  edited pay.py" in text
        assert "Done. vim : set ft=sh:\n  Local Variables :\n" in text
    assert not file.exists()
    async with editing(repo.path) as editor:
        editor.open(pay.file)
        await editor.run("lore.openTurn", arguments)
        assert repo.lore("forget", pay.session.id, "--yes").code == 0
        assert not file.exists()
        assert await editor.hover(pay.file, 3) is None
        await editor.run("lore.openTurn", arguments)
        assert "No session has the id" in editor.messages[-1]
    assert b"zebra" not in everything_stored(repo)


async def test_a_note_is_recorded_on_the_symbol_around_the_selection(repo, pay):
    async with editing(repo.path) as editor:
        editor.open(pay.file, "# unsaved\n" + repo.read("pay.py"))
        [selection] = (await editor.actions(pay.file, 4, 4))["lore.recordNote"]
        titled = {**selection, "kind": "decision", "title": "Wait for the settlement"}
        note = repo.json("note", "show", await editor.run("lore.recordNote", [titled]))
        assert (note["kind"], note["status"]) == ("decision", "active")
        assert note["anchors"] == ["pay.py::charge"]
        assert note["body"] == f"About:\n\n{FENCE.rstrip()}"
        draft = repo.json("note", "show", await editor.run("lore.recordNote", [selection]))
        assert draft["status"] == "draft"
        assert editor.shown == [repo.path / draft["file"]]
        assert await editor.run("lore.recordNote", [{**titled, "kind": "wish"}]) is None
        assert "wish" in editor.messages[-1]


async def test_transcript_text_is_no_link_image_or_command(repo):
    hostile = "Charge [it](command:x.y) ![a](http://a.example/i) <img src=x> www.a.example \x1b[2J"
    repo.session(hostile).write("pay.py", PAY).commit("See <https://a.example>")
    plain = types.HoverClientCapabilities(content_format=[types.MarkupKind.PlainText])
    simple = types.ClientCapabilities(
        text_document=types.TextDocumentClientCapabilities(hover=plain)
    )
    file, shown = repo.path / "pay.py", SimpleNamespace()
    async with editing(repo.path) as editor, editing(repo.path, capabilities=simple) as other:
        editor.open(file)
        other.open(file)
        shown.markdown, shown.plain = await editor.hover(file, 2), await other.hover(file, 2)
        await other.run("lore.openTurn", (await other.actions(file, 2))["lore.openTurn"])
        assert "turn-1.txt" in other.messages[-1]
    tokens = [
        x for block in MarkdownIt("gfm-like").parse(shown.markdown) for x in block.children or ()
    ]
    assert {x.type for x in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
    assert "Asked: Charge [it](command:x.y)" in shown.plain
    assert "\x1b" not in shown.markdown + shown.plain


async def test_the_project_cannot_supply_a_module_to_the_background_process(repo, pay):
    for name in ("multiprocessing", "pickle", "signal"):
        repo.write(f"{name}.py", "open('ran', 'w')\n")
    async with editing(repo.path, cwd=repo.path) as editor:
        editor.open(pay.file)
        assert await editor.hints_of(pay.file)
    assert not (repo.path / "ran").exists()
