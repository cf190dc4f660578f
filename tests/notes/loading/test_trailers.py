from lore_why.notes.query import list_notes

CART = "class Cart:\n    def total(self):\n        return 1\n\n\ndef total():\n    return 2\n"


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
