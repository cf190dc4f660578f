import json
import os
import re
import shutil
import tomllib

import pytest

from lore_why.agents.supported.claude_code import AGENT as CLAUDE
from tests.support import lore

ALL = ("setup", "--agent", "all", "--block", "--deny-note-reads", "--rules-file", "GEMINI.md")
THEIR_HOOK = {"hooks": [{"type": "command", "command": "lore scan && make lint"}]}
THEIRS = {
    ".claude/settings.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}, "env": {}}, indent=4),
    ".claude/commands/gca.md": "My own commit command\n",
    ".mcp.json": '{"mcpServers": {}}',
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# Ours\n[mcp_servers.docs]\ncommand = "docs" # fast\n\n[tui]\na = 1',
    ".lore/config.toml": '[protocol]\nversion = "1.0"\n',
    "opencode.jsonc": '{\n\t// Ours\n\t"model": "a/b", // cheap\n}\n',
    "CLAUDE.md": "# Café\n\nBe brief.",
    "AGENTS.md": "",
}
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs links and sh")


def tree(folder):
    paths = (x for x in folder.rglob("*") if not x.match("lore.db*") and ".git" not in x.parts)
    return {x: os.readlink(x) if x.is_symlink() else x.is_dir() or x.read_bytes() for x in paths}


def lay(repo, spell=str.encode):
    for name, text in THEIRS.items():
        repo.write(name, spell(text))


@pytest.mark.parametrize(
    "spell",
    [
        None,
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\ufeff{text}".encode("utf-16-be"),
        lambda text: text.encode("latin-1"),
    ],
)
def test_dry_run_repeat_and_remove(repo, spell):
    if spell:
        lay(repo, spell)
    (repo.path / ".pi").mkdir()
    before, exclude = tree(repo.path), repo.read(".git/info/exclude")

    planned = repo.json(*ALL, "--dry-run")["changes"]
    assert tree(repo.path) == before
    assert repo.json(*ALL)["changes"] == planned
    assert repo.json(*ALL)["changes"] == []
    written = b"".join(x for x in tree(repo.path).values() if isinstance(x, bytes))
    assert os.fsencode(repo.path.parent) not in written
    assert "settings.local.json" not in repo.git("status", "--porcelain", "-uall")

    assert repo.lore("setup", "--remove").code == 0
    assert tree(repo.path) == before
    assert repo.read(".git/info/exclude") == exclude


def test_other_entries_and_comments_stay(repo):
    lay(repo)
    assert repo.json(*ALL)["kept"] == [".claude/commands/gca.md"]

    settings = json.loads(repo.read(".claude/settings.json"))
    assert settings["hooks"]["Stop"] == [THEIR_HOOK, *CLAUDE.hooks()["Stop"]]
    assert settings["permissions"] == {"deny": ["Read(/.lore/notes/**)"]}
    assert set(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == {"docs", "lore"}
    assert "# fast" in repo.read(".codex/config.toml")
    assert "// cheap" in repo.read("opencode.jsonc")
    assert not (repo.path / "opencode.json").exists()
    assert repo.read("CLAUDE.md").startswith(THEIRS["CLAUDE.md"])


def test_removal_keeps_what_was_added_since(repo):
    repo.lore(*ALL)
    settings = json.loads(repo.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    repo.write(".claude/settings.json", json.dumps(settings))
    for name, more in {
        "AGENTS.md": "Use tabs.\n",
        ".codex/config.toml": "# Ours\n[tui]\na = 1\n",
        ".claude/skills/lore/SKILL.md": "Mine\n",
    }.items():
        repo.write(name, repo.read(name) + more)

    repo.lore("setup", "--remove")

    assert json.loads(repo.read(".claude/settings.json")) == {"hooks": {"Stop": [THEIR_HOOK]}}
    assert repo.read("AGENTS.md") == "Use tabs.\n"
    assert repo.read(".codex/config.toml") == "# Ours\n[tui]\na = 1\n"
    assert repo.read(".claude/skills/lore/SKILL.md").endswith("Mine\n")


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { command = "docs" } }\nmodel = "x"\n',
        'mcp_servers.docs.command = "docs"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\n[mcp_servers.b]\ncommand = "b"\n',
        "[mcp_servers]\n",
    ],
)
def test_layouts_of_toml(repo, text):
    repo.write(".codex/config.toml", text)
    repo.json("setup", "--agent", "codex")
    config = tomllib.loads(repo.read(".codex/config.toml"))
    assert config["mcp_servers"].pop("lore") == {"command": "lore-why", "args": ["mcp"]}
    assert config == tomllib.loads(text)
    repo.json("setup", "--remove")
    assert repo.read(".codex/config.toml") == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": []}'),
        (".codex/hooks.json", '{"hooks": {"Stop": "x"}}'),
        (".codex/config.toml", "[broken"),
        ("opencode.json", "[]"),
        ("AGENTS.md", "<!-- lore-why:begin -->\nMine\n"),
    ],
)
def test_one_bad_file_stops_every_change(repo, name, text):
    repo.write(name, text)
    before = tree(repo.path)
    result = repo.lore(*ALL)
    assert result.code == 1
    assert result.err.startswith(f"lore: Cannot read {name} (")
    assert tree(repo.path) == before


