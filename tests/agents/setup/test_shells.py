"""The committed hook commands, in each shell that an agent may hand them to."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from lore_why.agents.setup.marketplace import plugin_files

PWSH = shutil.which("pwsh")
WITH_LORE = os.path.dirname(sys.executable)
SHELLS = [
    "sh",
    "bash",
    pytest.param(
        "pwsh",
        marks=[pytest.mark.powershell, pytest.mark.skipif(not PWSH, reason="needs PowerShell")],
    ),
]
# Those whose one command serves every system.
FILES = {
    "claude-code": ".claude/settings.json",
    "gemini-cli": ".gemini/settings.json",
    "qwen-code": ".qwen/settings.json",
    "copilot-cli": ".github/hooks/lore.json",
    "droid": ".factory/hooks.json",
}
EDIT = {"session_id": "s", "tool_name": "Write", "tool_input": {"file_path": "café.py"}}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs sh")


def commands_in(text):
    return sorted(set(map(json.loads, re.findall(r'"command": (".*lore-why .*"),', text))))


def guard_in(text):
    (command,) = (x for x in commands_in(text) if " guard " in x)
    return command


def run(shell, command, folder, stdin="", lore=WITH_LORE):
    options = ["-NoProfile", "-NonInteractive", "-Command"] if shell == "pwsh" else ["-c"]
    done = subprocess.run(
        [shutil.which(shell), *options, command],
        env={**os.environ, "PATH": f"{lore}:/usr/bin:/bin", "POWERSHELL_TELEMETRY_OPTOUT": "1"},
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def wired(repo):
    repo.commit("Start", {"café.py": ""})
    repo.json("note", "--kind", "constraint", "--title", "Prices are cents", "--files", "café.py")
    repo.json("hook", "install", "--agent", "all", "--block")
    return repo


def test_they_use_nothing_that_windows_powershell_lacks(wired):
    texts = [*map(wired.read, FILES.values()), plugin_files()["plugin/hooks/hooks.json"]]
    for text in texts:
        assert len(commands_in(text)) == 5
        assert not re.search(r"\|\||&&|/dev/null", text)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("file", FILES.values())
def test_an_edit_is_blocked_with_lore_and_nothing_is_heard_without(wired, shell, file):
    command, call = guard_in(wired.read(file)), json.dumps(EDIT, ensure_ascii=False)
    assert run(shell, command, wired.path, call, lore="/nowhere") == (0, "", "")
    code, out, err = run(shell, command, wired.path, call)
    assert (code, err) == (0, "")
    assert '"deny"' in out
    assert "Prices are cents" in out


@pytest.mark.parametrize("shell", SHELLS)
def test_a_broken_lore_fails_no_hook(wired, shell, tmp_path):
    (broken := tmp_path / "lore-why").write_text("#!/bin/sh\nexit 2\n")
    broken.chmod(0o755)
    command = guard_in(wired.read(FILES["claude-code"]))
    assert run(shell, command, wired.path, lore=tmp_path) == (0, "", "")


@pytest.mark.parametrize("shell", SHELLS)
def test_as_cursor_hands_over_the_input(wired, shell, monkeypatch):
    """It also runs Claude Code's line, which gets no input that way, and so has to keep quiet."""
    monkeypatch.setenv("CURSOR_VERSION", "3.20.17")
    call = json.dumps({"conversation_id": "c", "hook_event_name": "sessionStart"})
    for file, speaks in ((".claude/settings.json", False), (".cursor/hooks.json", True)):
        (command,) = (x for x in commands_in(wired.read(file)) if " brief " in x)
        if shell == "pwsh":
            line = f"'{call}' | & {{ $input | {command} }}"
        else:
            line = f"{command} <<'CURSOR_HOOK_EOF'\n{call}\nCURSOR_HOOK_EOF"
        code, out, err = run(shell, line, wired.path)
        assert (code, err, "Prices are cents" in out) == (0, "", speaks)
