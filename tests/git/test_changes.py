import os

from lore_why.git.changes import changes_by, renames_by, staged_renames

TEXT = "".join(f"line {number}\n" for number in range(20))


def names(changes):
    return [(change.commit, change.old, change.new, change.rewritten) for change in changes]


def test_renames_come_in_the_order_asked_and_pass_over_a_pruned_commit(repo, git):
    old, new = ("a.py", "b.py") if os.name == "nt" else (":a.py", "b\n.py")
    repo.commit("Start", {old: TEXT})
    (repo.path / old).rename(repo.path / new)
    first = repo.commit("Rename")
    repo.git("mv", new, "c.py")
    second = repo.commit("Rename and change", {"c.py": TEXT + "more\n", "other.py": "x\n"})
    renames = renames_by(git, [first, "1" * 40, second])
    assert names(renames) == [(first, old, new, False), (second, new, "c.py", True)]
    assert renames[1].time == repo.clock.now
    assert renames_by(git, ["1" * 40]) == []


def test_a_partial_clone_tells_the_renames_that_changed_nothing(repo, partial_clone):
    repo.commit("Start", {"a.py": TEXT, "same.py": "same\n"})
    repo.git("mv", "a.py", "b.py")
    repo.git("mv", "same.py", "moved.py")
    sha = repo.commit("Rename", {"b.py": TEXT + "more\n"})
    assert names(renames_by(partial_clone(), [sha])) == [(sha, "same.py", "moved.py", False)]


def test_staged_renames(repo, git):
    assert staged_renames(git) == []
    repo.commit("Start", {"a.py": TEXT})
    repo.git("mv", "a.py", "b.py")
    assert names(staged_renames(git)) == [("", "a.py", "b.py", False)]


def test_a_merge_is_compared_with_its_first_parent(repo, git):
    repo.commit("Start", {"a.py": TEXT})
    repo.git("switch", "-qc", "side")
    repo.commit("Side", {"side.py": "side\n"})
    repo.git("switch", "-q", "main")
    repo.commit("Main", {"main.py": "main\n"})
    repo.git("merge", "-q", "--no-edit", "side")
    assert [change.new for change in changes_by(git, [git.commit_id()])] == ["side.py"]


def test_renames_are_read_though_the_users_order_file_is_missing(repo, git):
    repo.commit("Start", {"a.py": TEXT})
    repo.git("mv", "a.py", "b.py")
    sha = repo.commit("Rename")
    repo.git("config", "diff.orderFile", "missing")
    assert names(renames_by(git, [sha])) == [(sha, "a.py", "b.py", False)]
