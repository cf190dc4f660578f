"""A database that OpenCode 1.19.5 began, and that 2.2.5 upgraded and went on with."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import orjson
import pytest

from lore_parsers import opencode
from lore_parsers.events import Command, CommitMade, Edit, Message, Refusal, Role, Skipped, Usage
from lore_why.privacy.exclusion import PathFilter
from tests.support import RECORDINGS, Repo, own_config, stored

RECORDED = RECORDINGS / "opencode/upgraded"
IDS = json.loads((RECORDED / "sessions.json").read_bytes())
OLD = {
    "shipping.py": ("resumed", "Charge for shipping and tax"),
    "tax.py": ("resumed", "Charge for shipping and tax"),
    "insurance.py": ("undone_after_upgrade", "Charge for insurance"),
}
CUSTOMS = ("plain", 'Charge "customs" duty as the docs say')
NEW = {
    **dict.fromkeys(["customs.py", "cart.py", "packing.py", "handling.py"], CUSTOMS),
    "pallet.py": ("patched", "Charge for pallets"),
    "holiday.py": ("undone", "Charge for holidays instead"),
    "bulky.py": ("moved", "Charge for bulky goods"),
    "docs/manual.py": ("moved", "Charge for printed manuals"),
    "island.py": ("steered", "Charge for islands"),
}
CONTINUED = {
    "wrap.py": ("resumed", "Charge for gift wrap"),
    "express.py": ("fork", "Charge for express delivery"),
    "returns.py": ("undone_after_upgrade", "Charge for returns instead"),
}
BEFORE_UPGRADE = "DROP TABLE session_v2; DELETE FROM session_message; DROP TABLE kv"
WITHOUT_OLD_TABLES = "DROP TABLE session; DROP TABLE message; DROP TABLE part"
IN_THE_VAULT = ("marmalade sunrise", "pickled moonlight", "buttered thunder", "dGhlIHNhZmUg")


@pytest.fixture
def database(home):
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    return shutil.copyfile(RECORDED / "opencode.db", folder / "opencode.db")


@pytest.fixture
def shop(tmp_path, database):
    subprocess.run(["git", "clone", "-q", RECORDED / "repo.bundle", tmp_path / "shop"], check=True)
    return Repo(tmp_path / "shop")


def change(database, script):
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script.format(**IDS))


def transcripts(database, name=None):
    return {
        source.name: list(opencode.read(source, "").records)
        for source in opencode.discover(database)
        if name is None or opencode.origin(source).session_id == IDS[name]
    }


def events(database, kind, name=None):
    parsed = (opencode.parse(records, "") for records in transcripts(database, name).values())
    return [event for found in parsed for event in found if isinstance(event, kind)]


def said(database, name, *roles):
    return [(x.role, x.text) for x in events(database, Message, name) if x.role in roles]


def edited(database, name):
    return [edit.path.removeprefix("/home/dev/shop/") for edit in events(database, Edit, name)]


def credits(shop, files):
    assert shop.lore("scan").code == 0
    names = {session: name for name, session in IDS.items()}
    return {
        file: (names[found["session_id"]], found["prompt"])
        for file in files
        for found in shop.json("why", f"{shop.path / file}:2")["attributions"]
    }


def conversation(shop, name):
    turns = shop.json("show", IDS[name])["turns"]
    return [(entry["role"], entry["text"]) for turn in turns for entry in turn["entries"]]


@pytest.mark.parametrize("script", ["", WITHOUT_OLD_TABLES], ids=["upgraded", "new tables only"])
def test_each_line_gets_its_session_and_request(shop, database, script):
    change(database, script)
    expected = OLD | NEW | CONTINUED
    assert credits(shop, [*expected, "storage.py", "docs/pricing.md"]) == expected
    assert len(shop.json("sessions")["sessions"]) == len(IDS)
    assert events(database, Skipped) == []


@pytest.mark.parametrize("script", ["", WITHOUT_OLD_TABLES], ids=["upgraded", "new tables only"])
def test_an_archive_from_before_the_upgrade_only_grows(shop, database, script):
    change(database, BEFORE_UPGRADE)
    assert credits(shop, OLD | NEW) == OLD
    before = conversation(shop, "resumed")
    shutil.copyfile(RECORDED / "opencode.db", database)
    change(database, script)
    assert credits(shop, OLD | NEW | CONTINUED) == OLD | NEW | CONTINUED
    after = conversation(shop, "resumed")
    assert after[: len(before)] == before
    assert [role for role, _ in after[len(before) :]] == ["prompt", "edit", "reply"]


def test_a_forks_copies_have_the_keys_of_their_old_originals(database):
    steps = Message | Edit | Usage
    original = [x.key for x in events(database, steps, "resumed") if not x.thread]
    assert [x.key for x in events(database, steps, "fork") if x.replayed] == original


def test_an_undo_that_was_pending_at_the_upgrade_still_counts(database):
    first = "SELECT min(id) FROM message WHERE session_id = '{resumed}'"
    undo = f"UPDATE session SET revert = json_object('messageID', ({first}))"
    change(database, undo + " WHERE id = '{resumed}'")
    assert edited(database, "resumed") == ["wrap.py"]


def test_going_back_to_the_old_version_keeps_the_turns_of_both(database):
    change(
        database,
        """UPDATE message SET time_created = time_created + 1e6, data = json_set(data,
                '$.time.created', time_created + 1e6, '$.time.completed', time_created + 1e6)
            WHERE session_id = '{undone_after_upgrade}'
                AND id NOT IN (SELECT id FROM session_message)""",
    )
    assert edited(database, "undone_after_upgrade") == ["insurance.py", "returns.py", "storage.py"]
    assert len(said(database, "undone_after_upgrade", Role.PROMPT)) == 3


def test_undone_edits_go_even_those_of_a_subagent(database):
    assert edited(database, "undone") == ["holiday.py"]
    change(database, "UPDATE session_v2 SET revert = NULL")
    assert edited(database, "undone") == ["holiday.py", "night.py"]


def test_a_pending_undo_takes_back_a_subagents_edits(database):
    first = "SELECT id FROM session_message WHERE session_id = '{plain}' ORDER BY seq LIMIT 1"
    change(database, f"UPDATE session_v2 SET revert = json_object('messageID', ({first}))")
    assert edited(database, "plain") == []


def test_an_undo_between_two_scans_keeps_the_words_but_not_the_edits(database):
    change(database, "UPDATE session_v2 SET revert = NULL")
    kept = transcripts(database)[IDS["undone"]]
    last = "SELECT max(seq) FROM session_message WHERE session_id = '{undone}' AND type = 'user'"
    change(
        database,
        f"DELETE FROM session_message WHERE session_id = '{{undone}}' AND seq >= ({last});"
        "INSERT INTO session_message VALUES"
        " ('next', '{undone}', 'user', 99, 2e12, 2e12, json_object('text', 'Never mind'))",
    )
    found = list(opencode.parse(opencode.merge(kept, transcripts(database)[IDS["undone"]]), ""))
    assert [x.path for x in found if isinstance(x, Edit)] == ["/home/dev/shop/holiday.py"]
    assert {"Charge for nights", "Never mind"} <= {x.text for x in found if isinstance(x, Message)}


def test_a_turn_has_its_reasoning_documents_subagent_commands_and_tokens(database):
    assert said(database, "plain", Role.DOCUMENT, Role.THOUGHT, Role.REPORT, Role.TASK) == [
        (Role.DOCUMENT, "# Pricing\n\nCustoms duty is rounded once, at the very end."),
        (Role.THOUGHT, "Duty depends on the country, so it needs a rate of its own."),
        (Role.REPORT, "Handling is in."),
        (Role.TASK, "Write the handling fee"),
    ]
    assert [x.text for x in events(database, Command, "plain") if x.failed] == ["cat missing.txt"]
    (commit,) = events(database, CommitMade, "plain")
    assert (commit.subject, len(commit.sha)) == ("Charge customs duty", 7)
    edits = events(database, Edit, "plain")
    assert not edits[0].overwrite
    assert not any("never_written" in line for x in edits for h in x.hunks for line in h.added)
    assert {(x.model, x.input) for x in events(database, Usage, "patched")} == {("gpt-5.5", 100)}


def test_refusals_answers_and_steering_are_the_users_words(database):
    assert edited(database, "refused") == []
    assert [x.path[-7:] for x in events(database, Refusal, "refused")] == ["card.py", "cash.py"]
    assert said(database, "refused", Role.FEEDBACK, Role.ANSWER) == [
        (Role.FEEDBACK, "No, card fees are illegal here"),
        (Role.ANSWER, "Which payment instead? → Cash"),
    ]
    assert said(database, "steered", Role.QUEUED) == [(Role.QUEUED, "Use the ferry rate for that")]


@pytest.mark.parametrize("text", ["Permission denied: edit", "This non-interactive run cannot ask"])
def test_a_refusal_by_a_rule_is_not_the_users(database, text):
    reworded = f"replace(data, 'No, card fees are illegal here', '{text}')"
    change(database, f"UPDATE session_message SET data = {reworded}")
    assert said(database, "refused", Role.FEEDBACK) == []
    assert len(events(database, Refusal, "refused")) == 1


def test_parts_may_have_a_table_of_their_own(database):
    before = transcripts(database)
    change(
        database,
        """INSERT INTO session_part SELECT m.id, session_id, p.key, '', NULL, 0, 0, p.value
            FROM session_message AS m, json_each(data, '$.content') AS p;
        UPDATE session_message SET data = json_replace(data, '$.content', json('[]'))""",
    )
    assert transcripts(database) == before


def test_a_changed_row_changes_only_its_sessions_stamp(database):
    before = set(opencode.discover(database))
    change(database, "UPDATE session_message SET time_updated = 1 WHERE session_id = '{resumed}'")
    assert [x.name for x in set(opencode.discover(database)) - before] == [IDS["resumed"]]


@pytest.mark.parametrize("junk", ["'{{'", "'[]'", "x'ff'", "json_object('time', 1, 'content', 2)"])
@pytest.mark.parametrize("kind", ["user", "idle", "location-switched"])
def test_damaged_rows_cost_only_themselves(database, kind, junk):
    change(database, f"UPDATE session_message SET data = {junk} WHERE type = '{kind}'")
    assert {"customs.py", "handling.py"} <= set(edited(database, "plain"))
    assert len(edited(database, "moved")) == 2


def test_no_table_of_secrets_is_read(database, monkeypatch):
    read, connect = set(), sqlite3.connect

    def note(action, table, *_):
        read.update([table] * (action == sqlite3.SQLITE_READ))
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        (db := connect(*arguments, **options)).set_authorizer(note)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    transcripts(database)
    tables = {"session", "message", "part", "session_v2", "session_message"}
    assert read == tables | {"sqlite_master", "kv"}


def test_an_excluded_file_is_not_stored_however_it_was_seen(shop, database):
    assert all(words.encode() in database.read_bytes() for words in IN_THE_VAULT)
    own_config('[exclude]\npaths = ["vault.txt"]\n')
    text = stored(shop)
    assert [words for words in IN_THE_VAULT if words in text] == []
    assert credits(shop, NEW) == NEW


def test_an_excluded_file_leaves_scripts_and_archived_searches():
    script = "await tools.files.write_file({path: 'vault.txt', content: 'marmalade'})"
    search = "Found 2 matches\n/r/vault.txt:\n  Line 1: marmalade\n\n/r/a.txt:\n  Line 4: jam\n"
    records = [{"state": {"input": {"code": script}, "output": "marmalade"}}, {"output": search}]
    text = orjson.dumps(list(PathFilter(["vault.txt"]).apply(records, opencode.CALL_LAYOUT)))
    assert (b"marmalade" in text, b"jam" in text) == (False, True)
