from lore_why.notes.at_commit import memories_at
from lore_why.notes.query import list_notes, problems


def test_a_commit_is_read_as_its_worktree_was(repo, workspace, add):
    old = add("Old", "a.py")
    new = add("New", supersedes=[old.id])
    text = repo.read(new.file)
    repo.write(new.file, f"<<<<<<< ours\n{text}")
    repo.write(".lore/notes/team/rule.MD", "---\nkind: constraint\ntitle: Nested\n---\n")
    for skipped in ("README.md", ".drafts/rule.md", "rule.txt"):
        repo.write(f".lore/notes/{skipped}", "No note\n")
    sha = repo.commit("Note the rules")
    notes, broken = list_notes(workspace, statuses=None), problems(workspace)
    assert {x.title: x.status for x in notes} == {"Old": "superseded", "Nested": "active"}
    assert [problem.file for problem in broken] == [new.file]

    repo.write(new.file, text)
    repo.json("ask", "rule")  # gives the index its virtual tables
    memory = memories_at(workspace, sha)[sha]
    assert (memory.notes, memory.problems) == (notes, broken)
