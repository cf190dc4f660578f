import sqlite3
from contextlib import closing

from lore_why.scan.run import scan_lock
from lore_why.search import freshness
from lore_why.store.workspace import Workspace


def rows(repo, query):
    with closing(sqlite3.connect(repo.path / ".lore/lore.db")) as db:
        return db.execute(query).fetchall()


def test_a_scan_builds_no_search_tables(repo):
    repo.session("Add a ledger")
    repo.json("scan")
    assert rows(repo, "SELECT name FROM sqlite_master WHERE name LIKE 'search%'") == []


def test_only_a_session_that_changed_is_read_again(repo, found):
    still, growing = repo.session("Add a ledger"), repo.session("Add a journal")
    assert found("ledger") == [still.id]
    query = "SELECT source, id FROM search_documents WHERE turn = 1"
    before = dict(rows(repo, query))

    growing.reply("It will reconcile the accounts")
    repo.json("scan")

    assert found("reconcile") == [growing.id]
    after = dict(rows(repo, query))
    assert [source for source in before if before[source] != after[source]] == [growing.id]


def test_commits_and_edited_notes_are_noticed_without_a_scan(repo, note, found):
    noted = note("Keep a ledger")
    assert found("ledger") == [noted]
    (file,) = (repo.path / ".lore/notes").glob("*.md")
    file.write_text(file.read_text("utf-8").replace("ledger", "journal"), "utf-8")
    sha = repo.commit("Reconcile nightly")

    assert (found("ledger"), found("journal"), found("reconcile")) == ([], [noted], [sha])
    file.unlink()
    assert found("journal") == []


def test_a_forgotten_session_vanishes(repo, found):
    secret, other = repo.session("Plan the zanzibar takeover"), repo.session("Add a ledger")
    assert found("zanzibar") == [secret.id]

    repo.json("forget", secret.id, "--yes")

    assert (found("zanzibar"), found("ledger")) == ([], [other.id])
    assert not any(b"zanzibar" in x.read_bytes() for x in (repo.path / ".lore").glob("lore.db*"))


def test_a_running_scan_does_not_hold_up_a_question(repo, found, monkeypatch):
    monkeypatch.setattr(freshness, "_PATIENCE_MS", 10)
    session = repo.session("Add a ledger")
    repo.commit("Start")
    found("ledger")
    later = repo.session("Audit the ledger")
    repo.json("scan")
    repo.commit("More")
    repo.json("note", "list")

    with Workspace(repo.path) as scanner, scan_lock(scanner):
        scanner.db.execute("BEGIN IMMEDIATE")
        answer = repo.json("ask", "ledger")

    assert [x["id"] for x in answer["results"]] == [session.id]
    assert len(answer["warnings"]) == 1
    assert set(found("ledger")) == {session.id, later.id}
