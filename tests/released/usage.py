"""Steps, as in tour.py, that make a release write everything that it can store."""

from tests.released.tour import CART, DECIDED, MATE, MODEL, run, shell

AGENTS = ("claude-code", "codex", "opencode", "pi", "openclaw", "other")
SETUPS = [f"{agent}-{scope}" for agent in AGENTS for scope in ("project", "global")]
COMMIT_HOOKS = ["no-hook", "shell-hook", "other-hook"]  # by what was there before
ARCHIVES = ["dev", "codex", "opencode"]  # dev has Claude Code's, and all else that a clone keeps
KEPT = ["origin.git", "backup.zip", *ARCHIVES, "mate", "before", *SETUPS, *COMMIT_HOOKS]

WITHHELD, WITHDRAWN, FORGOTTEN = "4403441b", "f9400a36", "3daf1f7a"
REJECTED = "shop/cart.py:17"
TOLD = {"session_id": "told", "tool_name": "Read", "tool_input": {"file_path": "shop/cart.py"}}
NUDGED = {"session_id": "told", "transcript_path": "../said.jsonl"}

# With every key that is read. The two disagree wherever the user's outranks the repository's.
_USER_SETTINGS = """\
config_version = 1
[transcripts]
folders = ["~/laptop"]
[redact]
patterns = ["acme-[0-9]+"]
[exclude]
paths = ["*.pem"]
sessions = ["00000000-0000-4000-8000-000000000001"]
[guard]
block = false
deny_note_reads = false
[hooks]
nudge = true
[search]
embeddings = false
model_folder = "~/own-model"
[distill]
backend = "openai"
url = "https://models.example.com/v1"
model = "small-model"
api_key_env = "EXAMPLE_API_KEY"
command = "~/model"
"""
_REPOSITORY_SETTINGS = """\
config_version = 1
[redact]
patterns = ["shop-key-[0-9]+"]
[exclude]
paths = ["secrets/"]
sessions = ["00000000-0000-4000-8000-000000000002"]
[guard]
block = true
deny_note_reads = true
[hooks]
nudge = false
"""
_OTHER_TOOLS_NOTES = """{"notes": [
{"id": "kept", "kind": "decision", "title": "Sell loose tea", "validAt": "2025-02-01"},
{"id": "dropped", "kind": "decision", "title": "Sell coffee", "validAt": "2025-02-01"}]}"""


def _write(name, text, **more):
    return shell(
        f"mkdir -p \"$(dirname {name})\"; cat >{name} <<'END'\n{text.rstrip()}\nEND", **more
    )


def _note(kind, title, flags, **more):
    return run(f"note --kind {kind} --title '{title}' {flags} --json", **more)


