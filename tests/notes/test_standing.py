"""Which notes hold: after reverts, beside broken files, and ahead of their day."""

import json

import pytest

from lore_why.notes.query import get_note, list_notes
from lore_why.notes.verify import verify

RULE = "Cap retries\n\nConstraint: At most three"


def revert(repo, *arguments):
    repo.clock.tick()
    repo.git("revert", "--no-edit", *arguments)
    return repo.git("rev-parse", "HEAD")


@pytest.fixture
def capped(repo):
    repo.commit("Start", {"a.py": "0\n"})
    return repo.commit(RULE, {"a.py": "3\n"})


def test_a_revert_ends_the_trailers_and_its_own_revert_restores_them(
    repo, workspace, binding, capped
):
    [note] = list_notes(workspace)
    undo = revert(repo, capped)
    assert binding("a.py") == []
    ended = get_note(workspace, note.id)
    assert (ended.status, ended.valid_until > note.valid_from) == ("archived", True)
    assert [x.id for x in list_notes(workspace, as_of=note.valid_from)] == [note.id]
    revert(repo, undo)
    assert binding("a.py") == ["At most three"]
    repo.git("reset", "-q", "--hard", undo)
    assert binding("a.py") == []
    repo.git("cherry-pick", capped)
    assert binding("a.py") == ["At most three"]
    assert get_note(workspace, note.id).status == "active"


def test_a_revert_brings_back_what_the_commit_superseded(repo, binding, capped):
    later = repo.commit(f"More\n\nConstraint: Five\nSupersedes: {capped[:9]}", {"a.py": "5\n"})
    assert binding("a.py") == ["Five"]
    revert(repo, later)
    assert binding("a.py") == ["At most three"]


@pytest.mark.usefixtures("capped")
def test_a_reverted_merge_ends_the_trailers_of_its_branch(repo, binding):
    repo.git("switch", "-qc", "topic")
    repo.commit("More\n\nConstraint: Five", {"a.py": "5\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    revert(repo, "-m", "1", "HEAD")
    assert binding("a.py") == ["At most three"]


@pytest.mark.parametrize(
    ("message", "holds"),
    [
        (f'Revert "Cap retries"\n\nThis reverts commit {"1" * 40}.', False),
        ('Revert "Cap retries (#4)" (#5)\n\nReverts shop/shop#4', False),
        ("Uncap\n\nThis reverts commit SHORT (Cap retries, 2026-01-01).", False),
        ("Loosen\n\nThis partially reverts commit SHORT.", True),
        ('Revert "Another change"', True),
    ],
)
def test_the_shapes_of_a_revert(repo, binding, capped, message, holds):
    repo.commit(message.replace("SHORT", capped[:7]), {"a.py": "0\n"})
    assert bool(binding("a.py")) == holds


@pytest.mark.usefixtures("capped")
def test_a_subject_that_fits_two_commits_reverts_neither(repo, binding):
    repo.commit("Cap retries", {"b.py": "1\n"})
    repo.commit('Revert "Cap retries"', {"b.py": "0\n"})
    assert binding("a.py") == ["At most three"]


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


def test_an_imported_note_outlives_a_file_outside_the_repository(repo, workspace):
    note = {"id": "s#0", "kind": "decision", "title": "Rule", "files": ["../plan.md", "a.py"]}
    repo.write(".lore/notes.json", json.dumps({"schemaVersion": 1, "notes": [note]}))
    assert [x.anchors for x in list_notes(workspace)] == [["a.py"]]


def test_edit_opens_no_default_editor_without_a_terminal(repo, add, monkeypatch):
    for name in ("VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    result = repo.lore("note", "edit", add("Rule").id)
    assert result.code == 1
    assert "lore note update" in result.err
