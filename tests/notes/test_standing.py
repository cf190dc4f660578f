"""Which notes hold: beside broken files, and ahead of their day."""

import pytest

from lore_why.notes.verify import verify


@pytest.mark.parametrize("status", ["active", "draft"])
def test_a_conflict_in_a_note_does_not_revive_its_predecessor(repo, add, binding, status):
    old = add("Five seconds", "a.py")
    new = add("Ten seconds", supersedes=[old.id], status=status)
    repo.write(new.file, repo.read(new.file) + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n")
    assert binding("a.py") == ([] if status == "active" else ["Five seconds"])


def test_a_note_binds_nothing_ahead_of_its_day(repo, add, binding):
    old = add("Five seconds", "a.py")
    add("Ten seconds", supersedes=[old.id], valid_from="2199-01-01")
    assert binding("a.py") == ["Five seconds"]
    assert "Ten seconds [from 2199-01-01]" in repo.lore("note", "list").out


def test_verify_finds_a_predecessor_that_is_named_loosely(repo, workspace, add):
    old = add("Five seconds")
    for name, faults in ((old.id[:5], [old.id]), (f"'[[{old.id}]]'", []), ("long-deleted", [])):
        text = f"---\nkind: decision\ntitle: Ten\nsupersedes: {name}\n---\n"
        repo.write(".lore/notes/ten.md", text)
        assert [x.suggestion for x in verify(workspace).findings] == faults


def test_a_hand_written_note_may_use_the_names_of_flags(repo, binding):
    repo.write(".lore/notes/x.md", "---\ntype: constraint\ntitle: Rule\nfiles: [a.py]\n---\n")
    assert binding("a.py") == ["Rule"]
    repo.lore("note", "update", "x", "--files", "b.py")
    assert "files: [b.py]" in repo.read(".lore/notes/x.md")


def test_edit_opens_no_default_editor_without_a_terminal(repo, add, monkeypatch):
    for name in ("VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    result = repo.lore("note", "edit", add("Rule").id)
    assert result.code == 1
    assert "lore note update" in result.err
