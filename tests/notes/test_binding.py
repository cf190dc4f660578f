import subprocess
import sys

import pytest

from lore_why.notes.anchors import glob_matches
from lore_why.notes.entities import create_entity
from lore_why.notes.query import fingerprint, list_notes, notes_for, problems
from lore_why.store.workspace import Workspace
from tests.support import Repo

CART = "class Cart:\n    def total(self):\n        return 1\n\n\ndef total():\n    return 2\n"


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.py", "a/b/c.py", True),
        ("a/*.py", "a/b/c.py", False),
        ("a/**/*.py", "a/c.py", True),
        ("a/**", "a/b/c.py", True),
        ("a/*.{ts,tsx}", "a/c.tsx", True),
        ("app/[id]/*.ts", "app/[id]/c.ts", True),
        ("app/[id]/*.ts", "app/i/c.ts", False),
        ("ab*ba", "aba", False),
    ],
)
def test_globs_match_as_documented(glob, path, matches):
    assert glob_matches(glob, path) is matches


def test_every_form_of_anchor_binds_with_constraints_first(workspace, add, binding):
    create_entity(workspace, "Shopping cart", anchors=["src/cart.py"])
    add("Folder", "src/", kind="decision")
    anchors = ["src/cart.py", "src/*.py", "src/cart.py::Cart", "entity:shopping-cart"]
    for number, anchor in enumerate(anchors):
        add(f"Rule {number}", anchor)
    add("Elsewhere", "src/cart", "src/cart.py.bak", "*.js")
    add("Draft", "src/cart.py", status="draft")
    found = binding("src/cart.py")
    assert (sorted(found[:4]), found[4:]) == ([f"Rule {n}" for n in range(4)], ["Folder"])
    assert binding("src2/cart.py") == []


def test_a_symbol_binds_only_its_present_lines(repo, add, binding):
    repo.write("cart.py", CART)
    add("Method", "cart.py::Cart.total")
    add("Function", "cart.py::total")
    assert binding("cart.py", (3, 3)) == ["Method"]
    assert binding("cart.py", (7, 7)) == ["Function"]
    repo.write("cart.py", "\n" * 4 + CART)
    assert binding("cart.py", (7, 7)) == ["Method"]


def test_anchors_follow_committed_and_staged_renames(repo, add, binding):
    repo.commit(files={"a.py": CART})
    add("Rule", "a.py")
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    repo.git("mv", "b.py", "c.py")
    assert binding("c.py") == ["Rule"]
    repo.commit()
    repo.git("mv", "c.py", "a.py")
    repo.commit()
    assert (binding("a.py"), binding("c.py")) == (["Rule"], [])


def test_a_renamed_folder_keeps_its_notes_for_new_files_too(repo, add, binding):
    repo.commit(files={"old/a.py": CART, "old/deep/b.py": "b = 1\n"})
    add("Folder", "old/")
    add("Glob", "old/*.py")
    repo.git("mv", "old", "new")
    repo.commit()
    assert sorted(binding("new/later.py")) == ["Folder", "Glob"]
    assert binding("new/deep/b.py") == ["Folder"]


def test_a_file_that_leaves_a_folder_leaves_its_notes(repo, add, binding):
    repo.commit(files={"old/a.py": CART, "old/b.py": "b = 1\n"})
    add("Folder", "old/")
    repo.git("mv", "old/a.py", "a.py")
    repo.commit()
    assert binding("a.py") == []


def test_hand_edits_and_branch_switches_are_noticed(repo, workspace, add, binding):
    repo.commit()
    repo.git("switch", "-qc", "topic")
    note = add("Rule one", "a.py")
    before = fingerprint(workspace)
    assert fingerprint(workspace) == before
    repo.write(note.file, repo.read(note.file).replace("Rule one", "Rule number two"))
    assert binding("a.py") == ["Rule number two"]
    assert fingerprint(workspace) != before
    repo.commit()
    repo.git("switch", "-q", "main")
    assert binding("a.py") == []


