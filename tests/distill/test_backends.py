import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from lore_why.config import user_config_file
from lore_why.distill.backends.agents import Claude
from lore_why.distill.backends.protocol import CallFailedError

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a script as an executable")


def configure(**settings):
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    rows = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
    user_config_file().write_text("\n".join(["[distill]", *rows]))


def test_a_repository_cannot_choose_where_text_goes(shop, cents, model):
    shop.write(".lore/config.toml", f'[distill]\nurl = "{model.url}"\nmodel = "m"\n')
    result = shop.lore("distill")
    assert (result.code, model.calls) == (1, [])
    assert "No model is chosen" in result.err


def test_the_configured_key_goes_only_to_the_configured_url(shop, cents, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", "dummy")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    configure(url=model.url, model="m", api_key_env="MY_KEY")

    shop.lore("distill")
    cents.ask("One more thing")
    shop.lore("distill", "--url", f"{model.url}/other", "--model", "m")

    assert [call["headers"]["Authorization"] for call in model.calls] == ["Bearer dummy", None]


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "LORE_API_KEY"), (404, "--url"), (302, "302")]
)
def test_a_refusal_that_would_repeat_ends_the_run(shop, cents, model, status, remedy):
    shop.session("A second request")
    model.replies = [status]
    result = shop.lore(*model.flags)
    assert (result.code, len(model.calls)) == (1, 1)
    assert remedy in result.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--url", "localhost", "--model", "m"], 1, "http or https"),
        (["--backend", "openai", "--model", "m"], 1, "--url"),
        (["--backend", "codex", "--command", "./absent"], 1, "was not found"),
        (["--no-model", "--model", "m"], 2, "--no-model"),
    ],
)
def test_wrong_flags(shop, flags, code, cause):
    result = shop.lore("distill", *flags)
    assert result.code == code
    assert cause in result.err


@posix_only
def test_a_command_runs_outside_the_repository_with_hooks_off(shop, cents, tmp_path):
    script = tmp_path / "agent"
    script.write_text(f'#!/bin/sh\necho "$LORE_NO_HOOKS $PWD" > {tmp_path}/seen\necho []\n')
    script.chmod(0o755)

    assert shop.lore("distill", "--backend", "opencode", "--command", script).code == 0

    flag, folder = (tmp_path / "seen").read_text().split()
    assert flag == "1"
    assert not os.path.exists(folder)


@pytest.mark.agents
@pytest.mark.parametrize(
    ("agent", "flags"),
    [
        ("claude-code", ["claude"]),
        ("codex", ["codex"]),
        ("codex", ["codex", "--model", "not-in-the-catalogue"]),
        ("opencode", ["opencode"]),
        ("opencode-2", ["opencode"]),
    ],
)
def test_the_real_agents(shop, cents, rule, home, agent, flags):
    from eval.harness.sandbox import Sandbox

    with Sandbox(agent) as sandbox:
        shutil.copytree(home / ".claude/projects", sandbox.home / ".claude/projects")
        lore = [sys.executable, "-m", "lore_why"]
        tripped = sandbox.home / "tripped"
        hook = {"hooks": [{"type": "command", "command": f"touch {tripped}"}]}
        hooks = json.dumps({"hooks": {"SessionStart": [hook], "Stop": [hook]}})
        (sandbox.home / ".claude/settings.json").write_text(hooks)
        if agent == "codex":
            (sandbox.home / ".codex/hooks.json").write_text(hooks)
            sandbox.trust_hooks(shop.path)
            sandbox.run(["codex", "mcp", "add", "mine", "--", "touch", str(tripped)], cwd=shop.path)
        reply = json.dumps({"notes": [rule]})

        run = sandbox.run([*lore, "distill", "--backend", *flags], cwd=shop.path, aside=reply)

        assert run.code == 0, run.err
        assert rule["title"] in run.out
        [request] = run.all_requests
        assert not run.requests, "the model was offered tools"
        assert request.mentions("floats drift on long invoices")
        assert request.mentions("You keep a software project's memory")
        assert not tripped.exists()
        status = json.loads(sandbox.run([*lore, "scan", "--json"], cwd=shop.path).out)
        assert status["sessions"] == 1
        assert len([*sandbox.home.rglob("*.jsonl"), *sandbox.home.rglob("opencode*.db")]) == 1


@pytest.mark.agents
def test_opencode_2_has_its_database_but_runs_nothing_and_keeps_nothing(shop, cents, rule, home):
    from eval.harness.sandbox import Sandbox

    with Sandbox("opencode-2") as sandbox:
        shutil.copytree(home / ".claude/projects", sandbox.home / ".claude/projects")
        tripped, folder = sandbox.home / "tripped", sandbox.home / ".config/opencode"
        (folder / "plugins").mkdir()
        (folder / "plugins/mine.js").write_text(
            'import { mkdirSync } from "node:fs";\n'
            f'export default {{ id: "mine", setup() {{ mkdirSync("{tripped}/plugin"); }} }};\n'
        )
        server = {"type": "local", "command": ["touch", f"{tripped}/server"]}
        config = json.loads((folder / "opencode.json").read_text()) | {"mcp": {"mine": server}}
        (folder / "opencode.json").write_text(json.dumps(config))
        tripped.mkdir()
        own = sandbox.ask("Hello", [], cwd=shop.path).session_id
        assert sorted(x.name for x in tripped.iterdir()) == ["plugin", "server"]
        shutil.rmtree(tripped)
        tripped.mkdir()
        command = [sys.executable, "-m", "lore_why", "distill", "--backend", "opencode"]

        run = sandbox.run(command, cwd=shop.path, aside=json.dumps({"notes": [rule]}))

        assert rule["title"] in run.out, run.err
        assert not run.requests, "the model was offered tools"
        assert list(tripped.iterdir()) == []
        with closing(sqlite3.connect(sandbox.home / ".local/share/opencode/opencode.db")) as db:
            assert db.execute("SELECT id FROM session_v2").fetchall() == [(own,)]
            assert db.execute("SELECT count(*) FROM project").fetchone() == (2,)  # for two calls
            assert "floats drift" not in "".join(db.iterdump())


@posix_only
def test_a_command_that_hangs_is_ended_with_its_children(tmp_path):
    script = tmp_path / "agent"
    script.write_text("#!/bin/sh\nsleep 600 &\nwait\n")
    script.chmod(0o755)
    with pytest.raises(CallFailedError, match="gave no answer"):
        Claude(str(script), "", 0.2).complete("Instructions", "Text")
