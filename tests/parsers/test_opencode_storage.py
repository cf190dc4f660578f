import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from lore_parsers import opencode
from lore_parsers.agent import Origin, UnreadableError
from lore_parsers.events import Edit

RECORDED = Path(__file__).parent.parent / "recordings/opencode/home/.local/share/opencode"
PARENT, CHILD = "ses_d54385be9ffewgV9tAzjLezlUa", "ses_d54384f78ffeCLQ51e1Eb7ZD5n"
RENAME = f"UPDATE session SET title = 'In the log' WHERE id = '{PARENT}'"


@pytest.fixture
def database(tmp_path):
    folder = tmp_path / "a #1 100% é"
    folder.mkdir()
    return Path(shutil.copyfile(RECORDED / "opencode.db", folder / "opencode.db"))


def change(database, statement, *values):
    with closing(sqlite3.connect(database)) as db, db:
        db.execute(statement, values)


def sources(location):
    return {source.name: source for source in opencode.discover(location)}


def records(location, name):
    return list(opencode.read(sources(location)[name], "").records)


def edits(location, name):
    return [e for e in opencode.parse(records(location, name), name) if isinstance(e, Edit)]


def contents(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def test_reading_a_closed_database_creates_nothing_beside_it(database):
    before = contents(database.parent)
    assert opencode.origin(sources(database)[CHILD]) == Origin(PARENT, "/home/dev-opencode/shop")
    assert edits(database.parent, CHILD)
    assert contents(database.parent) == before


@pytest.mark.parametrize("keep_index", [True, False])
def test_rows_left_in_the_log_are_read_without_touching_it(database, keep_index):
    crash = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None);"
    crash += "db.execute(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", crash, database, RENAME], check=True)
    if not keep_index:
        Path(f"{database}-shm").unlink()
    before = contents(database.parent)
    assert records(database, PARENT)[0]["data"]["title"] == "In the log"
    assert contents(database.parent) == before


@pytest.mark.parametrize("log", [b"", b"no commit" * 999])
def test_a_log_without_commits_is_left_alone(database, log):
    Path(f"{database}-wal").write_bytes(log)
    before = contents(database.parent)
    assert edits(database, CHILD)
    assert contents(database.parent) == before


def test_a_database_in_use_shows_its_committed_rows(database):
    with closing(sqlite3.connect(database)) as db:
        with db:
            db.execute(RENAME)
        db.execute("DELETE FROM session")
        assert records(database, PARENT)[0]["data"]["title"] == "In the log"


def test_a_locked_database_is_unreadable(database):
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute("BEGIN EXCLUSIVE")
        with pytest.raises(UnreadableError, match="locked"):
            sources(database.parent)


def test_a_damaged_database_does_not_hide_another_channels(database):
    shutil.move(database, database.with_name("opencode-beta.db"))
    database.write_bytes(b"not SQLite" * 100)
    found = []
    with pytest.raises(UnreadableError, match="not a database"):
        found.extend(opencode.discover(database.parent))
    assert len(found) == 8


def test_a_row_updated_in_place_changes_only_its_sessions_stamp(database):
    before = sources(database)
    change(database, "UPDATE part SET time_updated = time_updated + 1 WHERE session_id = ?", CHILD)
    assert [name for name, now in sources(database).items() if now != before[name]] == [CHILD]


def test_a_damaged_row_is_counted_and_the_rest_is_read(database):
    change(database, "UPDATE part SET data = '{' WHERE data LIKE '%step-start%'")
    reading = opencode.read(sources(database)[CHILD], "")
    assert any(isinstance(event, Edit) for event in opencode.parse(reading.records, PARENT))
    assert reading.problems["damaged record"] > 0


def test_an_undo_in_the_parent_takes_back_a_subagents_edits(database):
    _, prompt, *_ = records(database, PARENT)
    stamp = sources(database)[CHILD].stamp
    revert = "UPDATE session SET revert = ? WHERE id = ?"
    change(database, revert, json.dumps({"messageID": prompt["id"]}), PARENT)
    assert sources(database)[CHILD].stamp != stamp
    assert not edits(database, CHILD)
    change(database, revert, None, PARENT)
    assert edits(database, CHILD)
    change(database, "DELETE FROM message WHERE session_id = ?", PARENT)
    change(database, "INSERT INTO message VALUES ('next', ?, 2e12, 2e12, '{}')", PARENT)
    assert not edits(database, CHILD)


def test_the_second_layout_is_read_in_sequence(database):
    insert = "INSERT INTO session_message VALUES (?, ?, 'user', ?, 2e12, 2e12, ?)"
    for name, sequence in [("a", 2), ("b", 1)]:
        change(database, insert, name, PARENT, sequence, json.dumps({"text": name}))
    *_, first, second = opencode.parse(records(database, PARENT), PARENT)
    assert (first.text, second.text) == ("b", "a")


def test_the_json_store_gives_the_same_events_and_yields_to_the_database(database):
    storage = database.parent / "storage"
    expected = {name: records(database, name) for name in (PARENT, CHILD)}
    for name, rows in expected.items():
        for row in rows:
            parent = {"session": "project", "message": name}.get(row["table"]) or row["message_id"]
            file = storage / row["table"] / parent / f"{row['id']}.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(row["data"], indent=2), encoding="utf-8")
    assert {source.path for source in opencode.discover(database.parent)} == {str(database)}
    database.unlink()
    assert {name: records(database.parent, name) for name in sources(storage)} == expected
    assert opencode.origin(sources(storage)[CHILD]).session_id == PARENT
