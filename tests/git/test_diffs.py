from lore_why.git.diffs import commit_diffs


def test_commit_that_was_pruned(repo, git):
    head, pruned = repo.commit("Start", {"cart.py": "one\ntwo\n"}), "1" * 40
    diffs = commit_diffs(git, [pruned, head, pruned])
    assert [(diff.sha, diff.added) for diff in diffs] == [(pruned, 0), (head, 2), (pruned, 0)]


def test_a_partial_clone_gives_the_files_that_it_has(repo, partial_clone):
    first = repo.commit("Start", {"kept.py": "kept\n", "changed.py": "old\n"})
    repo.commit("Change", {"changed.py": "new\n"})
    [diff] = commit_diffs(partial_clone(), [first])
    assert ([patch.path for patch in diff.patches], diff.complete) == (["kept.py"], False)
