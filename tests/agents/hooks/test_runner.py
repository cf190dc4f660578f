import json
import subprocess
import sys

import pytest

from lore_why.agents.hooks import failures

HOOKS = ["guard --hook", "remind --hook", "brief --format hook-json", "hook stop", "hook compact"]
READ = {"tool_name": "Read", "tool_input": {"file_path": "cart.py"}}


@pytest.mark.parametrize("hook", HOOKS)
def test_bad_flags_and_input_are_logged_and_exit_0(agent, hook, tmp_path):
    nowhere = f"{hook} --repo {tmp_path / 'missing'}"
    odd = {"cwd": "\0", "session_id": 7, "tool_input": [1], "prompt": {}, "transcript_path": []}
    for stdin in (b"", b"\xff\x00 not json", b"[1]", json.dumps(odd).encode()):
        assert agent.raw(nowhere, stdin) == ""
    assert agent.raw(f"{nowhere} --bogus --file", b"{}") == ""
    assert "Ignored the unknown flag --bogus." in agent.failures()
    assert "The hook's input is not a JSON object." in agent.failures()


def test_wrong_usage_of_guard_does_not_block(repo):
    result = repo.lore("guard", "--hok")
    assert result.code == 0
    assert "--hok" in result.err


@pytest.mark.parametrize(("sent", "speaks"), [(json.dumps(READ), True), ('{"tool', False)])
def test_stdin_that_never_closes(agent, sent, speaks):
    agent.note("Prices are cents")
    pipe, command = subprocess.PIPE, [*agent.command, "guard", "--hook"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=agent.repo.path) as hook:
        hook.stdin.write(sent.encode())
        hook.stdin.flush()
        assert hook.wait(60) == 0
        assert (b"Prices are cents" in hook.stdout.read()) == speaks


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_input_from_powershell(agent, encoding):
    agent.note("Prices are cents")
    assert "cents" in agent.raw("guard --hook", f"{json.dumps(READ)}\r\n".encode(encoding))


def test_the_switch_silences_every_hook(agent, monkeypatch):
    agent.note("Prices are cents")
    monkeypatch.setenv("LORE_NO_HOOKS", "1")
    fields = {**READ, "prompt": "prices in cents", "last_assistant_message": "I chose A over B."}
    assert [agent.send(hook, **fields) for hook in HOOKS] == [""] * 5


def test_guard_imports_nothing_slow(agent):
    agent.note("Prices are cents")
    agent.read()
    command = [sys.executable, "-X", "importtime", "-m", "lore_why", "guard", "--hook"]
    stdin = json.dumps({**READ, "session_id": "two"})
    done = subprocess.run(command, input=stdin, text=True, capture_output=True, cwd=agent.repo.path)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cents" in done.stdout
    assert "sqlite3" in imported
    assert not imported & {"typer", "dataclasses", "subprocess", "yaml", "orjson", "tomllib"}


def test_the_log_stays_small():
    for n in range(400):
        failures.record("guard", "/shop", f"{n} " + "word " * 200)
    assert failures.log_file().stat().st_size < 101_000
    assert failures.recent(1)[-1].message.startswith("399 ")
