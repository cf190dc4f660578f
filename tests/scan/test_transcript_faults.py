"""Good records are kept, and `status` reports the rest."""

import sqlite3
from contextlib import closing

import pytest

from tests.samples import authors, by, function
from tests.support import Repo

TAX, SHIPPING = function("tax"), function("shipping")


def append(session, data):
    with session.file.open("ab") as file:
        file.write(data)


@pytest.mark.parametrize(
    ("damage", "reported"),
    [
        (b"\0" * 5000, "damaged record"),
        (b'{"parentUuid":null,"type":"user","message":{"content":"cut sho', "damaged record"),
        (b"[" * 100_000 + b"\n", "nested"),
        (b'{"a":' * 300 + b"1" + b"}" * 300 + b"\n", "nested"),
        (b'{"type":"hologram"}\n', "unknown record type hologram"),
        (b'{"type":"user","message":7}\n', "malformed record"),
    ],
    ids=["zeros", "cut", "unreadably deep", "too deep to store", "unknown", "malformed"],
)
def test_damage_costs_only_itself(repo, damage, reported):
    session = repo.session("Add tax")
    append(session, damage)
    session.write("cart.py", TAX).commit("Add tax")
    assert authors(repo, "cart.py") == by(session, TAX)
    assert reported in repo.lore("status").out


def test_half_a_surrogate_pair_and_a_raw_line_separator(repo):
    session = repo.session("Add tax \ud83d to the\u2028cart")
    session.file.write_bytes(session.file.read_bytes().replace(b"\\u2028", "\u2028".encode()))
    session.write("cart.py", TAX).commit("Add tax")
    prompt = repo.json("why", "cart.py:2")["attributions"][0]["prompt"]
    assert prompt.split() == ["Add", "tax", "\ufffd", "to", "the", "cart"]


def test_record_of_forty_megabytes(repo):
    session = repo.session("Add tax").shell("cat big.log", "a line of a log\n" * 2_500_000)
    session.write("cart.py", TAX).commit("Add tax")
    assert authors(repo, "cart.py") == by(session, TAX)
    assert repo.json("status")["skipped"] == {}


def test_file_still_being_written(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    whole = session.file.read_bytes()
    session.file.write_bytes(whole[:-30])
    repo.commit("Add tax")
    assert authors(repo, "cart.py") == by(None, TAX)
    append(session, whole[-30:])
    repo.lore("scan")
    assert authors(repo, "cart.py") == by(session, TAX)
    assert repo.json("status")["skipped"] == {}


@pytest.mark.parametrize("kept", [0, 1])
def test_file_truncated_and_written_on(repo, kept):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    repo.lore("scan")
    session.file.write_bytes(b"".join(session.file.read_bytes().splitlines(True)[:kept]))
    repo.lore("scan")
    session.ask("Add shipping").write("cart.py", TAX + SHIPPING).commit("Add shipping")
    assert authors(repo, "cart.py") == by(session, TAX + SHIPPING)
    assert repo.json("sessions")["sessions"][0]["turns"] == 2


def test_unreadable_file_stops_nothing(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    broken = repo.session().file
    broken.mkdir()
    result = repo.lore("scan")
    assert (result.code, broken.name in result.err) == (0, True)
    assert list(repo.json("status")["unreadable"]) == [str(broken)]
    assert authors(repo, "cart.py") == by(session, TAX)


def test_locked_opencode_database_is_read_at_the_next_scan(recording, home):
    repo = recording("opencode")
    with closing(sqlite3.connect(next(home.rglob("opencode.db")), isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute("BEGIN EXCLUSIVE")
        assert repo.lore("scan").code == 0
        status = repo.json("status")
        assert status["sessions"] or "locked" in str(status["unreadable"])
    assert repo.json("scan")["sessions"] > 0
    assert repo.json("status")["unreadable"] == {}


def test_another_projects_transcript_is_opened_once(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"README": "A shop.\n"})
    other = Repo(tmp_path / "other")
    other.session("Add tax").write("cart.py", TAX).commit("Add tax")
    repo.lore("scan")
    opened, real_open = [], open
    monkeypatch.setattr(
        "builtins.open", lambda name, *a, **k: opened.append(str(name)) or real_open(name, *a, **k)
    )
    repo.commit("More", {"more.py": SHIPPING})
    assert repo.json("scan")["commits_new"] == 1
    assert [name for name in opened if name.endswith(".jsonl")] == []
    assert repo.json("status")["other_projects"] == 1
