"""An agent may change its format any day, and lore must then not say that all is well."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

LATER = time.time() + 30 * 86400


def change(database, script):
    database.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script)
    os.utime(database, (LATER, LATER))


def unread(repo):
    repo.lore("scan")
    return [(x["agent"], bool(x["read"])) for x in repo.json("status")["unread_stores"]]


@pytest.mark.parametrize("column", ["time_updated", "modified"])
def test_conversations_in_tables_that_lore_does_not_know(column, recording, home):
    repo, database = recording("opencode"), home / ".local/share/opencode/opencode.db"
    change(database, f"CREATE TABLE session_v3 (id, {column})")
    assert unread(repo) == []
    change(database, f"INSERT INTO session_v3 VALUES ('a', {LATER * 1000})")
    assert unread(repo) == [("opencode", True)]
    for command in ("status", "doctor"):
        assert "its format may be newer" in " ".join(repo.lore(command).out.split())


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("claude-code", ".claude/projects/-shop/one.cbor"),
        ("codex", ".codex/sessions/2027/01/01/thread-one.bin"),
        ("copilot-cli", ".copilot/session-state/one/events.jsonl"),
        ("gemini-cli", ".gemini/tmp/shop/chats/session-one.jsonl"),
    ],
)
def test_files_in_a_format_that_lore_does_not_know(agent, file, repo, home):
    (home / file).parent.mkdir(parents=True)
    (home / file).write_text('{"type": "utterance", "words": "Add the fee"}\n')
    assert unread(repo) == [(agent, False)]


def test_a_launch_without_a_prompt_is_no_cause(recording, home):
    repo = recording("claude-code")
    file = home / ".claude/projects/-home-dev-shop/0b5e1f7a-8dcc-4d31-9424-b49e60e09fa9.jsonl"
    file.parent.mkdir(exist_ok=True)
    file.write_text('{"type": "permission-mode", "permissionMode": "default"}\n')
    os.utime(file, (LATER, LATER))
    assert unread(repo) == []
