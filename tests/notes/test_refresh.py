import subprocess
import sys

from lore_why.notes.query import fingerprint, notes_for, problems
from lore_why.store.workspace import Workspace
from tests.support import Repo

CART = "class Cart:\n    def total(self):\n        return 1\n\n\ndef total():\n    return 2\n"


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


def test_the_files_alone_are_read_without_loading_numpy(repo, add, tmp_path):
    add("Rule", "a.py")
    (tmp_path / "numpy.py").touch()  # the real one is an extra, which may not be installed
    script = """
import sys
from lore_why.notes.binding import in_force
from lore_why.notes.refresh import without_index
from lore_why.store.workspace import Workspace
print(len(in_force(without_index(Workspace(sys.argv[1])), "a.py")), "numpy" in sys.modules)
import numpy
"""
    printed = subprocess.check_output([sys.executable, "-c", script, repo.path], cwd=tmp_path)
    assert printed.split() == [b"1", b"False"]
