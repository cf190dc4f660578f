import shutil
from pathlib import Path

import pytest

from lore_parsers.discovery import default_locations
from tests.support import RECORDINGS

HOME = Path("/me")
XCODE = "Library/Developer/Xcode/CodingAssistant"


@pytest.mark.parametrize(
    ("agent", "variables", "added"),
    [
        ("claude-code", {"CLAUDE_CONFIG_DIR": "~/work"}, ["/me/work/projects"]),
        ("codex", {"CODEX_HOME": "x"}, ["x"]),
        ("opencode", {"XDG_DATA_HOME": "x"}, ["x/opencode"]),
        ("opencode", {"OPENCODE_DB": "my.db"}, ["/me/.local/share/opencode/my.db"]),
        ("opencode", {"OPENCODE_DB": "/data/my.db"}, ["/data/my.db"]),
        ("opencode", {"OPENCODE_DB": ":memory:"}, []),
    ],
)
def test_a_variable_adds_to_the_usual_places(agent, variables, added):
    usual = set(default_locations(agent, {}, HOME))
    assert set(default_locations(agent, variables, HOME)) == usual | set(map(Path, added))


@pytest.mark.parametrize(
    ("agent", "usual", "folder"),
    [("claude-code", ".claude", "ClaudeAgentConfig"), ("codex", ".codex", "codex")],
)
def test_sessions_run_inside_xcode_are_read(agent, usual, folder, recording, home):
    repo = recording(agent)
    shutil.rmtree(home / usual)
    assert repo.json("scan")["sessions"] == 0
    shutil.copytree(RECORDINGS / agent / "home" / usual, home / XCODE / folder)
    assert repo.json("scan")["sessions"] > 3