def test_worktrees_share_the_index_but_not_their_notes(repo, tmp_path, add, binding):
    repo.commit("Add\n\nConstraint: Shared", {"a.py": CART})
    add("Here", "a.py")
    repo.git("worktree", "add", "-q", tmp_path / "other")
    Repo(tmp_path / "other", repo.clock).commit("More\n\nConstraint: There", {"a.py": "x\n"})
    with Workspace(tmp_path / "other") as other:
        assert [note.title for note in notes_for(other, "a.py")] == ["There", "Shared"]
    assert binding("a.py") == ["Here", "Shared"]


def test_a_broken_file_stops_no_other_note(repo, workspace, add, binding):
    add("Rule", "a.py")
    repo.write(".lore/notes/bad.md", "---\nkind: idea\ntitle: x\n---\n")
    assert binding("a.py") == ["Rule"]
    assert [(x.file, x.line) for x in problems(workspace)] == [(".lore/notes/bad.md", 2)]


def test_the_hook_path_imports_nothing_heavy_and_runs_no_git(repo, add, binding):
    repo.commit("Add\n\nDirective: Mind it", {"a.py": CART})
    add("Rule", "a.py::Cart")
    script = """
import sys
from lore_why.notes.binding import in_force
from lore_why.notes.refresh import refreshed
from lore_why.store.workspace import Workspace
print(len(in_force(refreshed(Workspace(sys.argv[1])), "a.py")))
heavy = {"yaml", "subprocess", "dataclasses", "typing", "sqlite_utils", "tree_sitter", "re2"}
print(*heavy & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, repo.path]).split() == [b"2"]


def test_trailers_are_notes_on_their_commits_files(repo, workspace, binding):
    message = "Add\n\nRejected: Floats | they round\nDirective: Keep cents\nConfidence: high"
    first = repo.commit(message, {"a.py": CART})
    repo.commit("More\n\nConstraint: Later", {"a.py": CART + "x = 1\n", "b.py": "y\n"})
    repo.git("mv", "a.py", "c.py")
    repo.commit()
    repo.commit(files={"a.py": "unrelated\n"})
    assert binding("c.py") == ["Later", "Keep cents", "Floats"]
    assert binding("a.py") == []
    assert binding("c.py", (1, 1), commit=first) == ["Keep cents", "Floats"]
    [note] = list_notes(workspace, kind="rejected-approach")
    assert (note.body, note.source, note.anchors) == ("they round", "trailer", ["c.py"])


def test_a_trailer_keeps_its_id_through_an_amend_and_goes_with_a_reset(repo, workspace):
    repo.commit()
    repo.commit("Add\n\nConstraint: Rule", {"a.py": CART})
    [before] = list_notes(workspace)
    repo.clock.tick()
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    [after] = list_notes(workspace)
    assert (after.id, after.commit) == (before.id, repo.git("rev-parse", "HEAD"))
    repo.git("reset", "-q", "--hard", "HEAD^")
    assert list_notes(workspace) == []


def test_trailers_are_superseded_by_lore_id_sha_or_note(repo, workspace, add, binding):
    repo.commit("One\n\nConstraint: First\nLore-id: aabbccdd", {"a.py": "1\n"})
    second = repo.commit("Two\n\nConstraint: Second\nSupersedes: aabbccdd", {"a.py": "2\n"})
    assert binding("a.py") == ["Second"]
    repo.commit(f"Three\n\nConstraint: Third\nSupersedes: {second[:9]}", {"a.py": "3\n"})
    [third] = list_notes(workspace)
    add("Fourth", supersedes=[third.id])
    assert binding("a.py") == ["Fourth"]


def test_trailers_are_redacted_again_when_the_patterns_change(repo):
    repo.commit("Add\n\nConstraint: Keep PROJECT-X42 quiet", {"a.py": CART})
    assert "PROJECT-X42" in repo.lore("note", "list").out
    repo.write(".lore/config.toml", "[redact]\npatterns = ['PROJECT-X\\d+']\n")
    [note] = repo.json("note", "list")["notes"]
    assert "X42" not in note["title"]
