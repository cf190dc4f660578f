from tests.support import Repo


def test_an_empty_range_is_an_answer(shop):
    assert shop.json("review", "HEAD..HEAD")["commits"] == []


def test_ranges_that_cannot_be_reviewed(shop, tmp_path):
    shop.git("clone", "-q", "--depth=1", shop.path.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow").lore("review", "HEAD~1..HEAD")
    shop.git("switch", "-q", "--orphan", "apart")
    shop.commit("Apart")

    for result, cause in (
        (shallow, "fetch-depth: 0"),
        (shop.lore("review", "nowhere..HEAD"), "nowhere names no commit"),
        (shop.lore("review", "main..apart"), "share no history"),
    ):
        assert (result.code, result.out) == (1, "")
        assert cause in result.err


def test_git_s_spellings_of_one_commit(shop):
    head = shop.commit("Add a line", {"new.txt": "a line\n"})
    for spelling in ("HEAD^!", "HEAD^-", "HEAD^-1", "HEAD^..", "HEAD^...HEAD"):
        assert [each["sha"] for each in shop.json("review", spelling)["commits"]] == [head]
    first = shop.git("rev-list", "--max-parents=0", "HEAD")
    assert "is a first commit" in shop.lore("review", f"{first}^!").err
