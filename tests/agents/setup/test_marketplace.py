import json
import shutil
from pathlib import Path

import pytest

from lore_why.agents.guide import skill_files
from lore_why.agents.setup.marketplace import plugin_files

ROOT = Path(__file__).parents[3]
FOLDERS = (".claude-plugin", "plugin")


def test_the_committed_plugin_is_not_stale():
    files = [path for name in FOLDERS for path in (ROOT / name).rglob("*") if path.is_file()]
    committed = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in files}
    assert committed == plugin_files(), "Run `python -m lore_why.agents.setup.marketplace`."


@pytest.mark.agents
def test_claude_code_installs_the_plugin_and_uses_each_part(repo, tmp_path):
    from eval.harness.sandbox import Sandbox
    from eval.harness.script import Call, Mcp, Read

    market = tmp_path / "market"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, market / name)
    repo.commit(files={"cart.py": "total = 0\n", "tax.py": "rate = 19\n"})
    for kind, title, body, file in [
        ("constraint", "Prices are cents", "Floats drift on long invoices.", "cart.py"),
        ("decision", "One tax rate", "We sell in a single country.", "tax.py"),
    ]:
        repo.json("note", "--kind", kind, "--title", title, "--body", body, "--files", file)
    server = "plugin_lore_lore"
    steps = [
        Read("cart.py"),
        Call("Skill", {"skill": "lore:lore-task"}),
        Call("ToolSearch", {"query": f"select:mcp__{server}__lore_get_notes"}),
        Mcp("lore_get_notes", {"file": "tax.py"}, server),
    ]
    with Sandbox("claude-code") as sandbox:
        for words in (
            ["validate", "--strict", str(market)],
            ["validate", "--strict", str(market / "plugin")],
            ["marketplace", "add", str(market)],
            ["install", "lore@lore"],
        ):
            run = sandbox.run(["claude", "plugin", *words], cwd=repo.path)
            assert run.code == 0, run.out + run.err
        allowed = ["--allowedTools", f"Skill,mcp__{server}"]
        run = sandbox.ask("/lore:gca only the cart", steps, cwd=repo.path, options=allowed)
    assert not json.loads(run.out)["is_error"]
    start, read, skill, _, asked = run.requests[:5]
    assert start.mentions("Commit the work of this session. only the cart")
    assert all(start.mentions(f"lore:{Path(path).parent}") for path in skill_files(None))
    assert start.mentions("Prices are cents")
    assert read.mentions("Floats drift on long invoices.")
    assert skill.mentions("resume at the first open step")
    assert not skill.mentions("We sell in a single country.")
    assert asked.mentions("We sell in a single country.")
