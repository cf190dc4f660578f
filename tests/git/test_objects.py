from lore_why.git.objects import probe, read_file


def test_probe_leaves_out_what_is_not_there(repo, git):
    sha = repo.commit("Start", {"src/my cart.py": "four"})
    found = probe(git, ["1" * 40, f"{sha}:blob 12", sha, f"{sha}:src/my cart.py"])
    assert list(found) == [sha, f"{sha}:src/my cart.py"]
    assert (found[sha].kind, found[f"{sha}:src/my cart.py"]) == ("commit", ("blob", 4))


def test_an_empty_file_is_not_a_missing_one(repo, git):
    sha = repo.commit("Start", {"src/empty.py": ""})
    found = [read_file(git, sha, path) for path in ("src/empty.py", "src", "missing.py")]
    assert found == [b"", None, None]
