"""What a release wrote into agents' and git's settings still works, and can be taken out."""

import json
import re
import shlex
import tomllib

import pytest

from tests.released.servers import mcp_client
from tests.released.snapshot import unpack
from tests.released.world import RELEASES, frozen
from tests.support import lore

STORED = {release: frozen(release, "stored") for release in RELEASES}
SETUPS = [(release, name) for release in RELEASES for name in STORED[release]["setups"]]
HOOKS = [(release, name) for release in RELEASES for name in STORED[release]["commit_hooks"]]

READ = {"tool_name": "Read", "tool_input": {"file_path": "shop/cart.py"}}
DECIDED = {"transcript_path": "../said.jsonl"}
# In the order of a session: what the agent sends, and what the model has to be told.
EVENTS = {
    "SessionStart": ({}, "integer cents"),
    "UserPromptSubmit": ({"prompt": "Cache the prices in Redis"}, "Caching in Redis"),
    "PreToolUse": (READ, "Floats lose a cent"),
    "PreCompact": ({}, "integer cents"),
    "Stop": (DECIDED, '"block"'),
    "SessionEnd": (DECIDED, ""),
}


@pytest.fixture
def written(world, release):
    """The text of each file, of every setup, whose name matches a pattern."""
    names = STORED[release]["setups"]
    unpack(world, release, *names)
    files = [file for name in names for file in (world.folder / name).rglob("*") if file.is_file()]
    return lambda *patterns: {x.read_text("utf-8") for x in files if any(map(x.match, patterns))}


def hook_commands(written):
    """Each event's commands, without what only hides their failures."""
    commands = {event: set() for event in EVENTS}
    for text in written(".claude/settings*.json", ".codex/hooks.json"):
        for event, groups in json.loads(text).get("hooks", {}).items():
            commands[event] |= {
                x["command"].partition(" 2>")[0] for y in groups for x in y["hooks"]
            }
    for text in written("lore.js", "lore.ts", "index.ts"):
        [program] = re.findall(r'spawn\("(.*?)"', text)
        for event, words in re.findall(rf"(?m)^  ({'|'.join(EVENTS)}): (\[.*\]),$", text):
            commands[event].add(shlex.join([program, *json.loads(words)]))
    return commands


def test_the_hooks_do_their_jobs(world, clone, written):
    for event, commands in hook_commands(written).items():
        assert commands, event
        for number, command in enumerate(commands):
            fields, words = EVENTS[event]
            call = {"session_id": f"s{number}", "hook_event_name": event, **fields}
            result = world.shell(command, json.dumps(call))
            assert (result.code, result.err) == (0, ""), command
            assert words in result.out, command


def test_the_mcp_servers_answer(world, clone, written):
    claude = [json.loads(x)["mcpServers"] for x in written(".mcp.json", ".claude.json")]
    codex = [tomllib.loads(x).get("mcp_servers", {}) for x in written(".codex/config.toml")]
    servers = [x["lore"] for x in claude + codex if "lore" in x]
    commands = {(x["command"], *x["args"]) for x in servers}
    commands |= {tuple(json.loads(x)["mcp"]["lore"]["command"]) for x in written("opencode.json")}
    assert commands
    for command in commands:
        with mcp_client(world, command) as client:
            assert client.observe({"tool": "lore_get_notes", "with": {}, "says": "cents"})["said"]


def files_in(home):
    """All but git's files and lore's state."""
    files = {x.relative_to(home).as_posix(): x for x in home.rglob("*") if x.is_file()}
    return {
        name: file.read_text("utf-8").replace("/.lore/lore.db*\n", "")
        for name, file in files.items()
        if not re.search(r"\.git(?!/info/exclude)|\.local/state|lore\.db", name)
    }


@pytest.mark.parametrize(("release", "name"), SETUPS)
def test_removal_leaves_what_was_there_before(world, release, name):
    unpack(world, release, name, "before")
    before = files_in(world.folder / "before")
    with world.acting_as(name) as home:
        assert files_in(home) != before
        assert lore("setup", "--remove", *["--global"] * name.endswith("global")).code == 0
    assert files_in(home) == before


@pytest.mark.parametrize(("release", "name"), SETUPS)
def test_an_upgrade_gives_what_a_first_setup_does(world, release, name):
    unpack(world, release, name, "before")
    for person in (name, "before"):
        assert world.take({"run": STORED[release]["setups"][name], "as": person}).code == 0
    assert files_in(world.folder / name) == files_in(world.folder / "before")


@pytest.mark.parametrize(("release", "name"), HOOKS)
def test_the_commit_hook_checks_messages_until_it_is_removed(world, release, name):
    unpack(world, release, name)
    commit = "git commit -q --allow-empty -m Subject -m "
    complete = "'Constraint: Tins are steel\nConfidence: high\nScope-risk: narrow'"
    with world.acting_as(name) as home:
        assert "Confidence" in world.shell(f"! {commit} Body 2>&1").out
        assert world.shell(commit + complete).code == 0
        assert lore("validate", "--uninstall-hook").code == 0
    left = [file.read_bytes() for file in home.glob("shop/.git/hooks/*")]
    assert left == [file.read_bytes() for file in home.glob("hook")]