_SINCE = "--valid-from 2026-01-01"
_DEV = [
    shell(
        """cp -R "$recordings/claude-code/home/." ..
git clone -q --bare "$recordings/claude-code/repo.bundle" "$world/origin.git"
git clone -q "$world/origin.git" ."""
    ),
    shell("mkdir ../laptop"),
    _write("../.config/lore/config.toml", _USER_SETTINGS),
    _write(".lore/config.toml", _REPOSITORY_SETTINGS),
    run("scan --moved-from /old/shop"),
    run("entity create 'Gift Box' -d 'Tins, wrapped. 礼盒' --files shop/tins.py,web/"),
    _note("decision", "Prices are floats", "--files shop/ --valid-from 2025-01-01", name="old"),
    _note(
        "constraint",
        "Prices are integer cents",
        "--body 'Floats lose a cent: see [[$old]].' --supersedes $old --session "
        f"{CART} --message m1 --files 'shop/cart.py::Cart.total_cents,web/**/*.ts' {_SINCE}",
    ),
    _note("constraint", "Boxes: größer #1", f"--anchor 'entity:Gift Box' --source agent {_SINCE}"),
    _note("rejected-approach", "Caching in Redis", f"--files shop/ --private {_SINCE}"),
    _note("decision", "Perhaps sell mugs", "--status draft"),
    _note("decision", "Ship by air", _SINCE, name="air"),
    run("note update $air --status archived --valid-until 2026-02-01"),
    _write(".lore/notes.json", _OTHER_TOOLS_NOTES),
    run("note delete dropped -y"),
    MODEL,
    run(f"distill --backend claude --command ../model --session {CART} -y"),
    run("distill --no-model"),
    run("guide instructions --write"),
    shell(
        "echo 'Tea comes first.' >>.lore/guide.md; echo 'TIN_1KG = 0' >>shop/tins.py; git add -A"
    ),
    run(
        "commit -m 'Add the large tin' --constraint 'Tins are steel' --directive 'Ask the buyer' "
        "--rejected 'glass | it breaks' --confidence high --scope-risk narrow"
    ),
    shell("git push -q origin HEAD"),
    run("export --format git-ai --write"),
    shell("git push -q origin refs/notes/ai"),
    run(f"reject {REJECTED}"),
    run(f"forget {FORGOTTEN} -y"),
    run(f"share withhold {WITHHELD}"),
    run(f"share push --whole {CART} -y"),
    shell('git clone -q "$world/origin.git" .', **MATE),
    run("share pull", **MATE),
    shell("rm .lore/lore.db", **MATE),
    run(f"share withdraw {WITHDRAWN}"),
    shell('git clone -q "$world/origin.git" .', **{"as": "job"}),
    run("ci --push", **{"as": "job"}),
    run("backup $world/backup.zip"),
    run("guard --hook", stdin=TOLD),
    run("guard --hook", stdin="not JSON"),
    _write("../said.jsonl", DECIDED),
    run("hook stop", stdin=NUDGED),
    shell("sleep 3"),  # for the scan that the hook started
    run("ask cents"),  # fills the index's tables for searching
    shell("rm -r ../.claude"),
]


def _archive_of(agent):
    script = (
        f'cp -R "$recordings/{agent}/home/." ..; git clone -q "$recordings/{agent}/repo.bundle" .'
    )
    steps = [shell(script), run("scan"), shell("rm -rf ../.codex ../.local/share .lore")]
    return [{**step, "as": agent} for step in steps]


# Files of the user's own, which `setup --remove` has to give back as they were.
_BEFORE_SETUP = """\
git init -q
for place in . ..; do
  mkdir -p $place/.claude $place/.codex
  echo '{ }' >$place/.claude/settings.json
  echo 'model = "small-model"  # ours' >$place/.codex/config.toml
done
echo 'Our own words.' | tee AGENTS.md CLAUDE.md >GEMINI.md
echo '{"mcpServers": {"ours": {"command": "ours"}}}' | tee ../.claude.json >.mcp.json"""


def _setup(name):
    agent, _, scope = name.rpartition("-")
    flags = "--block --deny-note-reads" + (" --global" if scope == "global" else "")
    if agent == "other":
        flags += " --rules-file ../RULES.md" if scope == "global" else " --rules-file GEMINI.md"
    return run(f"setup --agent {agent} {flags}", **{"as": name})


SETUP_COMMANDS = {name: _setup(name)["run"] for name in SETUPS}
_EARLIER_HOOKS = {
    "no-hook": "",
    "shell-hook": "#!/bin/sh\necho ours >&2",
    "other-hook": "#!/usr/bin/env -S sh -e\necho ours >&2",
}


def _commit_hook(name):
    steps = [shell("git init -q")]
    if script := _EARLIER_HOOKS[name]:
        steps += [_write("../hook", script), shell("install ../hook .git/hooks/commit-msg")]
    return [{**step, "as": name} for step in [*steps, run("validate --install-hook --strict")]]


STEPS = [
    *_DEV,
    *_archive_of("codex"),
    *_archive_of("opencode"),
    *(shell(_BEFORE_SETUP, **{"as": name}) for name in ("before", *SETUPS)),
    *map(_setup, SETUPS),
    *(step for name in COMMIT_HOOKS for step in _commit_hook(name)),
]
