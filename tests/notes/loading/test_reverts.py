import pytest

from lore_why.notes.query import get_note, list_notes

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
