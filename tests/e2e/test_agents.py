"""The real agents, after `lore setup`, against a scripted model."""

import json
import sys

import pytest

from eval.harness.script import Batch, Call, Edit, Mcp, Read, Say, Shell, Write

pytestmark = pytest.mark.agents

OLD = "    return sum(prices)"
NEW = "    amounts = [price for price in prices if price > 0]\n"
NEW += "    discount = loyalty_discount(len(amounts))\n"
NEW += "    return sum(amounts) - discount"
EDIT = Edit("src/cart.py", OLD, NEW)
BRIEF = "lore, this project's memory"


def only(*agents):
    return pytest.mark.parametrize("project", agents, indirect=True)


def test_brief_constraint_mcp_and_why(project):
    if project.sandbox.agent == "codex":  # as docs/agents.md advises for a busy machine
        project.repo.write(".codex/config.toml", "mcp_optional_startup_grace_ms = 10000\n")
    project.set_up()
    decision = ["--kind", "decision", "--title", "Ship by sea", "--body", "Air freight spoils tea"]
    project.lore("note", *decision)
    claude = project.sandbox.agent == "claude-code"
    load = [Call("ToolSearch", {"query": "select:mcp__lore__lore_ask"})] if claude else []
    if project.sandbox.release == "opencode-2":  # it does not wait for MCP servers to start
        load = [Shell("sleep 15")]
    recall = Mcp("lore_ask", {"question": "ship by sea"})
    prompt = "Give loyal customers a discount on their basket"

    run = project.ask(prompt, [Read("src/cart.py"), EDIT, *load, recall, Say("Done.")])

    first, before_edit, last = run.requests[0], run.requests[1], run.requests[-1]
    assert first.text.count(BRIEF) == 1
    assert first.mentions(project.title)
    assert first.mentions("This project keeps its memory in lore")
    assert first.mentions("lore-onboard")
    assert not first.mentions(project.reason)
    assert before_edit.mentions(project.reason)
    assert run.requests[-2].text.count(project.reason) == 1
    assert not run.requests[-2].mentions("Air freight")
    assert last.mentions("Air freight spoils tea")

    project.wait_for_scan()
    (best, *_) = json.loads(project.lore("why", "src/cart.py:3", "--json"))["attributions"]
    assert (best["session_id"], best["agent"]) == (run.session_id, project.sandbox.agent)
    assert best["prompt"] == prompt
    diagnosis = json.loads(project.lore("doctor", "--json"))
    assert [x for x in diagnosis["checks"] if x["state"] != "ok" and x["name"] != "index"] == []


def test_blocking_mode_stops_one_edit(project):
    project.set_up("--block")
    project.lore("note", "--kind", "constraint", "--title", "No new modules", "--files", "lib/")
    write = Write("lib/tax.py", "RATE = 19\n")

    run = project.ask("Add tax", [write, Shell("test -e lib || echo ABSENT$((1+1))"), write])

    assert run.requests[1].mentions("lore stopped this edit")
    assert run.requests[2].mentions("ABSENT2")
    assert project.repo.read("lib/tax.py") == "RATE = 19\n"


def test_blocking_mode_stops_a_whole_batch(project):
    project.set_up("--block")
    project.lore("note", "--kind", "constraint", "--title", "No new modules", "--files", "lib/")
    batch = Batch([Write(f"lib/{name}.py", "RATE = 19\n") for name in ("a", "b", "c")])

    project.ask("Add tax", [batch, Write("lib/adapted.py", "RATE = 19\n")])

    assert [path.name for path in project.repo.path.glob("lib/*")] == ["adapted.py"]


def test_reminder_and_denied_read(project):
    project.set_up("--deny-note-reads")
    rejected = ["--title", "Cache prices in Redis", "--body", "It served stale prices"]
    project.lore("note", "--kind", "rejected-approach", *rejected)
    (note,) = project.repo.path.glob(".lore/notes/totals*")

    run = project.ask("Could Redis speed this up?", [Read(f".lore/notes/{note.name}")])

    assert run.requests[0].mentions("It served stale prices")
    assert not run.requests[1].mentions(project.reason)


def test_constraints_cross_a_compaction(project):
    project.set_up()
    agent = project.sandbox.agent
    full = {"claude-code": 100, "codex": 250_000, "opencode": 195_000}[agent]
    first = project.ask("Look at the cart", [Read("src/cart.py"), Say("Seen.", full)])
    if agent == "claude-code":
        first = project.ask("/compact", [Say("Summary.")], resume=first.session_id)

    is_late = project.sandbox.release in ("codex", "opencode-2")  # as the next turn starts
    summary = [Say("## Objective\nA summary.")] * is_late
    run = project.ask("Go on", [*summary, *[Read("src/cart.py")] * 2], resume=first.session_id)

    if agent != "codex":
        asked = (run if is_late else first).all_requests
        assert any(x.mentions("Keep these constraints") for x in asked)
    after = run.requests[len(summary)]
    assert after.mentions(project.title)
    assert not after.mentions(project.reason)
    assert run.requests[-1].text.count(project.reason) == 1


