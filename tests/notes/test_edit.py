from pathlib import Path

import pytest

from lore_why.errors import LoreError
from lore_why.notes import edit
from lore_why.notes.query import get_note, list_notes
from tests.support import needs_links

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"


def titles(workspace, **filters):
    return sorted(note.title for note in list_notes(workspace, **filters))


def test_two_branches_that_supersede_one_note_merge(repo, workspace, add):
    old = add("Use floats", "a.py")
    repo.commit()
    repo.git("switch", "-qc", "topic")
    theirs = add("Use cents", supersedes=[old.id])
    repo.commit()
    repo.git("switch", "-q", "main")
    ours = add("Use decimals", supersedes=[old.id], body=f"Unlike [[{old.id}]].")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "topic")
    old = get_note(workspace, old.id)
    assert (old.status, old.superseded_by) == ("superseded", sorted([ours.id, theirs.id]))
    assert (old.backlinks, ours.anchors) == ([ours.id], ["a.py"])


def test_a_draft_supersedes_nothing_until_accepted(workspace, add):
    draft = add("New", supersedes=[add("Old").id], status="draft")
    assert titles(workspace) == ["Old"]
    edit.accept_note(workspace, draft.id)
    assert titles(workspace) == ["New"]


def test_superseding_cannot_run_in_a_circle(workspace, add):
    old = add("Old")
    new = add("New", supersedes=[old.id])
    with pytest.raises(LoreError, match="supersede itself"):
        edit.update_note(workspace, old.id, supersedes=[new.id])


def test_what_held_and_what_was_known_are_told_apart(repo, workspace):
    front = "---\nkind: decision\ntitle: {}\nvalid_from: {}\nrecorded_at: {}\n{}\n---\n"
    repo.write(".lore/notes/old.md", front.format("Old", "2020-01-01", "2020-01-01", ""))
    late = front.format("New", "2020-03-01", "2020-06-01", "supersedes: old")
    repo.write(".lore/notes/new.md", late)
    assert titles(workspace, as_of="2019-12-31") == []
    assert titles(workspace, as_of="2020-02-29") == ["Old"]
    assert titles(workspace, as_of="2020-03-01") == ["New"]
    assert titles(workspace, as_of="2020-04-01", known_at="2020-04-01") == ["Old"]


def test_an_archived_note_still_held_before_and_can_return(workspace, add):
    note = add("Rule", valid_from="2020-01-01")
    edit.update_note(workspace, note.id, status="archived")
    assert (titles(workspace), titles(workspace, as_of="2021-01-01")) == ([], ["Rule"])
    assert edit.update_note(workspace, note.id, status="active").note.status == "active"


def test_a_distilled_note_works_at_once_but_stays_out_of_git(repo, workspace, add, binding):
    note = add("Rule", "a.py", source="distilled", session_id="s1", quote="never: do\nthat")
    assert (binding("a.py"), note.reviewed) == (["Rule"], False)
    assert repo.git("status", "--short") == ""
    accepted = edit.accept_note(workspace, note.id).note
    assert (accepted.reviewed, accepted.quote) == (True, "never: do\nthat")
    assert accepted.file in repo.git("status", "--short", "-uall")
    assert not Path(note.file).exists()


def test_forgetting_a_session_removes_only_its_private_notes(workspace, add):
    add("Forgotten", private=True, session_id="s1")
    add("Shared", session_id="s1")
    add("Other", private=True, session_id="s2")
    assert [note.title for note in edit.forget_session(workspace, "s1")] == ["Forgotten"]
    assert titles(workspace) == ["Other", "Shared"]


def test_no_secret_reaches_a_note_or_its_name(repo, workspace, add):
    note = add(TOKEN, body=f"Use {TOKEN}", quote=TOKEN)
    edit.update_note(workspace, note.id, body=f"Still {TOKEN}")
    assert TOKEN[4:20].lower() not in (note.file + repo.read(note.file)).lower()


def test_a_conflicted_note_is_never_overwritten(repo, workspace, add):
    note = add("Rule", "a.py")
    text = repo.read(note.file) + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
    repo.write(note.file, text)
    with pytest.raises(LoreError, match=r"\.md:\d+: a merge left"):
        edit.update_note(workspace, note.id, title="New")
    edit.rename_anchor(workspace, "a.py", "b.py")
    assert repo.read(note.file) == text


@needs_links
def test_no_write_follows_a_link_out_of_the_repository(repo, tmp_path, add):
    (tmp_path / "outside").mkdir()
    (repo.path / ".lore").mkdir()
    (repo.path / ".lore/notes").symlink_to(tmp_path / "outside")
    with pytest.raises(LoreError, match="link"):
        add("Rule")
    assert list((tmp_path / "outside").iterdir()) == []


def test_renaming_an_anchor_carries_those_inside_it(workspace, add):
    note = add("Rule", "src/a.py::Cart.total", "src/a.py::Carts", "src/**/*.c", "src/x/", "src2/b")
    edit.rename_anchor(workspace, "src", "lib")
    edit.rename_anchor(workspace, "lib/a.py::Cart", "lib/b.py::Bag")
    expected = ["lib/b.py::Bag.total", "lib/a.py::Carts", "lib/**/*.c", "lib/x/", "src2/b"]
    assert get_note(workspace, note.id).anchors == expected


def test_the_users_own_ignore_rule_is_only_pointed_out(repo, workspace):
    repo.write(".gitignore", ".lore/\n")
    saved = edit.add_note(workspace, kind="decision", title="Rule")
    assert ".gitignore:1:.lore/" in saved.warnings[0]
