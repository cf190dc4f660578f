import os

from lore_why.git.trees import files_at, line_counts, list_tree, plain_files

NAME = "src/a b.py" if os.name == "nt" else "src/a\tb.py"


def test_listings(repo, git):
    repo.commit("Start", {NAME: "one\ntwo\n", "logo.png": b"\0"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    repo.git("commit", "-qm", "Add a submodule")
    sha = git.commit_id()
    kinds = {entry.path: entry.kind for entry in list_tree(git, sha)}
    assert kinds == {
        "logo.png": "blob",
        "src": "tree",
        NAME: "blob",
        "vendor": "commit",
    }
    assert list(files_at(git, sha, "src")) == [NAME]
    assert {name: blob.size for name, blob in plain_files(git, sha).items()} == {"logo.png": 1}
    assert line_counts(git, sha) == {NAME: 2}
