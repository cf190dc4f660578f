import io
import sys

import pytest

from lore_why.store.workspace import Workspace
from tests.support import lore

CART = "class Cart:\n    def total(self):\n        return 1\n"


def record(repo, title, *options):
    return repo.json("note", "--kind", "constraint", "--title", title, *options)


def test_note_with_flags_answers_as_the_contract_says(repo, monkeypatch):
    repo.write("src/a.py", CART)
    monkeypatch.chdir(repo.path / "src")
    note = record(repo, "Rule", "--body", "Why.", "--files", "a.py, ../b.py,*.{c,h}")
    assert list(note.items())[1:7] == [
        ("kind", "constraint"),
        ("title", "Rule"),
        ("body", "Why."),
        ("status", "active"),
        ("anchors", ["src/a.py", "b.py", "src/*.{c,h}"]),
        ("source", "human"),
    ]
    again = record(repo, "Rule.")
    assert (again["id"], again["duplicate"]) == (note["id"], True)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("note --title T", 2),
        ("note --kind decision --title T --files ../../outside", 1),
        ("note --kind decision --title T --supersedes nothing", 1),
        ("note list --as-of someday", 1),
        ("note update abcd", 2),
        ("note accept", 2),
        ("symbols absent.py", 1),
    ],
)
def test_bad_input_to_a_note_command_writes_nothing(repo, arguments, code):
    result = repo.lore(*arguments.split())
    assert (result.code, result.out) == (code, "")
    assert not (repo.path / ".lore/notes").exists()


def test_a_note_is_created_updated_and_deleted(repo, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("constraint\nRule\nWhy.\na.py\n"))
    assert repo.lore("note", "create").code == 0
    [note] = repo.json("note", "list", "--file", "a.py")["notes"]
    changes = ("--add-anchor", "b.py", "--remove-anchor", "a.py", "--body", "")
    note = repo.json("note", "update", note["id"][:5], *changes)
    assert (note["anchors"], note["body"]) == (["b.py"], "")
    assert "b.py" in lore("note", "--repo", repo.path, "show", note["id"]).out
    assert repo.lore("note", "delete", note["id"]).code == 0
    assert "No notes" in repo.lore("note", "list", "--all").out


def test_an_edit_is_saved_only_if_it_can_be_read(repo, tmp_path, monkeypatch):
    def replace_in_editor(old, new):
        script = tmp_path / "editor.py"
        script.write_text(
            "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
            f"file.write_text(file.read_text().replace({old!r}, {new!r}))\n"
        )
        monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')
        return repo.lore("note", "edit", note["id"])

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    note = record(repo, "Rule")
    assert replace_in_editor("Rule", "Law").code == 0
    failed = replace_in_editor("constraint", "idea")
    [copy] = tmp_path.glob("lore-*/*.md")
    assert (failed.code, str(copy) in failed.err) == (1, True)
    assert repo.json("note", "show", note["id"])["title"] == "Law"


def test_verify_suggests_new_places_and_fixes_only_renames(repo):
    repo.commit(files={"a.py": CART, "b.py": "def tax():\n    return 2\n"})
    record(repo, "Rule", "--files", "a.py::Cart.total,b.py::tax")
    assert repo.lore("verify").code == 0
    repo.git("mv", "a.py", "cart.py")
    repo.commit(files={"b.py": "\n", "c.py": "def tax():\n    return 3\n"})
    result = repo.lore("verify")
    assert result.code == 1
    assert ".md:8: a.py::Cart.total: its file was renamed; now at cart.py::Cart.total" in result.out
    assert "did you mean c.py::tax?" in result.out
    assert repo.lore("verify", "--fix").code == 1
    assert len(repo.json("rename-anchor", "b.py::tax", "c.py::tax", "--dry-run")["changes"]) == 1
    assert repo.lore("verify").code == 1
    repo.lore("rename-anchor", "b.py::tax", "c.py::tax")
    assert repo.lore("verify").code == 0


def test_verify_finds_broken_links_globs_entities_and_files(repo):
    private = record(repo, "Mine", "--private")["id"]
    record(repo, "Rule", "--files", "*.rs,entity:Nobody", "--body", f"[[gone]] [[{private}]]")
    repo.write(".lore/notes/bad.md", "no front matter")
    out = repo.lore("verify").out
    for fault in ("matches no file", "no such entity", "no such note", "is private", "bad.md:1"):
        assert fault in out


def test_an_entity_takes_its_notes_along_when_renamed(repo):
    repo.json("entity", "create", "Invoice", "-d", "A bill", "--files", "billing/")
    assert repo.lore("entity", "create", "invoice").code == 1
    record(repo, "Never renumber", "--anchor", "entity:invoice")
    repo.json("entity", "update", "invoice", "--name", "Bill")
    shown = repo.json("entity", "show", "bill")
    assert (shown["description"], shown["notes"][0]["anchors"]) == ("A bill", ["entity:Bill"])
    assert repo.lore("entity", "remove", "Bill").code == 1
    repo.json("entity", "remove", "Bill", "--force")
    assert repo.json("entity", "list") == {"entities": []}


def test_symbols_reindex_and_stats_count_what_is_there(repo):
    repo.commit("Add\n\nConstraint: Rule", {"a.py": CART})
    record(repo, "Other", "--files", "a.py::Cart")
    anchors = [symbol["anchor"] for symbol in repo.json("symbols", "a.py")["symbols"]]
    assert anchors == ["a.py::Cart", "a.py::Cart.total"]
    assert repo.json("reindex", "--notes", "--code") == {"notes": 2, "files": 1, "symbols": 2}
    stats = repo.json("stats")
    assert (stats["by_source"]["trailer"], stats["anchors"]["symbol"]) == (1, 1)


def test_a_hand_written_note_cannot_command_the_terminal(repo):
    repo.write(".lore/notes/x.md", '---\nkind: decision\ntitle: "a\\e[2Jb"\n---\n\x1b]0;c\x07d')
    assert repo.lore("note", "show", "x").out.startswith("ab\n\nd\n")


def test_reindex_all_restores_conversations_and_notes(repo):
    session = repo.session("Add a cart").write("a.py", CART)
    session.commit("Add a cart")
    record(repo, "Rule")
    assert repo.json("reindex", "--all") == {"notes": 1, "files": 1, "symbols": 2}
    with Workspace(repo.path) as workspace:
        assert [row["id"] for row in workspace.db.execute("SELECT id FROM sessions")] == [
            session.id
        ]