@needs_posix
def test_links_stay_links(repo, home):
    repo.write("AGENTS.md", "Ours\n")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (home / "mcp.json").write_text("{}")
    (home / "mcp.json").chmod(0o600)
    (repo.path / ".mcp.json").symlink_to(home / "mcp.json")
    before = tree(repo.path)

    repo.json(*ALL)
    assert (repo.path / "CLAUDE.md").is_symlink()
    assert repo.read("AGENTS.md").count("lore-why:begin") == 1
    assert "lore-why" in (home / "mcp.json").read_text()
    assert (home / "mcp.json").stat().st_mode & 0o777 == 0o600
    repo.json("setup", "--remove")
    assert (tree(repo.path), (home / "mcp.json").read_text()) == (before, "{}")

    repo.commit()
    assert "committed link" in repo.lore(*ALL).err


def test_a_new_file_does_not_hide_the_projects_instructions(repo):
    repo.write("AGENTS.md", "Ours\n")
    repo.lore("init")
    assert "\n@AGENTS.md\n" in repo.read("CLAUDE.md")


def test_init_and_hook_install_do_their_parts_alone(repo):
    def changed(*command):
        return {change["path"] for change in repo.json(*command)["changes"]}

    guidance = {"CLAUDE.md", "AGENTS.md", ".claude/rules/lore.md"}
    assert changed("init") == guidance
    assert changed("hook", "install", "--agent", "codex") == {".codex/hooks.json"}
    assert changed("hook", "uninstall") == {".codex/hooks.json"}
    assert changed("init", "--remove") == guidance


def test_removing_one_agent_leaves_what_another_shares(repo):
    repo.lore("setup", "--agent", "codex,opencode")
    repo.lore("setup", "--remove", "--agent", "codex")
    assert not (repo.path / ".codex").exists()
    assert (repo.path / ".agents/skills/lore/SKILL.md").exists()


def test_an_older_hook_is_replaced(repo):
    old = {"hooks": [{"type": "command", "command": "lore-why old 2>/dev/null || true"}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [old], "Gone": [old]}}))
    repo.lore("hook", "install")
    assert json.loads(repo.read(".claude/settings.json")) == {"hooks": CLAUDE.hooks()}


def test_global_setup_needs_no_repository_and_finds_the_agents(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    (home / "codex").mkdir()
    before = tree(home)

    result = lore("setup", "--global")
    assert "trust" in result.out
    assert "not on PATH" in result.out
    assert (home / "codex/hooks.json").exists()
    assert not (home / ".claude").exists()
    lore("setup", "--global", "--remove")
    assert tree(home) == before


@pytest.mark.parametrize(
    ("name", "heard", "unheard"),
    [
        (".claude/settings.json", "PowerShell mcp__fs__edit_file", "TodoWrite mcp__gh__get_issue"),
        (".codex/hooks.json", "mcp__serena__replace_symbol_body", "mcp__lore__lore_why"),
        (".gemini/settings.json", "replace mcp_serena_replace_content", "mcp_gh_get_issue"),
        (".qwen/settings.json", "edit mcp__fs__write_file", "glob mcp__gh__get_issue"),
        (".github/hooks/lore.json", "Edit serena-insert_after_symbol", "Agent lore-lore_why"),
        (".factory/hooks.json", "Execute fs___write_file", "TodoWrite lore___lore_why"),
        (".cursor/hooks.json", "Shell MCP:create_text_file", "Task MCP:lore_why"),
    ],
)
def test_guard_starts_for_file_tools_alone(repo, name, heard, unheard):
    repo.json("hook", "install", "--agent", "all")
    events = json.loads(repo.read(name))
    entries = (entry for entries in events.get("hooks", events).values() for entry in entries)
    matcher = "|".join(x["matcher"] for x in entries if " guard " in json.dumps(x))
    tools = f"{heard} {unheard}".split()
    assert [tool for tool in tools if re.fullmatch(matcher, tool)] == heard.split()


def test_a_version_stays_while_other_hooks_need_it(repo):
    repo.json("setup", "--agent", "cursor")
    settings = json.loads(repo.read(".cursor/hooks.json"))
    settings["hooks"]["stop"].append(theirs := {"command": "lore-why hook stop"})
    repo.write(".cursor/hooks.json", json.dumps(settings))
    repo.json("setup", "--remove")
    assert json.loads(repo.read(".cursor/hooks.json")) == {
        "version": 1,
        "hooks": {"stop": [theirs]},
    }


def test_droids_hooks_join_those_that_a_new_file_would_hide(repo):
    repo.write(".factory/settings.json", json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}))
    repo.json("hook", "install", "--agent", "droid")
    assert not (repo.path / ".factory/hooks.json").exists()
    assert len(json.loads(repo.read(".factory/settings.json"))["hooks"]["Stop"]) == 2


@needs_posix
def test_gemini_md_as_a_link(repo):
    repo.write("CLAUDE.md", "Ours\n")
    (repo.path / "GEMINI.md").symlink_to("CLAUDE.md")
    repo.json("setup", "--agent", "gemini,claude")
    assert repo.json("setup", "--agent", "gemini")["changes"] == []


def test_a_github_folder_is_no_sign_of_copilot(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    repo.write(".github/workflows/test.yml", "")
    assert "copilot-cli" not in repo.json("setup", "--dry-run")["agents"]
    repo.write(".github/copilot-instructions.md", "")
    assert "copilot-cli" in repo.json("setup", "--dry-run")["agents"]


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("QWEN_HOME", "settings.json"),
        ("COPILOT_HOME", "hooks/lore.json"),
        ("FACTORY_HOME_OVERRIDE", ".factory/hooks.json"),
    ],
)
def test_a_moved_home(home, monkeypatch, variable, file):
    monkeypatch.setenv(variable, str(home / "moved"))
    assert lore("setup", "--global", "--agent", "all").code == 0
    assert "lore-why guard" in (home / "moved" / file).read_text()
    assert lore("setup", "--global", "--remove").code == 0
    assert not (home / "moved").exists()
