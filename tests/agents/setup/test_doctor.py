import json
import os
import shutil
import sys
import sysconfig

import pytest

from lore_why.agents.configs.parts import WholeFile
from lore_why.agents.hooks import failures


@pytest.fixture
def checks(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    repo.commit("Start", {"cart.py": ""})

    def run():
        result = repo.lore("doctor", "--json")
        found = json.loads(result.out)
        assert result.code == int(not found["ok"])
        return "\n".join(f"{x['state']} {x['name']}: {x['message']}" for x in found["checks"])

    return run


def test_a_working_chain(repo, checks, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    repo.lore("note", "--kind", "constraint", "--title", "Cents", "--files", "cart.py")
    repo.lore("setup", "--agent", "claude")
    repo.lore("scan")
    found = checks()
    assert "ok claude-code: In this project: hooks, mcp, skills, guidance." in found
    assert "ok guard: It delivers the constraints on cart.py." in found
    assert "ok mcp: The server starts" in found
    assert "problem" not in found


def test_each_broken_link_is_named(repo, checks):
    repo.lore("setup", "--agent", "claude,codex")
    (repo.path / ".mcp.json").unlink()
    repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    repo.write("opencode.json", "{")
    (repo.path / ".opencode").mkdir()
    repo.write(".lore/notes/bad.md", "---\nkind: [\n---\n")
    failures.record("guard", str(repo.path), ValueError("Oops"))

    found = checks()
    assert "warning claude-code: Missing or out of date: mcp;" in found
    assert "problem claude-code: disableAllHooks" in found
    assert "warning codex: Not trusted yet" in found
    assert "problem opencode: Cannot read opencode.json" in found
    assert "No agent is shown .lore/notes/bad.md" in found
    assert "problem program: lore-why is not on PATH" in found
    assert "ValueError: Oops" in repo.lore("doctor").out


def test_comments_that_make_an_agent_ignore_its_file_are_kept_and_reported(repo, checks):
    repo.write(".codex/hooks.json", "{\n  // Ours\n}\n")
    assert (
        "Remove the comments from .codex/hooks.json" in repo.lore("setup", "--agent", "codex").out
    )
    assert "// Ours" in repo.read(".codex/hooks.json")
    assert "problem codex: Remove the comments" in checks()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(("version", "fails"), [("1.19.5", False), ("opencode v2.2.5", True)])
def test_an_earlier_plugin_cannot_load_in_opencode_2(
    repo, checks, tmp_path, monkeypatch, version, fails
):
    (tmp_path / "opencode").write_text(f"#!/bin/sh\necho {version}\n")
    (tmp_path / "opencode").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    repo.lore("setup", "--agent", "opencode")
    path = repo.path / ".opencode/plugins/lore.js"
    path.write_text(WholeFile("hooks", path, "export const Lore = async () => ({});\n").add(""))

    assert ("problem opencode: OpenCode 2 cannot load .opencode" in checks()) == fails
    repo.lore("setup", "--agent", "opencode")
    assert "ok opencode: In this project: hooks" in checks()
    assert "problem opencode" not in checks()


def test_a_command_that_windows_cannot_run_is_named_and_replaced(repo, checks):
    old = {"hooks": [{"type": "command", "command": "lore-why hook stop 2>/dev/null || true"}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [old]}}))
    assert "do not parse in Windows PowerShell" in checks()
    repo.lore("setup", "--agent", "claude")
    assert "warning claude-code" not in checks()
    assert "||" not in repo.read(".claude/settings.json")