@only("claude-code", "codex")
def test_one_nudge(project):
    project.set_up()
    first = project.ask("We decided to keep SQLite, since the shop runs on one machine.", [])
    second = project.ask("We decided to drop the mobile site.", [], resume=first.session_id)

    assert [x.mentions("seems to have settled") for x in first.requests] == [False, True]
    assert len(second.requests) == 1


@only("pi")
def test_pi(project):
    project.set_up("--block")
    project.lore("note", "--kind", "constraint", "--title", "Keep it short", "--files", "README.md")
    project.lore("note", "--kind", "rejected-approach", "--title", "Redis", "--body", "Went stale")
    project.lore("note", "--kind", "decision", "--title", "Ship by sea", "--body", "Air spoils tea")
    writes = Batch([Write("README.md", "Long\n"), Write("README.md", "Longer\n")])
    recall = Mcp("lore_ask", {"question": "ship by sea"})

    run = project.ask("Try Redis", [Read("src/cart.py"), writes, recall])

    for words in (BRIEF, "Went stale", "lore-onboard", "This project keeps its memory in lore"):
        assert run.requests[0].mentions(words)
    assert run.requests[1].mentions(project.reason)
    assert run.requests[2].mentions("lore stopped this edit")
    assert project.repo.read("README.md") == "A shop.\n"
    assert [x.mentions("Air spoils tea") for x in run.requests[2:]] == [False, True]


FILE_SERVER = """
from pathlib import Path
from mcp.server.mcpserver import MCPServer

def write_file(path: str, content: str) -> int:
    return Path(path).write_text(content)

server = MCPServer("fs")
server.add_tool(write_file)
server.run()
"""


@only("opencode-2", "pi")
def test_the_model_hears_of_each_edit_that_its_script_makes(project):
    project.set_up()
    note = ["--kind", "constraint", "--title", "Keep it short", "--body", "It is printed on boxes"]
    project.lore("note", *note, "--files", "README.md")
    if project.sandbox.agent == "pi":
        runner, tool, options = "codemode", "write", ["--tools", "+codemode"]
    else:
        runner, tool, options = "execute", "fs.write_file", []
        settings = json.loads(project.repo.read("opencode.json"))
        settings["mcp"]["fs"] = {"type": "local", "command": [sys.executable, "-c", FILE_SERVER]}
        project.repo.write("opencode.json", json.dumps(settings))
    files = (project.repo.path / name for name in ("src/cart.py", "README.md"))
    calls = (json.dumps({"path": str(file), "content": "New"}) for file in files)
    code = "".join(f"await tools.{tool}({call});" for call in calls)
    starting = Shell("sleep 10")  # OpenCode 2 does not wait for its servers

    run = project.ask("Go", [starting, Call(runner, {"code": code})], options=options)

    assert project.repo.read("README.md") == "New"
    for words in (project.reason, "It is printed on boxes"):
        assert [request.mentions(words) for request in run.requests] == [False, False, True]


@only("codex")
def test_codex_command_in_another_folder(project):
    project.set_up()
    arguments = json.dumps({"cmd": "cat cart.py", "workdir": str(project.repo.path / "src")})
    run = project.ask(
        "Look", [Call("exec", f"text((await tools.exec_command({arguments})).output)")]
    )
    assert run.requests[1].mentions("sum(prices)")
    assert run.requests[1].mentions(project.reason)


def test_session_in_a_subfolder(project):
    project.set_up()
    run = project.ask("Look", [Read("cart.py")], folder="src")
    assert run.requests[0].mentions(BRIEF)
    assert run.requests[1].mentions(project.reason)


def test_global_setup(project):
    project.set_up("--global")
    run = project.ask("Look", [Read("src/cart.py")])
    assert run.requests[0].mentions(BRIEF)
    assert run.requests[0].mentions("This project keeps its memory in lore")
    assert run.requests[1].mentions(project.reason)
    assert project.repo.git("status", "--porcelain") == "?? .lore/"


def test_teammate_without_lore(project):
    project.set_up()
    project.leave_lore_out()

    run = project.ask("Discount", [Read("src/cart.py"), EDIT, Write("big.txt", "line\n" * 40_000)])

    assert NEW in project.repo.read("src/cart.py")
    assert (project.repo.path / "big.txt").exists()
    assert not run.requests[-1].mentions(BRIEF)
    transcripts = project.sandbox.home.glob(".claude/projects/*/*.jsonl")
    seen = run.out + run.err + run.requests[-1].text + "".join(x.read_text() for x in transcripts)
    assert "lore-why: command not found" not in seen
    assert "hook_non_blocking_error" not in seen
